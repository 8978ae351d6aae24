#include "base/job.h"

#include "base/clock.h"
#include "base/crypto.h"

bool job_init(struct job *job, struct error *err)
{
    *job = (struct job){ .state = JOB_RUNNING };
    if (!crypto_random_hex(job->id, sizeof job->id))
        return fail(err, ERROR_INTERNAL, "The server could not make a random id.");
    if (!clock_cond_init(&job->cancelled))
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
