/* What a provider implements, and what all providers share: one try at one turn of the model.
 * llm.c decides whether to try again. */
#ifndef LLM_ATTEMPT_H
#define LLM_ATTEMPT_H

#include "base/text.h"
#include "base/fetch.h"
#include "llm/fault.h"
#include "llm/llm.h"

#define LLM_MAX_REQUEST (30 * MIB)
#define LLM_MAX_STREAM (64 * MIB)
#define LLM_MAX_REPLY (2 * MIB) /* text, thinking and calls together */

#define LLM_NAME_CHARACTERS TEXT_ALPHANUMERIC "_-"

struct llm_attempt {
    const struct config_model *settings;
    struct fetch_pool *pool;
    struct job *job;
    const struct llm_request *request;
    struct arena *scratch;        /* freed when the attempt ends */
    struct buf text;              /* what the caller has been given */
    struct json_tokener *tokener; /* one for all events, since there is an event for each word */
    size_t kept_size;             /* of the reply so far */
    size_t kept_values;           /* the JSON values in it */
    bool may_end;                 /* the reply is whole, so its last event need not come */

    /* After a failure: */
    int64_t retry_after_ms; /* the wait that the service asked for, or -1 */
    bool mended;            /* the provider has removed the cause, so a new try is free */
};

struct llm_provider {
    const char *name;

    /* As llm_complete(), but once, and leaving `text` in the reply to the caller. */
    bool (*complete)(struct llm_attempt *attempt, struct arena *arena, struct llm_reply *reply_out,
                     struct error *err);
    struct llm_limits limits;
};

/* A request that is answered with server-sent events. */
struct llm_exchange {
    const char *path; /* below base-url */
    struct strings headers;
    struct json_object *body;

    /* Gets each event's data as valid UTF-8. It returns FETCH_ENOUGH for the last event, and sets
     * `err` with FETCH_ABORT. */
    enum fetch_flow (*on_event)(void *context, const char *data, size_t size, struct error *err);

    /* Says what an error response means. `body` is NULL unless it is a JSON object, alone or
     * in an array. */
    enum llm_fault (*on_error)(void *context, int status, struct json_object *body);
    void *context;
};

/* Takes the body, which may be NULL for lack of memory. Succeeds only if the last event came, or
 * `may_end` is set. */
MUST_CHECK bool llm_attempt_exchange(struct llm_attempt *attempt,
                                     const struct llm_exchange *exchange, struct error *err);

/* An event's data as a value that the caller owns, or NULL if it is not JSON or is past a limit. */
struct json_object *llm_attempt_parse(struct llm_attempt *attempt, const char *data, size_t size);

/* Counts bytes that the reply will hold, and fails past LLM_MAX_REPLY. */
MUST_CHECK bool llm_attempt_keep(struct llm_attempt *attempt, size_t size, struct error *err);

/* The same for a JSON string. Gives it as valid UTF-8 with no NUL, for as long as `string` lives.
 */
MUST_CHECK bool llm_attempt_keep_text(struct llm_attempt *attempt, struct json_object *string,
                                      const char **text_out, struct error *err);

/* Counts the values of JSON that the reply will hold parsed, and fails past JS_MAX_VALUES. */
MUST_CHECK bool llm_attempt_keep_values(struct llm_attempt *attempt, const char *json, size_t size,
                                        struct error *err);

/* Counts the bytes and values of an object in an event, which will be sent back. `scratch` owns the
 * copy that it gives. That is strict JSON, as an event need not be. */
MUST_CHECK bool llm_attempt_keep_object(struct llm_attempt *attempt, struct json_object *object,
                                        struct json_object **copy_out, struct error *err);

/* Sets `count` from that member, if it is a number of tokens. */
void llm_read_count(struct json_object *counts, const char *key, int64_t *count);

/* Passes a piece of the answer to the caller. `text` is valid UTF-8. */
MUST_CHECK bool llm_attempt_say(struct llm_attempt *attempt, const char *text, struct error *err);

#endif
