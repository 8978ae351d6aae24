/* Each order in which a decider and the end of a wait can meet. Whole processes that race hit the
 * narrow ones too seldom to show them. */
#include "chat/registry.h"

#include "base_fixture.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

static const struct caller ann = { .user = "ann", .tenant = "acme" };
static const struct binding binding = { &ann, "7" };
static const struct decision approval = { true, NULL };

/* A job that still runs is ended by its deadline. */
static const enum job_state endings[] = { JOB_RUNNING, JOB_CLIENT_GONE, JOB_SHUTDOWN };

static struct registry *park(struct parked *parked_out)
{
    struct error err;
    struct registry *registry = registry_new(test_arena, path_in_folder("."));
    assert_non_null(registry);
    assert_true(registry_park(registry, binding, test_arena, parked_out, &err));
    return registry;
}

static struct decision end_wait(struct parked *parked, enum job_state ending)
{
    struct job job;
    struct error err;
    assert_true(job_init(&job, &err));
    if (ending != JOB_RUNNING)
        job_cancel(&job, ending);
    int64_t deadline = clock_ms() + (ending == JOB_RUNNING ? 0 : 60000);
    struct decision decision = registry_wait(parked, &job, deadline, test_arena);
    job_destroy(&job);
    return decision;
}

static void assert_unknown(const struct registry *registry, struct binding whose, const char *id)
{
    struct error err;
    assert_false(registry_decide(registry, whose, id, approval, test_arena, &err));
    assert_int_equal(err.code, ERROR_NOT_FOUND);
}

static void a_decision_that_is_accepted_but_unread_outlasts_the_wait(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct parked parked;
        struct error err;
        struct registry *registry = park(&parked);
        assert_true(registry_decide(registry, binding, parked.id, approval, test_arena, &err));
        assert_unknown(registry, binding, parked.id);
        assert_true(end_wait(&parked, endings[i]).approved);
    }
}

static void a_decision_after_the_wait_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct parked parked;
        struct registry *registry = park(&parked);
        assert_false(end_wait(&parked, endings[i]).approved);
        assert_unknown(registry, binding, parked.id);
    }
}

/* The first half of registry_decide(). */
static int claim(const struct parked *parked)
{
    int writer = open(parked->path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    assert_true(writer >= 0);
    assert_int_equal(unlink(parked->path), 0);
    return writer;
}

static void *approve_after_a_pause(void *writer)
{
    poll(NULL, 0, 20);
    return file_write_fd(*(int *)writer, "y", sizeof "y") ? writer : NULL;
}

static void a_decider_who_has_claimed_is_waited_for(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct parked parked;
        pthread_t decider;
        park(&parked);
        int writer = claim(&parked);
        assert_int_equal(pthread_create(&decider, NULL, approve_after_a_pause, &writer), 0);
        bool approved = end_wait(&parked, endings[i]).approved;
        pthread_join(decider, NULL);
        close(writer);
        assert_true(approved);
    }
}

static void a_decider_who_dies_in_mid_decision_approves_nothing(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct parked parked;
        park(&parked);
        int writer = claim(&parked);
        assert_true(file_write_fd(writer, BYTES("y")));
        close(writer);
        assert_false(end_wait(&parked, endings[i]).approved);
    }
}

static void *claim_and_die(void *parked)
{
    poll(NULL, 0, 20);
    close(claim(parked));
    return NULL;
}

static void a_decider_who_dies_ends_the_wait(void **state)
{
    (void)state;
    struct parked parked;
    struct job job;
    struct error err;
    pthread_t decider;
    park(&parked);
    assert_true(job_init(&job, &err));
    assert_int_equal(pthread_create(&decider, NULL, claim_and_die, &parked), 0);
    struct decision decision = registry_wait(&parked, &job, clock_ms() + 60000, test_arena);
    pthread_join(decider, NULL);
    job_destroy(&job);
    assert_false(decision.approved);
    assert_string_equal(decision.reason, "The decision was lost on its way.");
}

/* Over HTTP another tenant is stopped earlier, by the conversation's scope. */
static void each_part_of_the_binding_counts(void **state)
{
    (void)state;
    static const struct caller others[] = { { .user = "bob", .tenant = "acme" },
                                            { .user = "ann", .tenant = "zenith" },
                                            { .user = "ann" },
                                            { .user = "eann", .tenant = "acm" } };
    struct parked parked;
    struct error err;
    struct registry *registry = park(&parked);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_unknown(registry, (struct binding){ &others[i], "7" }, parked.id);
    assert_unknown(registry, (struct binding){ &ann, "8" }, parked.id);
    assert_true(registry_decide(registry, binding, parked.id, approval, test_arena, &err));
    assert_true(end_wait(&parked, JOB_RUNNING).approved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(a_decision_that_is_accepted_but_unread_outlasts_the_wait),
        BASE_TEST(a_decision_after_the_wait_is_refused),
        BASE_TEST(a_decider_who_has_claimed_is_waited_for),
        BASE_TEST(a_decider_who_dies_in_mid_decision_approves_nothing),
        BASE_TEST(a_decider_who_dies_ends_the_wait),
        BASE_TEST(each_part_of_the_binding_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
