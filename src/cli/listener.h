/* The sockets of `serve`. It opens them itself, so a port that is taken is found at once, and a
 * request simply waits until the servers are up. Each function returns a descriptor that is closed
 * on exec, or -1 with the cause in errno. */
#ifndef CLI_LISTENER_H
#define CLI_LISTENER_H

#include "base/first.h"

/* Listens on 127.0.0.1. A `*port` of 0 is replaced by a free one. */
int listener_open_port(uint16_t *port);

/* Listens on a new Unix socket. */
int listener_open_path(const char *path);

/* Connects to a port of 127.0.0.1. */
int listener_connect(uint16_t port);

#endif
