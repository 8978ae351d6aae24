#include "base/clock.h"

#include <limits.h>
#include <stdio.h>
#include <time.h>

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int clock_ms_until(int64_t deadline)
{
    int64_t left = deadline - clock_ms();
    return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

void clock_utc_text(char text[CLOCK_TEXT_SIZE])
{
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(text, CLOCK_TEXT_SIZE, "%Y-%m-%dT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(text + size, CLOCK_TEXT_SIZE - size, ".%06ld", now.tv_nsec / 1000);
}

void clock_today_text(char text[CLOCK_TEXT_SIZE])
{
    time_t now = time(NULL);
    struct tm parts;
    strftime(text, CLOCK_TEXT_SIZE, "%A %Y-%m-%d", localtime_r(&now, &parts));
}

bool clock_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0)
        return false;
    bool made = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                pthread_cond_init(cond, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return made;
}

bool clock_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline)
{
    struct timespec until = { (time_t)(deadline / 1000), (long)(deadline % 1000) * 1000000 };
    return pthread_cond_timedwait(cond, mutex, &until) == 0;
}
