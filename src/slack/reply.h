/* A turn's sink in Slack. It posts and updates cards as the turn runs, and gathers the rest into
 * one answer. If a card cannot be posted it cancels the turn's job, which denies the proposal.
 * One thread. */
#ifndef SLACK_REPLY_H
#define SLACK_REPLY_H

#include "chat/turn.h"
#include "slack/api.h"

/* The reason that a denial of an oversize card gives the model. */
#define SLACK_OVERSIZE_REASON "It was too long to show in Slack. Propose less at a time."

struct slack_reply {
    const struct slack_api *api;
    struct job *job;
    struct buf text; /* of the model's last turn */
    struct rich evidence;
    bool awaits_result;                /* of SQL that the evidence shows */
    struct json_object *clarification; /* or NULL */
    struct rich card;                  /* of the last proposal */
    const char *card_ts;               /* NULL if it was not posted */
    bool card_is_query;
};

/* Borrows all three until the reply is posted. */
struct event_sink slack_reply_begin(struct slack_reply *reply, const struct slack_api *api,
                                    struct job *job);

/* Ends a turn that was accepted. `failure` is NULL if it was answered. */
MUST_CHECK bool slack_reply_post(struct slack_reply *reply, const struct error *failure,
                                 struct error *err);

/* Logs a call to Slack that failed. */
void slack_log_undelivered(const struct job *job, const struct error *err);

#endif
