#include "base/job.h"

#include "base/clock.h"
#include "base/crypto.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* An id must be unique, but is no secret. OpenSSL's generator takes longer to start than most
 * requests take, and starts anew in each process and thread. */
static bool make_id(struct job *job)
{
    static atomic_uint jobs_made;
    char now[CLOCK_TEXT_SIZE], seed[2 * CLOCK_TEXT_SIZE], digest[CRYPTO_DIGEST_TEXT_SIZE];
    clock_utc_text(now);
    snprintf(seed, sizeof seed, "%s %ld %u %p", now, (long)getpid(),
             atomic_fetch_add(&jobs_made, 1), (void *)job);
    if (!crypto_digest(seed, strlen(seed), digest))
        return false;
    memcpy(job->id, digest, sizeof job->id - 1);
    return true;
}

bool job_init(struct job *job, struct error *err)
{
    *job = (struct job){ .state = JOB_RUNNING };
    if (!make_id(job) || !clock_cond_init(&job->cancelled))
        return fail_memory(err);
    if (pthread_mutex_init(&job->mutex, NULL) != 0) {
        pthread_cond_destroy(&job->cancelled);
        return fail_memory(err);
    }
    return true;
}

void job_destroy(struct job *job)
{
    pthread_mutex_destroy(&job->mutex);
    pthread_cond_destroy(&job->cancelled);
}

void job_cancel(struct job *job, enum job_state reason)
{
    pthread_mutex_lock(&job->mutex);
    if (job->state == JOB_RUNNING)
        job->state = reason;
    if (job->interrupt != NULL)
        job->interrupt(job->interrupt_argument);
    pthread_cond_broadcast(&job->cancelled);
    pthread_mutex_unlock(&job->mutex);
}

enum job_state job_state(struct job *job)
{
    pthread_mutex_lock(&job->mutex);
    enum job_state state = job->state;
    pthread_mutex_unlock(&job->mutex);
    return state;
}

static bool require_running(enum job_state state, struct error *err)
{
    if (state == JOB_CLIENT_GONE)
        return fail(err, ERROR_CANCELLED, "The client left.");
    if (state == JOB_SHUTDOWN)
        return fail(err, ERROR_CANCELLED,
                    "The server is stopping or restarting. Please ask again.");
    if (state == JOB_NO_MEMORY)
        return fail(err, ERROR_CANCELLED, ERROR_NO_MEMORY_MESSAGE);
    return true;
}

bool job_check(struct job *job, struct error *err)
{
    return require_running(job_state(job), err);
}

bool job_enter_blocking(struct job *job, void (*interrupt)(void *), void *argument,
                        struct error *err)
{
    pthread_mutex_lock(&job->mutex);
    bool running = require_running(job->state, err);
    if (running) {
        job->interrupt = interrupt;
        job->interrupt_argument = argument;
    }
    pthread_mutex_unlock(&job->mutex);
    return running;
}

void job_leave_blocking(struct job *job)
{
    pthread_mutex_lock(&job->mutex);
    job->interrupt = NULL;
    pthread_mutex_unlock(&job->mutex);
}

bool job_sleep(struct job *job, int64_t ms, struct error *err)
{
    int64_t deadline = clock_ms() + ms;
    pthread_mutex_lock(&job->mutex);
    while (job->state == JOB_RUNNING && clock_wait(&job->cancelled, &job->mutex, deadline))
        continue;
    pthread_mutex_unlock(&job->mutex);
    return job_check(job, err);
}
