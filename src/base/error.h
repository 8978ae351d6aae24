/* One failure, for two audiences. Fill it where the failure happens, return false upwards, and log
 * it once at the top. It allocates nothing, so it can report a lack of memory. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/first.h"

enum error_code {
    ERROR_INTERNAL,
    ERROR_INVALID_REQUEST, /* bad input from the client or the model */
    ERROR_UNAUTHENTICATED,
    ERROR_DENIED,
    ERROR_NOT_FOUND,
    ERROR_METHOD_NOT_ALLOWED,
    ERROR_STREAM_IN_PROGRESS,
    ERROR_TOO_LARGE,
    ERROR_QUOTA_EXCEEDED,
    ERROR_CONFIGURATION,
    ERROR_TOO_MANY_STREAMS,
    ERROR_UNAVAILABLE, /* a database is down or busy, or the machine is full; nothing was written */
    ERROR_STITCH_INCOMPLETE,
    ERROR_REFUSAL,
    ERROR_PROVIDER,
    ERROR_TOOL_LOOP_LIMIT,
    ERROR_CANCELLED,
    ERROR_OUTCOME_UNKNOWN, /* the connection died during a commit */
};

enum { ERROR_TEXT_SIZE = 512 };

#define ERROR_NO_MEMORY_MESSAGE "The server ran out of memory."

struct error {
    enum error_code code;
    bool retryable;                    /* the same request may succeed later */
    char message[ERROR_TEXT_SIZE];     /* our own words: safe for the client and the model */
    char detail[ERROR_TEXT_SIZE];      /* for the log: provider text, driver codes; no secrets */
    char data_detail[ERROR_TEXT_SIZE]; /* for the debug log alone: text that can quote row values */
};

/* Resets `err` to a code and a message. Long text is cut, and the result is valid UTF-8. */
void error_set(struct error *err, enum error_code code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Add the outside cause to an error that is already set. As with error_set(), the arguments may
 * point into `err`. */
void error_detail(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_data_detail(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts words in front of the message, and keeps all else. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the detail to the text of `errnum`. */
void error_errno(struct error *err, int errnum);

/* Whether `errnum` says that disk space, descriptors, processes or memory have run out. */
bool error_is_shortage(int errnum);

/* Reports the failed system call that set errno, and is false. The message continues "The server
 * could not". A shortage gives ERROR_UNAVAILABLE, and anything else ERROR_INTERNAL. */
bool fail_system(struct error *err, const char *attempt);

/* error_set(), as an expression that is false. A macro, so that analysers see the result. */
#define fail(err, ...) (error_set(err, __VA_ARGS__), error_false())
#define fail_memory(err) fail(err, ERROR_INTERNAL, ERROR_NO_MEMORY_MESSAGE)

static inline bool error_false(void)
{
    return false;
}

/* The code's public name, such as "not-found". */
const char *error_name(enum error_code code);

#endif
