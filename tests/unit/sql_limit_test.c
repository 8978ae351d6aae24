/* Long, deep and broken SQL, on a thread with a worker's stack. */
#include "sql_fixture.h"

#include "base/thread.h"
#include "sql/parser.h"
#include "sql/print.h"

#include <string.h>

struct attempt {
    const struct sql_view *view;
    const char *text;
    bool passed;
    struct error err;
};

static void *gate_and_print(void *argument)
{
    struct attempt *attempt = argument;
    struct arena *arena = arena_new(16 * MIB);
    const struct sql_statement *statement;
    const struct sql_piece *pieces;
    attempt->passed = sql_gate(attempt->view, attempt->text, arena, &statement, &attempt->err) &&
                      sql_print_scoped(statement, 10, arena, &pieces, &attempt->err);
    arena_free(arena);
    return NULL;
}

/* Gives the refusal, or "" if there is none. */
static const char *refusal_on_worker(enum sql_dialect dialect, const char *text)
{
    static const char *const columns[] = { "a" };
    struct sql_view view = empty_view(dialect);
    add_table(&view, "", "t", (struct strings){ columns, COUNT_OF(columns) });
    struct attempt attempt = { .view = &view, .text = text };
    pthread_t thread;
    assert_true(thread_start(&thread, gate_and_print, &attempt));
    assert_int_equal(pthread_join(thread, NULL), 0);
    if (attempt.passed)
        return "";
    assert_int_equal(attempt.err.code, ERROR_INVALID_REQUEST);
    return arena_strdup(test_arena, attempt.err.message);
}

static void takes_the_stated_length_and_no_more(void **state)
{
    (void)state;
    const char *longest =
        arena_printf(test_arena, "SELECT '%s'", repeated("x", GATE_MAX_BYTES - 9));
    assert_string_equal(refusal_on_worker(DIALECT_SQLITE, longest), "");
    assert_string_equal(refusal_on_worker(DIALECT_SQLITE, arena_printf(test_arena, "%s ", longest)),
                        "The SQL is longer than 32768 bytes. Write a shorter query.");
}

/* The text is `start`, `open` many times, `core`, and `close` as many times. */
struct shape {
    enum sql_dialect dialect;
    const char *start, *open, *core, *close;
};

static size_t most_that_fit(const struct shape *shape)
{
    return (GATE_MAX_BYTES - strlen(shape->start) - strlen(shape->core)) /
           (strlen(shape->open) + strlen(shape->close));
}

static const char *refusal_of(const struct shape *shape, size_t times)
{
    return refusal_on_worker(shape->dialect, arena_printf(test_arena, "%s%s%s%s", shape->start,
                                                          repeated(shape->open, times), shape->core,
                                                          repeated(shape->close, times)));
}

/* One for each way in which the parser calls itself, and each loop that makes a tree taller. */
static const struct shape deep_shapes[] = {
    { DIALECT_SQLITE, "SELECT ", "(", "1", ")" },
    { DIALECT_SQLITE, "SELECT ", "", "1", "+1" },
    { DIALECT_SQLITE, "SELECT ", "-+", "NULL", "" },
    { DIALECT_SQLITE, "SELECT ", "NOT ", "1", "" },
    { DIALECT_SQLITE, "SELECT ", "", "1", " IS NULL" },
    { DIALECT_SQLITE, "SELECT ", "ABS(", "1", ")" },
    { DIALECT_SQLITE, "SELECT ", "CAST(", "1", " AS INT)" },
    { DIALECT_SQLITE, "SELECT ", "CASE ", "1", " WHEN 1 THEN 1 END" },
    { DIALECT_SQLITE, "SELECT ", "1 BETWEEN ", "1", " AND 1" },
    { DIALECT_SQLITE, "SELECT ", "1 IN(", "1", ")" },
    { DIALECT_SQLITE, "SELECT ", "(SELECT ", "1", ")" },
    { DIALECT_SQLITE, "SELECT ", "RANK()OVER(ORDER BY ", "NULL", ")" },
    { DIALECT_SQLITE, "", "SELECT 1 FROM(", "SELECT 1", ")" },
    { DIALECT_SQLITE, "", "WITH w AS(", "SELECT 1", ")SELECT 1" },
    { DIALECT_SQLITE, "", "", "SELECT 1", " UNION SELECT 1 EXCEPT SELECT 1" },
    { DIALECT_SQLITE, "SELECT 1 FROM ", "", "t", ",t" },
    { DIALECT_SQLITE, "SELECT 1 FROM ", "(", "t", ")" },
    { DIALECT_POSTGRESQL, "", "(", "SELECT 1", " LIMIT 1)" },
    { DIALECT_POSTGRESQL, "SELECT 1 FROM ", "t JOIN ", "t", " ON TRUE" },
    { DIALECT_POSTGRESQL, "SELECT ARRAY", "[", "1", "]" },
    { DIALECT_POSTGRESQL, "SELECT ", "'1'[", "1", "]" },
    { DIALECT_POSTGRESQL, "SELECT ", "", "'1'", "[1]" },
    { DIALECT_POSTGRESQL, "SELECT ", "", "1", "::int" },
    { DIALECT_POSTGRESQL, "SELECT 1 GROUP BY ", "GROUPING SETS(", "1", ")" },
    { DIALECT_MARIADB, "SELECT ", "INTERVAL ", "1", " DAY" },
    { DIALECT_MARIADB, "SELECT ", "BINARY ", "1", "" },
    { DIALECT_MARIADB, "SELECT ", "1 BETWEEN 1 AND ", "1", "" },
    { DIALECT_SQLSERVER, "SELECT ", "TOP(SELECT ", "1", ")1" },
};

static void refuses_every_kind_of_depth(void **state)
{
    (void)state;
    for (const struct shape *shape = deep_shapes; shape < deep_shapes + COUNT_OF(deep_shapes);
         shape++) {
        const size_t times[] = { GATE_MAX_DEPTH + 1, most_that_fit(shape) };
        for (size_t i = 0; i < COUNT_OF(times); i++) {
            const char *refusal = refusal_of(shape, times[i]);
            if (!text_starts_with(refusal, "Line 1, column ") ||
                strstr(refusal, "nested more than 150 deep") == NULL)
                fail_msg("%zu of %s%s: %s", times[i], shape->open, shape->close, refusal);
        }
    }
}

/* The deepest text that the parser lets through is the one that takes the most stack after it. */
static void has_stack_enough_for_all_that_it_accepts(void **state)
{
    (void)state;
    for (const struct shape *shape = deep_shapes; shape < deep_shapes + COUNT_OF(deep_shapes);
         shape++) {
        size_t times = GATE_MAX_DEPTH;
        while (*refusal_of(shape, times) != '\0' && times > 0)
            times--;
        if (times < GATE_MAX_DEPTH / 2 - 2)
            fail_msg("%zu of %s%s: %s", times + 1, shape->open, shape->close,
                     refusal_of(shape, times + 1));
    }
}

static void does_not_count_a_list_as_depth(void **state)
{
    (void)state;
    static const struct shape lists[] = {
        { DIALECT_SQLITE, "SELECT 1 FROM t WHERE a=1", " OR a=1", "", "" },
        { DIALECT_SQLITE, "SELECT 1 IN(", "1,", "1)", "" },
        { DIALECT_SQLITE, "SELECT CASE", " WHEN 1 THEN 1", " END", "" },
        { DIALECT_SQLITE, "SELECT 1", " UNION ALL SELECT 1", "", "" },
        { DIALECT_POSTGRESQL, "VALUES(1)", ",(1)", "", "" },
        { DIALECT_POSTGRESQL, "SELECT 1", "/*", " ", "*/" },
        { DIALECT_MARIADB, "SELECT ", "'x' ", "", "" },
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        assert_string_equal(refusal_of(&lists[i], most_that_fit(&lists[i])), "");
}

static const char busy_query[] =
    "WITH w (n) AS (SELECT 1 UNION ALL VALUES (2)) SELECT DISTINCT t.*, 'it''s', -1.5e3, "
    "CASE WHEN a NOT IN (1, 2) THEN CAST(a AS DECIMAL(4, 1)) END /* c */, SUM(a) OVER (PARTITION "
    "BY a ORDER BY a ROWS 1 PRECEDING) FROM (t LEFT JOIN (SELECT n FROM w) s ON a = s.n) WHERE a "
    "BETWEEN 1 AND 2 AND EXISTS (SELECT \"a\" FROM t) GROUP BY a ORDER BY 1 DESC -- end";

static void survives_a_text_cut_anywhere(void **state)
{
    (void)state;
    for (enum sql_dialect dialect = 0; dialect <= DIALECT_GENERIC; dialect++) {
        const struct sql_language language = { .dialect = dialect };
        for (size_t size = 0; size < sizeof busy_query; size++) {
            struct arena *arena = arena_new(MIB);
            struct sql_query *query;
            struct error err;
            if (!sql_parse(&language, arena_copy(arena, busy_query, size), arena, &query, &err)) {
                assert_true(size < strlen(busy_query));
                assert_true(text_starts_with(err.message, "Line 1, column "));
                assert_null(query);
            }
            arena_free(arena);
        }
    }
}

static void reports_a_lack_of_memory_at_any_point(void **state)
{
    (void)state;
    const struct sql_language language = { .dialect = DIALECT_MARIADB };
    size_t limit = 0;
    for (bool parsed = false; !parsed; limit += 16) {
        struct arena *arena = arena_new(limit);
        struct sql_query *query;
        struct error err;
        parsed = sql_parse(&language, busy_query, arena, &query, &err);
        if (!parsed)
            assert_int_equal(err.code, ERROR_INTERNAL);
        arena_free(arena);
    }
    assert_true(limit > KIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(takes_the_stated_length_and_no_more),
        BASE_TEST(refuses_every_kind_of_depth),
        BASE_TEST(has_stack_enough_for_all_that_it_accepts),
        BASE_TEST(does_not_count_a_list_as_depth),
        BASE_TEST(survives_a_text_cut_anywhere),
        BASE_TEST(reports_a_lack_of_memory_at_any_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
