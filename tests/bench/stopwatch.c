#include "base/first.h"

#include "stopwatch.h"

#include <stdio.h>
#include <time.h>

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* Reading the CPU's clock takes a system call, which this order keeps out of the wall time. */
struct stopwatch stopwatch_start(void)
{
    double cpu = now(CLOCK_PROCESS_CPUTIME_ID);
    return (struct stopwatch){ now(CLOCK_MONOTONIC), cpu };
}

struct stopwatch stopwatch_elapsed(struct stopwatch started)
{
    double wall = now(CLOCK_MONOTONIC) - started.wall;
    return (struct stopwatch){ wall, now(CLOCK_PROCESS_CPUTIME_ID) - started.cpu };
}

void stopwatch_print(const char *name, struct stopwatch elapsed)
{
    printf("\"%s\":{\"wall\":%f,\"cpu\":%f}", name, elapsed.wall, elapsed.cpu);
}
