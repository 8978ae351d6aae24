/* Runs a program, and then ends standard error with a line of what it cost from start to exit: wall
 * and CPU time in milliseconds, and peak resident memory in KB.
 *
 *   process-driver PROGRAM [ARGUMENT...] */
#include "base/first.h"

#include "stopwatch.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

extern char **environ;

static double milliseconds(struct timeval time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv)
{
    pid_t child;
    int status;
    struct stopwatch started = stopwatch_start();
    if (argc < 2 || posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ) != 0 ||
        waitpid(child, &status, 0) != child) {
        fputs("process-driver: could not run the program\n", stderr);
        return 1;
    }
    double wall = stopwatch_elapsed(started).wall;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    fprintf(stderr, "\n{\"wall\":%f,\"cpu\":%f,\"KB\":%ld}\n", wall,
            milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime), usage.ru_maxrss);
    return status != 0;
}
