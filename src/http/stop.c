#include "http/stop.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static int stop_pipe[2] = { -1, -1 };

static void on_stop_signal(int number)
{
    (void)number;
    int interrupted_errno = errno;
    /* It fails only when the pipe is full, and so is readable already. */
    if (write(stop_pipe[1], "", 1) < 0)
        errno = interrupted_errno;
}

bool stop_install(void)
{
    struct sigaction stop = { .sa_handler = on_stop_signal, .sa_flags = SA_RESTART };
    struct sigaction ignore = { .sa_handler = SIG_IGN };
    sigemptyset(&stop.sa_mask);
    sigemptyset(&ignore.sa_mask);
    return file_pipe(stop_pipe) && fcntl(stop_pipe[1], F_SETFL, O_NONBLOCK) == 0 &&
           sigaction(SIGPIPE, &ignore, NULL) == 0 && sigaction(SIGTERM, &stop, NULL) == 0 &&
           sigaction(SIGINT, &stop, NULL) == 0 && sigaction(SIGUSR1, &stop, NULL) == 0;
}

struct pollfd stop_signal(void)
{
    return (struct pollfd){ .fd = stop_pipe[0], .events = POLLIN };
}
