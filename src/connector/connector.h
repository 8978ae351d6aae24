/* A connector owns both sides of its tools: what the model is told, and what a call does.
 * It is the constant table of functions of tablechat/connector.h, and reaches rows only through
 * the access that it is handed. The handles that are opaque to a plug-in are open to a built-in
 * connector, which fills `err` when it fails. The model reads a call's err->message. */
#ifndef CONNECTOR_CONNECTOR_H
#define CONNECTOR_CONNECTOR_H

#include "data/data.h"
#include "llm/llm.h"
#include "tablechat/connector.h"

struct connector {
    const char *name; /* a plug-in's is the title of its section */
    const struct tablechat_connector *functions;
    bool is_plugin; /* so it is called through host.h */
};

struct tool {
    struct llm_tool definition;
    const struct connector *connector;
    const struct table *table; /* NULL if it belongs to no single table */
    const void *detail;        /* the connector's own */
};

/* One chance to offer tools to one caller. What is offered may depend on the caller's roles
 * and `unattended`, and on nothing else about them, so that providers can cache the prompt. */
struct tablechat_offer {
    struct arena *arena; /* lives as long as the tools */
    const struct config *config;
    const struct data_access *access;
    const struct table *table; /* a connector table, or NULL in define() */
    struct error *err;

    /* For offer_tool() */
    const struct connector *connector;
    struct toolset *toolset;
};

/* The results of the conversation so far. `find` gives the borrowed data of a `result` event, or
 * NULL if none has that id. It is NULL itself outside a conversation. */
struct result_finder {
    bool (*find)(void *context, const char *id, struct json_object **result_out, struct error *err);
    void *context;
};

struct call_event {
    const char *name;
    struct json_object *data;
};

/* One call by the model. */
struct tablechat_call {
    struct arena *arena; /* lives until the result has been passed on */
    const struct config *config;
    const struct data_access *access;
    const struct tool *tool;
    struct json_object *input; /* an object, and untrusted */
    size_t room;               /* bytes of result that the model's context can still take */
    const char *question;      /* what the user asked, or NULL */
    struct result_finder results;
    struct error *err;

    /* On success, either a proposal or a pending query is set (see their headers), or the rest is
     */
    const struct proposal *proposal;
    const struct pending_query *pending;
    const char *result;  /* for the model */
    const char *summary; /* a few words for the user, which name any cap that was hit */
    size_t rows;         /* for the log */
    bool masked;         /* some values of a lookup are not the stored ones */
    bool capped;         /* a cap, and not its own limit, kept rows out of a lookup */
    bool crowded;        /* `room` kept something from the model; a failure may set it too */

    /* Any of these may accompany a result. The arena owns them. */
    struct json_object *media;         /* for the user: an array of {id, mediaReference, caption} */
    const struct llm_image *image;     /* for the model to look at */
    struct call_event event;           /* for the user: a result or a chart */
    struct json_object *clarification; /* for the user; it ends the turn */
    bool decrypted;                    /* the media or the event quotes an encrypted column */
};

/* The most characters that a result may have. */
static inline size_t call_cap(const struct tablechat_call *call)
{
    return (size_t)call->config->chat.explore_payload_char_cap;
}

/* Whether it is the model's context that bounds the result, rather than that cap. */
static inline bool call_is_cramped(const struct tablechat_call *call)
{
    return call->room < call_cap(call);
}

/* Takes `input_schema`, and borrows the strings for the life of the offer's arena. The table's
 * chat-tool-description is added to the description. Any argument may be NULL for lack of memory.
 * A name that is taken fails with ERROR_CONFIGURATION. */
MUST_CHECK bool offer_tool(struct tablechat_offer *offer, const char *name, const char *description,
                           struct json_object *input_schema, const void *detail);

/* Whether a call that succeeds sets `clarification`. */
bool tool_asks_user(const struct tool *tool);

bool tool_is_run_sql(const struct tool *tool);

extern const struct tablechat_connector explore_connector, media_connector, plan_connector,
    query_connector;

#endif
