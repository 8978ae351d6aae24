/* Servers that run for as long as the command does. They share its terminal, environment and
 * process group. For a process with one thread. Start with `struct children c = { 0 };`. */
#ifndef CLI_CHILDREN_H
#define CLI_CHILDREN_H

#include "base/error.h"

#include <signal.h>
#include <sys/types.h>

/* The descriptor on which a server expects its listening socket. */
enum socket_passing { SOCKET_AS_FASTCGI = 0, SOCKET_AS_SYSTEMD = 3 };

struct children {
    struct child {
        const char *program;
        pid_t pid; /* 0 once it has ended */
    } items[2];
    size_t count;
    sigset_t awaited;
    sigset_t first_mask;
    bool stop_asked; /* by Ctrl-C, SIGTERM or a lost terminal */
};

/* Holds back the signals that would end this process, for the rest of its life. Call it before
 * making anything that must be cleaned up. */
void children_prepare(struct children *children);

/* Runs argv[0], which is borrowed until children_stop(). The caller still owns `socket`. */
MUST_CHECK bool children_start(struct children *children, const char *const argv[], int socket,
                               enum socket_passing passing, struct error *err);

/* Does not wait. False once a stop is asked for, or, with `err` set, once a child has ended. */
MUST_CHECK bool children_running(struct children *children, struct error *err);

/* Waits until children_running() is false. */
void children_wait(struct children *children, struct error *err);

/* Ends every child, by force after a few seconds. */
void children_stop(struct children *children);

#endif
