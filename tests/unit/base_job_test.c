#include "base_fixture.h"

#include "base/clock.h"
#include "base/job.h"

#include <string.h>

static void count_interrupt(void *count)
{
    ++*(int *)count;
}

static void the_first_reason_stands(void **state)
{
    (void)state;
    struct job job;
    struct error err;
    assert_true(job_init(&job, &err));
    assert_int_equal(strlen(job.id), 16);
    assert_true(job_check(&job, &err));
    job_cancel(&job, JOB_SHUTDOWN);
    job_cancel(&job, JOB_CLIENT_GONE);
    assert_int_equal(job_state(&job), JOB_SHUTDOWN);
    assert_false(job_check(&job, &err));
    assert_int_equal(err.code, ERROR_CANCELLED);
    job_destroy(&job);
}

static void jobs_that_follow_each_other_differ_in_id(void **state)
{
    (void)state;
    struct job job;
    struct error err;
    char last[sizeof job.id] = "";
    for (int i = 0; i < 1000; i++) {
        assert_true(job_init(&job, &err));
        assert_int_equal(strspn(job.id, "0123456789abcdef"), sizeof job.id - 1);
        assert_string_not_equal(job.id, last);
        memcpy(last, job.id, sizeof last);
        job_destroy(&job);
    }
}

static void each_cancel_interrupts_only_a_call_under_way(void **state)
{
    (void)state;
    struct job job;
    struct error err;
    int interrupts = 0;
    assert_true(job_init(&job, &err));
    assert_true(job_enter_blocking(&job, count_interrupt, &interrupts, &err));
    job_cancel(&job, JOB_CLIENT_GONE);
    job_cancel(&job, JOB_CLIENT_GONE);
    assert_int_equal(interrupts, 2);

    job_leave_blocking(&job);
    job_cancel(&job, JOB_CLIENT_GONE);
    assert_false(job_enter_blocking(&job, count_interrupt, &interrupts, &err));
    job_cancel(&job, JOB_CLIENT_GONE);
    assert_int_equal(interrupts, 2);
    job_destroy(&job);
}

static void *cancel_after_a_pause(void *job)
{
    struct error err;
    if (job_sleep(job, 20, &err))
        job_cancel(job, JOB_CLIENT_GONE);
    return NULL;
}

static void a_sleep_lasts_until_its_end_or_a_cancel(void **state)
{
    (void)state;
    struct job job;
    struct error err;
    assert_true(job_init(&job, &err));
    int64_t deadline = clock_ms() + 20;
    assert_true(job_sleep(&job, 20, &err));
    assert_int_equal(clock_ms_until(deadline), 0);

    pthread_t canceller;
    deadline = clock_ms() + 60000;
    assert_int_equal(pthread_create(&canceller, NULL, cancel_after_a_pause, &job), 0);
    assert_false(job_sleep(&job, 60000, &err));
    assert_true(clock_ms_until(deadline) > 0);
    pthread_join(canceller, NULL);
    job_destroy(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(the_first_reason_stands),
        BASE_TEST(jobs_that_follow_each_other_differ_in_id),
        BASE_TEST(each_cancel_interrupts_only_a_call_under_way),
        BASE_TEST(a_sleep_lasts_until_its_end_or_a_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
