/* One question and its answer. A turn knows nothing of HTTP: it tells a sink what happens. */
#ifndef CHAT_TURN_H
#define CHAT_TURN_H

#include "base/log.h"
#include "chat/chat.h"

/* Gets the public events, on the turn's own thread, and borrows `data` for the call. A sink that
 * has lost its reader cancels the job. */
struct event_sink {
    void (*emit)(void *context, const char *event, struct json_object *data);
    void *context;
    /* Optional. With it, a sink may hold `delta` events back until this or another event comes. */
    void (*flush)(void *context);
};

struct turn_outcome {
    bool accepted; /* the question is stored, and the sink has heard of it */
    struct llm_usage usage;
    size_t rows; /* that tools returned */
};

/* Answers `question`, which is valid UTF-8, in the conversation whose id is the outside text
 * `conversation_id`. If it refuses the question, nothing is stored or emitted. Once it has
 * accepted, it ends with one `done` event, or with one `error` event and a false result; by then
 * the conversation is free for the next question. An event for which there is no memory, even the
 * last, is left out and cancels the job. With a NULL id, the turn has the conversation of
 * store_unsaved(), and uses up none of daily-turn-cap. */
MUST_CHECK bool turn_run(const struct chat_request *request, const char *conversation_id,
                         const char *question, struct event_sink sink,
                         struct turn_outcome *outcome_out, struct error *err);

void turn_add_usage(struct llm_usage *total, const struct llm_usage *usage);

/* A new value, as in the `done` event. */
struct json_object *turn_usage_to_json(const struct llm_usage *usage);

/* Add who asked, and what a turn used, to a line of the log. */
void turn_log_caller(struct log_line *line, const struct caller *caller);
void turn_log_outcome(struct log_line *line, const struct turn_outcome *outcome);

#endif
