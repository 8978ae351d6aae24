/* Turns the signals that ask a process to stop into something that any thread can poll. */
#ifndef HTTP_STOP_H
#define HTTP_STOP_H

#include "base/first.h"

#include <poll.h>

/* Call once, before libfcgi can install handlers of its own. It also ignores SIGPIPE. */
MUST_CHECK bool stop_install(void);

/* Becomes readable at the first such signal, and stays so. Never read from it. */
struct pollfd stop_signal(void);

#endif
