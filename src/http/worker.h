/* The threaded FastCGI worker. Each request has a thread, and one more is always free to accept. */
#ifndef HTTP_WORKER_H
#define HTTP_WORKER_H

#include "http/responder.h"

/* Serves the socket on descriptor 0 until the process is told to stop. When it returns, no thread
 * will touch the responder again, and the process should exit. False if it could not start. */
MUST_CHECK bool worker_run(struct responder *responder);

#endif
