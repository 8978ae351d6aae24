/* daily-turn-cap: the questions of each tenant, or of each user who has none, are counted in a
 * file in state-dir, under a lock, so the count holds across threads, processes and restarts. */
#ifndef CHAT_QUOTA_H
#define CHAT_QUOTA_H

#include "chat/chat.h"

/* Counts one question, or fails with ERROR_QUOTA_EXCEEDED. With no cap it does nothing. */
MUST_CHECK bool quota_take(const struct chat_request *request, struct error *err);

/* Takes back the count of a question that was refused after all. */
void quota_refund(const struct chat_request *request);

#endif
