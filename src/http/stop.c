#include "http/stop.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static int stop_pipe[2] = { -1, -1 }, stop_now_pipe[2] = { -1, -1 };
static volatile sig_atomic_t next_is_urgent;

static void make_readable(const int ends[2])
{
    int interrupted_errno = errno;
    /* It fails only when the pipe is full, and so is readable already. */
    if (write(ends[1], "", 1) < 0)
        errno = interrupted_errno;
}

static void on_stop_signal(int number)
{
    if (next_is_urgent || number == SIGINT)
        make_readable(stop_now_pipe);
    next_is_urgent = 1;
    make_readable(stop_pipe);
}

static bool open_pipe(int ends[2])
{
    return file_pipe(ends) && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0;
}

bool stop_install(bool is_cgi)
{
    struct sigaction stop = { .sa_handler = on_stop_signal, .sa_flags = SA_RESTART };
    struct sigaction ignore = { .sa_handler = SIG_IGN };
    sigfillset(&stop.sa_mask);
    sigemptyset(&ignore.sa_mask);
    next_is_urgent = is_cgi;
    return open_pipe(stop_pipe) && open_pipe(stop_now_pipe) &&
           sigaction(SIGPIPE, &ignore, NULL) == 0 &&
           (is_cgi || sigaction(SIGHUP, &ignore, NULL) == 0) &&
           sigaction(SIGTERM, &stop, NULL) == 0 && sigaction(SIGINT, &stop, NULL) == 0 &&
           sigaction(SIGUSR1, &stop, NULL) == 0;
}

struct pollfd stop_signal(void)
{
    return (struct pollfd){ .fd = stop_pipe[0], .events = POLLIN };
}

struct pollfd stop_now_signal(void)
{
    return (struct pollfd){ .fd = stop_now_pipe[0], .events = POLLIN };
}
