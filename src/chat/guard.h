/* The right to stream an answer: one stream for each conversation, within the caps for the user and
 * for the service. These are locks in state-dir, so they hold across threads and processes, and end
 * with the process that holds them. */
#ifndef CHAT_GUARD_H
#define CHAT_GUARD_H

#include "chat/store.h"

struct guard {
    struct guard_lock {
        const char *path;
        int fd;
    } locks[3];
    size_t count;
};

/* Never waits. Fails with ERROR_STREAM_IN_PROGRESS or ERROR_TOO_MANY_STREAMS, holding nothing.
 * With no `conversation` it takes only a place within the caps.
 * Release the guard before the request's arena is freed. */
MUST_CHECK bool guard_take(const struct chat_request *request,
                           const struct conversation *conversation, struct guard *guard_out,
                           struct error *err);

/* Does nothing for a zeroed or released guard. */
void guard_release(struct guard *guard);

#endif
