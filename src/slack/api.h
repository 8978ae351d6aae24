/* Calls to Slack's Web API, in answer to one delivery. They block, waiting out rate limits and
 * trying again after a passing fault. One thread. Failure is ERROR_UNAVAILABLE, with Slack's reason
 * in the detail.
 *
 * `notice` is what a notification shows. Slack reads it as mrkdwn, so it must be our own words. */
#ifndef SLACK_API_H
#define SLACK_API_H

#include "base/fetch.h"
#include "config/config.h"
#include "slack/delivery.h"
#include "slack/rich.h"

/* Everything is borrowed, and the arena owns all results. */
struct slack_api {
    struct arena *arena;
    const struct config_slack *config;
    const struct slack_delivery *delivery;
    struct fetch_pool *pool;
    struct job *job; /* not the turn's, so that a cancelled turn can still say so */
};

/* Posts in the thread, in as many messages as it takes, and gives the ts of the last. */
MUST_CHECK bool slack_post(const struct slack_api *api, const char *notice, const struct rich *rich,
                           const char **ts_out, struct error *err);

/* Replaces a message of ours. */
MUST_CHECK bool slack_update(const struct slack_api *api, const char *ts, const char *notice,
                             const struct rich *rich, struct error *err);

/* Tells the delivery's user alone. */
MUST_CHECK bool slack_whisper(const struct slack_api *api, const char *text, struct error *err);

#endif
