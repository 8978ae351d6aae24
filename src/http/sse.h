/* A response of server-sent events. The request's thread may block in the model or a database, so
 * each stream has a watcher thread beside it. That sends heartbeats, and cancels the job when the
 * client leaves, or drain-timeout after the process is told to stop or its configuration changes.
 * A slow client stalls only its own two threads. */
#ifndef HTTP_SSE_H
#define HTTP_SSE_H

#include "http/request.h"

struct sse {
    struct request *request;
    pthread_t watcher;
    int closing[2]; /* a pipe that ends the watcher */

    pthread_mutex_t mutex; /* guards the rest, and the gateway */
    struct buf frame;
    bool begun, ended;
    int64_t next_heartbeat;
};

/* Starts the watcher; the request's body must have been read. The response begins only with the
 * first event, so until then the request can still be refused. Close the stream if this succeeds.
 */
MUST_CHECK bool sse_open(struct sse *stream, struct request *request, struct error *err);

struct event_sink sse_sink(struct sse *stream);

/* If the request's question was accepted and no last event has gone out, this sends one. */
void sse_close(struct sse *stream);

#endif
