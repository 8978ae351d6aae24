/* Turns the signals that ask a process to stop into something that any thread can poll. */
#ifndef HTTP_STOP_H
#define HTTP_STOP_H

#include "base/first.h"

#include <poll.h>

/* Call once, before libfcgi can install handlers of its own. It also ignores SIGPIPE, and in a
 * worker SIGHUP, which admins send to reload or to reopen a log. */
MUST_CHECK bool stop_install(bool is_cgi);

/* Becomes readable at the first such signal, and stays so. Never read from it. */
struct pollfd stop_signal(void);

/* Likewise, for when streams must not be waited for: at SIGINT or a second signal. In plain CGI it
 * comes with the first, since that is how a web server says that the client has left. */
struct pollfd stop_now_signal(void);

#endif
