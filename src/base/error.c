#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(2, 0) static void fill(char *field, const char *format, va_list args)
{
    /* Built aside, so that the arguments may point into the field. */
    char text[ERROR_TEXT_SIZE];
    if (vsnprintf(text, sizeof text, format, args) < 0)
        text[0] = '\0';
    size_t length = strlen(text);
    for (size_t at = 0; at < length; at++) {
        at += text_valid_prefix(text + at, length - at);
        if (at < length)
            text[at] = '?';
    }
    memcpy(field, text, length + 1);
}

void error_set(struct error *err, enum error_code code, const char *format, ...)
{
    struct error fresh = { .code = code };
    va_list args;
    va_start(args, format);
    fill(fresh.message, format, args);
    va_end(args);
    *err = fresh;
}

void error_detail(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err->detail, format, args);
    va_end(args);
}

void error_data_detail(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err->data_detail, format, args);
    va_end(args);
}

PRINTF_LIKE(2, 3) static void set_message(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err->message, format, args);
    va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
    const struct error before = *err;
    char prefix[sizeof err->message];
    va_list args;
    va_start(args, format);
    fill(prefix, format, args);
    va_end(args);
    set_message(err, "%s%s", prefix, before.message);
}

void error_errno(struct error *err, int errnum)
{
    if (strerror_r(errnum, err->detail, sizeof err->detail) != 0)
        error_detail(err, "error %d", errnum);
}

bool error_is_shortage(int errnum)
{
    return errnum == ENOSPC || errnum == EDQUOT || errnum == EMFILE || errnum == ENFILE ||
           errnum == EAGAIN || errnum == ENOMEM;
}

bool fail_system(struct error *err, const char *attempt)
{
    int cause = errno;
    error_set(err, error_is_shortage(cause) ? ERROR_UNAVAILABLE : ERROR_INTERNAL,
              "The server could not %s.", attempt);
    error_errno(err, cause);
    return false;
}

const char *error_name(enum error_code code)
{
    static const char *const names[] = {
        [ERROR_INTERNAL] = "internal-error",
        [ERROR_INVALID_REQUEST] = "invalid-request",
        [ERROR_UNAUTHENTICATED] = "unauthenticated",
        [ERROR_DENIED] = "denied",
        [ERROR_NOT_FOUND] = "not-found",
        [ERROR_METHOD_NOT_ALLOWED] = "method-not-allowed",
        [ERROR_STREAM_IN_PROGRESS] = "stream-in-progress",
        [ERROR_TOO_LARGE] = "too-large",
        [ERROR_QUOTA_EXCEEDED] = "quota-exceeded",
        [ERROR_CONFIGURATION] = "configuration-error",
        [ERROR_TOO_MANY_STREAMS] = "too-many-streams",
        [ERROR_UNAVAILABLE] = "unavailable",
        [ERROR_STITCH_INCOMPLETE] = "stitch-incomplete",
        [ERROR_REFUSAL] = "refusal",
        [ERROR_PROVIDER] = "provider-error",
        [ERROR_TOOL_LOOP_LIMIT] = "tool-loop-limit",
        [ERROR_CANCELLED] = "cancelled",
        [ERROR_OUTCOME_UNKNOWN] = "internal-error",
    };
    return names[code];
}
