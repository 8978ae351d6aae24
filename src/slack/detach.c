#include "slack/detach.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The system's limit can be a billion. Descriptors are handed out from the lowest. */
enum { MOST_DESCRIPTORS = 65536 };

struct launch {
    const char *const *argv;
    bool shares_stderr;
    int descriptors;
    int input[2];
    int failure[2]; /* carries errno, or is closed by exec */
};

static bool arrange_descriptors(const struct launch *launch, int failure)
{
    int null = open("/dev/null", O_WRONLY);
    if (null < 0 || dup2(launch->input[0], STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0 ||
        (!launch->shares_stderr && dup2(null, STDERR_FILENO) < 0))
        return false;
    /* libfcgi and ODBC drivers leave their sockets open across exec, and a web server waits for
     * the last copy of one to close. */
    for (int fd = STDERR_FILENO + 1; fd < launch->descriptors; fd++)
        if (fd != failure)
            close(fd);
    return true;
}

/* Other threads may have held locks at the fork, so every call here is async-signal-safe. */
static _Noreturn void become_program(const struct launch *launch)
{
    int failure = fcntl(launch->failure[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    pid_t pid = setsid() >= 0 ? fork() : -1;
    if (pid > 0)
        _exit(0);
    sigset_t none;
    sigemptyset(&none);
    if (pid == 0 && arrange_descriptors(launch, failure) &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0)
        execv(launch->argv[0], (char *const *)launch->argv);
    int cause = errno;
    _exit(write(failure, &cause, sizeof cause) < 0);
}

/* Returns 0 or an errno value. Closes the program's ends of the pipes. */
static int start(const struct launch *launch)
{
    pid_t pid = fork();
    if (pid == 0)
        become_program(launch);
    int cause = pid < 0 ? errno : 0;
    close(launch->input[0]);
    close(launch->failure[1]);
    while (pid > 0 && waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    while (read(launch->failure[0], &cause, sizeof cause) < 0 && errno == EINTR)
        continue;
    return cause;
}

bool detach_run(const char *const argv[], const void *input, size_t size, bool shares_stderr)
{
    long limit = sysconf(_SC_OPEN_MAX);
    struct launch launch = {
        .argv = argv,
        .shares_stderr = shares_stderr,
        .descriptors = limit > 0 && limit < MOST_DESCRIPTORS ? (int)limit : MOST_DESCRIPTORS,
    };
    if (!file_pipe(launch.input))
        return false;
    int cause;
    if (file_pipe(launch.failure)) {
        cause = start(&launch);
        close(launch.failure[0]);
    } else {
        cause = errno;
        close(launch.input[0]);
    }
    if (cause == 0 && !file_write_fd(launch.input[1], input, size))
        cause = errno;
    close(launch.input[1]);
    errno = cause;
    return cause == 0;
}
