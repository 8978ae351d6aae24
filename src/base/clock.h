/* Time. Safe in any thread. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include "base/first.h"

#include <pthread.h>

enum { CLOCK_TEXT_SIZE = 64 };

/* Milliseconds on a clock that never steps; for durations and deadlines. */
int64_t clock_ms(void);

/* The time until `deadline`, a clock_ms() value, as a timeout for poll(). */
int clock_ms_until(int64_t deadline);

/* Now in UTC, as 2026-01-31T23:30:00.123456 with no zone mark. */
void clock_utc_text(char text[CLOCK_TEXT_SIZE]);

/* Today in the process's time zone, as "Saturday 2026-01-31". */
void clock_today_text(char text[CLOCK_TEXT_SIZE]);

/* A condition variable for clock_wait(), which returns false once `deadline` has passed. */
MUST_CHECK bool clock_cond_init(pthread_cond_t *cond);
bool clock_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline);

#endif
