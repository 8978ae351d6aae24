/* Starts a program that outlives the request and the web server's interest in it. Safe in any
 * thread. SIGPIPE must be ignored. */
#ifndef SLACK_DETACH_H
#define SLACK_DETACH_H

#include "base/first.h"

/* Runs argv[0] in a session of its own, with `input` as its standard input. It shares no descriptor
 * with this process, but for standard error if asked. False with errno set if it did not start. */
MUST_CHECK bool detach_run(const char *const argv[], const void *input, size_t size,
                           bool shares_stderr);

#endif
