/* A turn under way, and the events that it sends. For this folder alone, and the request's thread.
 */
#ifndef CHAT_TURN_STATE_H
#define CHAT_TURN_STATE_H

#include "chat/guard.h"
#include "chat/history.h"
#include "chat/prompt.h"
#include "chat/turn.h"

struct turn {
    const struct chat_request *request;
    struct event_sink sink;
    struct turn_outcome *outcome;
    struct conversation conversation;
    const char *question; /* as typed, and then as settled */
    struct db_value question_id;
    struct guard guard;
    struct prompt prompt;
    struct history history;
    struct llm_question settled;
    struct json_object *delta;  /* the data of the last such event, or NULL */
    struct artifacts artifacts; /* of this answer so far */
    const char *clarifying;     /* the question that ends this turn, or NULL */
    size_t query_count;
    size_t result_bytes;             /* of the tools' calls and results so far */
    size_t image_count, image_bytes; /* in the history, which each request sends again */
    struct llm_cut cut;              /* the first that a reply showed */
    bool crowded;                    /* a tool's result was cut to fit context-tokens */
    const char *refusal_category;
    bool lost_record; /* of a proposal, so the stored conversation has a gap */
};

/* Takes `data`. If that is NULL for lack of memory, the job is cancelled. */
void turn_emit(struct turn *turn, const char *event, struct json_object *data);

/* The same for what a tool shows, which may hold values of an encrypted column. */
void turn_show(struct turn *turn, const char *event, struct json_object *data, bool decrypted);

/* Ends the turn by asking the user: emits `clarification`, whose "question" becomes the assistant's
 * row. The model is not called after it. Takes `data` as turn_emit() does. */
void turn_clarify(struct turn *turn, struct json_object *data);

#endif
