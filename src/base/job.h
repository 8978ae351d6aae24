/* One request or command: the id that ties its log lines together, and the means to cancel it.
 * One thread does the job's work. Any thread may cancel it. */
#ifndef BASE_JOB_H
#define BASE_JOB_H

#include "base/error.h"

#include <pthread.h>

enum job_state { JOB_RUNNING, JOB_CLIENT_GONE, JOB_SHUTDOWN, JOB_NO_MEMORY };

struct job {
    char id[17];
    pthread_mutex_t mutex;
    pthread_cond_t cancelled;
    enum job_state state;
    void (*interrupt)(void *);
    void *interrupt_argument;
};

MUST_CHECK bool job_init(struct job *job, struct error *err);
void job_destroy(struct job *job);

/* Cancels the job; the first reason stands. Each call runs the current interrupt. A driver misses
 * an interrupt that comes just before its call starts, so repeat this until the work ends. */
void job_cancel(struct job *job, enum job_state reason);

enum job_state job_state(struct job *job);

/* True while the job runs; otherwise fails with ERROR_CANCELLED. */
MUST_CHECK bool job_check(struct job *job, struct error *err);

/* Brackets a blocking call. `interrupt` runs on the cancelling thread, and never after
 * job_leave_blocking() has returned. Entering fails like job_check(), and then needs no leaving. */
MUST_CHECK bool job_enter_blocking(struct job *job, void (*interrupt)(void *), void *argument,
                                   struct error *err);
void job_leave_blocking(struct job *job);

/* Sleeps, but fails like job_check() as soon as the job is cancelled. */
MUST_CHECK bool job_sleep(struct job *job, int64_t ms, struct error *err);

#endif
