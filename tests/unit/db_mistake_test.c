/* What a failed query tells its author. */
#include "db_query_fixture.h"

#include <string.h>

enum { S = 1 << SQLITE, P = 1 << POSTGRESQL, MYSQL = 1 << 3, M = 1 << MARIADB | MYSQL };

/* An engine that is not listed accepts the text, or fails in another way. */
static const struct {
    unsigned engines;
    const char *text, *words;
} cases[] = {
    { P, "SELECT n AS #0, COUNT(*) AS #1 FROM d", "grouping mistake" },
    { P, "SELECT DISTINCT n AS #0 FROM d ORDER BY -n", "grouping mistake" },
    { S, "SELECT n AS #0 FROM d HAVING n > 1", "grouping mistake" },
    { S | P | M, "SELECT n AS #0 FROM d WHERE SUM(n) > 1", "misuses an aggregate" },
    { S | P | M, "SELECT MAX(SUM(n)) AS #0 FROM d", "misuses an aggregate" },
    { S | P | M, "SELECT n AS #0 FROM d WHERE RANK() OVER (ORDER BY n) = 1", "or a window" },
    { S | P, "SELECT RANK() AS #0 FROM d", "or a window" },
    { P, "SELECT COALESCE(n, CURRENT_DATE) AS #0 FROM d", "type mismatch" },
    { M, "SELECT n AS #0 FROM d WHERE 'a' COLLATE utf8mb4_bin = 'b' COLLATE utf8mb4_general_ci",
      "type mismatch" },
    { M & ~MYSQL, "SELECT POINT(1, 1) + 1 AS #0", "type mismatch" },
    { MYSQL, "SELECT n AS #0, COUNT(*) AS #1 FROM d", "grouping mistake" },
    { MYSQL, "SELECT JSON_EXTRACT('{}', 'secret') AS #0", "cannot take" },
    { M, "SELECT SUM(n) OVER (ORDER BY n, -n RANGE 1 PRECEDING) AS #0 FROM d", "or a window" },
    { P, "SELECT n AS #0 FROM d WHERE n LIKE 'secret'", "no such function or operator" },
    { S | P | M, "SELECT secret(n) AS #0 FROM d", "no such function" },
    { S | M, "SELECT ABS(1, 2) AS #0", "wrong number of arguments" },
    { P, "SELECT ABS(1, 2) AS #0", "arguments of that number" },
    { P, "SELECT SQRT(-n) AS #0 FROM d", "cannot take" },
    { S, "SELECT json_extract('{}', 'secret window') AS #0", "cannot take" },
    { M, "SELECT 'a' REGEXP '(secret' AS #0", "cannot take" },
    { P, "SELECT CAST('secret' || n AS integer) AS #0 FROM d", "cannot be converted" },
    { P | M, "SELECT DATE '2025-02-31' AS #0", "wrong format" },
    { P, "SELECT 1 / n AS #0 FROM d", "NULLIF" },
    { P | M, "SELECT 9223372036854775807 + n AS #0 FROM d", "overflows" },
    { S, "SELECT SUM(9223372036854775807) AS #0 FROM d", "overflows" },
    { P | M, "SELECT (SELECT n FROM d) AS #0", "more than one row" },
    { S | P | M, "SELECT 1 AS #0 UNION SELECT 1, 2", "wrong number of columns" },
    { S | P | M, "SELECT 1 IN (SELECT 1, 2) AS #0", "wrong number of columns" },
    { S | P | M, "SELECT n AS #0 FROM d a, d b", "ambiguous" },
    { S | P | M, "SELECT secret AS #0 FROM d", "not visible" },
    { S | P | M, "WITH RECURSIVE r (n) AS (SELECT n FROM r) SELECT n AS #0 FROM r", "recursive" },
    { S | P | M, "SELECT COUNT(DISTINCT n) OVER () AS #0 FROM d", "does not support" },
    { S | P | M, "SELECT TOP 1 n AS #0 FROM d", "syntax that this database lacks" },
    { P, "SELECT repeat('x', 2000000000) AS #0", "too large" },
};

static void names_the_kind_of_mistake(void **state)
{
    (void)state;
    create_digits();
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if ((cases[i].engines & (on_mysql() ? MYSQL : 1U << fx.engine)) == 0)
            continue;
        const char *message = refusal_of(fenced(cases[i].text));
        if (strstr(message, cases[i].words) == NULL || fx.err.code != ERROR_INVALID_REQUEST) {
            print_error("%s: %s [%s %s]\n", cases[i].text, message, fx.err.detail,
                        fx.err.data_detail);
            wrong++;
        }
        assert_null(strstr(format("%s%s", message, fx.err.detail), "secret"));
    }
    assert_int_equal(wrong, 0);
    assert_string_equal(answered("SELECT COUNT(*) AS #0 FROM d"), "10");
}

static void blames_no_query_for_a_dropped_table(void **state)
{
    (void)state;
    assert_holds(refusal_of(fenced("SELECT n AS #0 FROM d")), "lacks a table");
    assert_int_equal(fx.err.code, ERROR_CONFIGURATION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ENGINES(names_the_kind_of_mistake),
        ON_ENGINES(blames_no_query_for_a_dropped_table),
    };
    return run_engine_tests(tests);
}
