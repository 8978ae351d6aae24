#include "cli/children.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef HAVE_SYS_PRCTL_H
#include <sys/prctl.h>
#endif

enum { GRACE_MS = 5000, PAUSE_MS = 10, EXEC_FAILED = 127 };

static const int stop_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

void children_prepare(struct children *children)
{
    /* Some systems drop a SIGCHLD that has no handler, even while it is blocked. */
    struct sigaction action = { .sa_handler = do_nothing };
    sigemptyset(&action.sa_mask);
    sigaction(SIGCHLD, &action, NULL);

    sigemptyset(&children->awaited);
    sigaddset(&children->awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        /* What nohup has set to be ignored stays so. */
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&children->awaited, stop_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &children->awaited, &children->first_mask);
}

static bool pass_socket(int socket, enum socket_passing passing)
{
    int fd = (int)passing;
    if (dup2(socket, fd) < 0 || fcntl(fd, F_SETFD, 0) != 0)
        return false;
    if (passing == SOCKET_AS_FASTCGI)
        return true;
    char pid[32];
    snprintf(pid, sizeof pid, "%ld", (long)getpid());
    return setenv("LISTEN_PID", pid, 1) == 0 && setenv("LISTEN_FDS", "1", 1) == 0;
}

bool children_start(struct children *children, const char *const argv[], int socket,
                    enum socket_passing passing, struct error *err)
{
    if (children->count == COUNT_OF(children->items))
        return fail(err, ERROR_INTERNAL, "cannot run %s as well: too many servers", argv[0]);
    pid_t pid = fork();
    if (pid < 0)
        return fail(err, ERROR_INTERNAL, "could not start %s: %s", argv[0], strerror(errno));
    if (pid > 0) {
        children->items[children->count++] = (struct child){ .program = argv[0], .pid = pid };
        return true;
    }
#ifdef HAVE_SYS_PRCTL_H
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* so that not even kill -9 leaves a server behind */
#endif
    sigprocmask(SIG_SETMASK, &children->first_mask, NULL);
    if (pass_socket(socket, passing))
        execv(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(EXEC_FAILED);
}

static bool has_ended(struct child *child, int *status)
{
    if (child->pid != 0 && waitpid(child->pid, status, WNOHANG) != 0)
        child->pid = 0;
    return child->pid == 0;
}

static bool stop_is_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        if (sigismember(&pending, stop_signals[i]) == 1)
            return true;
    }
    return false;
}

bool children_running(struct children *children, struct error *err)
{
    bool running = true;
    for (size_t i = 0; running && i < children->count; i++) {
        int status = 0;
        running = !has_ended(&children->items[i], &status);
        if (!running)
            error_set(err, ERROR_INTERNAL, "%s ended with %s %d", children->items[i].program,
                      WIFSIGNALED(status) ? "signal" : "status",
                      WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    }
    /* Looked at last: Ctrl-C reaches the children too, and their end is then no failure. */
    if (stop_is_pending())
        children->stop_asked = true;
    return running && !children->stop_asked;
}

void children_wait(struct children *children, struct error *err)
{
    while (children_running(children, err)) {
        int received = 0;
        if (sigwait(&children->awaited, &received) == 0 && received != SIGCHLD)
            children->stop_asked = true;
    }
}

void children_stop(struct children *children)
{
    int64_t deadline = clock_ms() + GRACE_MS;
    for (size_t i = 0; i < children->count; i++) {
        if (children->items[i].pid != 0)
            kill(children->items[i].pid, SIGTERM);
    }
    for (size_t i = 0; i < children->count; i++) {
        while (!has_ended(&children->items[i], NULL)) {
            if (clock_ms() > deadline)
                kill(children->items[i].pid, SIGKILL);
            poll(NULL, 0, PAUSE_MS);
        }
    }
}
