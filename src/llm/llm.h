/* Models, behind one interface. Any thread may use an open model; a request and its reply belong
 * to one. */
#ifndef LLM_LLM_H
#define LLM_LLM_H

#include "base/job.h"
#include "base/js.h"
#include "config/config.h"
#include "data/lexicon.h"

struct llm;

struct llm_tool {
    const char *name;
    const char *description;
    const char *input_schema; /* JSON text, since a tree takes some thirty times the memory */
};

struct llm_call {
    const char *id;
    const char *name;
    struct json_object *input; /* an object, and untrusted */
    const char *fault; /* why the input could not be read, in words for the model; or NULL */
};

/* Past any of these a provider may reject the whole request. Bytes are counted before base64. */
enum {
    LLM_MAX_IMAGE_SIDE = 8000, /* in pixels; the limit is far lower with more than 20 images */
    LLM_MAX_IMAGE_BYTES = 7500000,
    LLM_MAX_REQUEST_IMAGES = 20,
    LLM_MAX_REQUEST_IMAGE_BYTES = 15000000,
};

/* What only some providers refuse. */
struct llm_limits {
    size_t most_tools; /* 0 for no limit */
    bool refuses_gif;
};

struct llm_image {
    const char *media_type; /* of PNG, JPEG, GIF or WebP, as the bytes are; a string literal */
    const char *base64;
};

struct llm_result {
    const char *call_id;
    const char *text;              /* not blank */
    const struct llm_image *image; /* or NULL; never with an error */
    bool is_error;
};

enum llm_role { LLM_USER, LLM_ASSISTANT };

/* Exactly one of `text`, `reply` and `results` is set. Neighbours may have the same role. */
struct llm_message {
    enum llm_role role;
    const char *text;                 /* not blank */
    const struct llm_reply *reply;    /* the model's own earlier turn in this tool loop */
    const struct llm_result *results; /* one for each call of the reply before it */
    size_t result_count;
};

/* What a provider with no model needs, as it cannot read the messages. */
struct llm_question {
    const struct lexicon *lexicon; /* the caller's */
    const char *typed;             /* the user's last message */
    bool is_choice;                /* that only picks a meaning for an earlier question */
    const char *settled;           /* the question, with each settled synonym spelled out */
    int max_turns;                 /* in which to answer */
    struct json_object *result;    /* the data of this answer's first `result` event, or NULL */
};

/* The first message is the user's, and so is the last unless it is a paused reply. Within a tool
 * loop the system text and tools stay the same and messages are only appended, because thinking
 * blocks are bound to that prefix. */
struct llm_request {
    const char *system;
    const struct llm_tool *tools;
    size_t tool_count;
    const struct llm_message *messages;
    size_t message_count;
    const struct llm_question *question;

    /* Gets each piece of the answer as it arrives: valid UTF-8 with no NUL, never empty. */
    void (*on_text)(void *context, const char *text);
    /* Optional. Says that no more text is in hand, so that what came together can go on together.
     */
    void (*on_lull)(void *context);
    void *context;
};

enum llm_stop {
    LLM_STOP_COMPLETE,
    LLM_STOP_TOOL_USE,  /* there is at least one call */
    LLM_STOP_TRUNCATED, /* out of tokens or context; a call that was cut off is dropped */
    LLM_STOP_PAUSED,    /* append the reply, and ask again with no new user message */
    LLM_STOP_REFUSED,
};

struct llm_usage {
    int64_t input_tokens; /* those neither read from the cache nor written to it */
    int64_t output_tokens;
    int64_t cache_read_tokens;
    int64_t cache_write_tokens;
};

/* The sign that a server dropped part of a request without saying so. Zero if there is none. */
struct llm_cut {
    int64_t sent_tokens; /* our estimate */
    int64_t read_tokens; /* the server's count */
};

struct llm_reply {
    enum llm_stop stop;
    const char *text;             /* all that on_text got, joined; may be empty */
    const struct llm_call *calls; /* only with LLM_STOP_TOOL_USE */
    size_t call_count;
    const char *refusal_category; /* or NULL */
    struct llm_usage usage;
    struct llm_cut cut;
    struct json_object *replay; /* the provider's own form of this turn, which it may change */
};

/* Borrows the settings, and the arena owns the model. It makes no request, and needs no key yet.
 * Adds to `problems` and returns NULL on failure. Call it before starting threads. */
struct llm *llm_open(struct arena *arena, const struct config_model *settings,
                     struct problems *problems);

const struct llm_limits *llm_limits(const struct llm *llm);

/* Runs one turn of the model, retrying while no text has been passed on. The arena owns the reply,
 * and gains little more than its size. No request stays open after the call.
 * Failure is ERROR_PROVIDER with `retryable` set, ERROR_CANCELLED or ERROR_INTERNAL. */
MUST_CHECK bool llm_complete(struct llm *llm, struct job *job, const struct llm_request *request,
                             struct arena *arena, struct llm_reply *reply_out, struct error *err);

#endif
