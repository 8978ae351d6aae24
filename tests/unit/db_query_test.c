/* What a fenced query answers: its values, their types and order, and the caps. */
#include "db_query_fixture.h"

#include <string.h>
#include <sys/resource.h>

static void keeps_order_and_binds_claims(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER, tenant VARCHAR(9))");
    run("INSERT INTO t VALUES (1, 'a'), (2, 'A'), (3, 'a'), (4, 'b'), (5, 'a')");
    const struct db_column *tenant = column(table("t"), "tenant");
    struct db_fenced_query query = fenced("");
    struct db_sql *sql = statement("WITH c AS (SELECT id FROM (SELECT * FROM t t0 WHERE ");
    db_sql_identical(sql, "t0", tenant, parsed(tenant, "a"));
    db_sql_add(sql,
               ") s) SELECT id AS tablechat_0 FROM c WHERE '?;' <> '' ORDER BY 1 DESC LIMIT 9");
    query.sql = sql;
    assert_string_equal(spelled(answer_to(query).rows), "5 3 1");
    if (fx.engine != SQLITE)
        assert_string_equal(
            answered("(SELECT id AS #0 FROM t) UNION (SELECT 7) ORDER BY 1 DESC LIMIT 3"), "7 5 4");
}

static void keeps_the_order_of_long_rows(void **state)
{
    (void)state;
    create_digits();
    run("CREATE TABLE t (id INTEGER, v %s)", by_engine("TEXT", "TEXT", "LONGTEXT"));
    run("INSERT INTO t SELECT a.n * 10 + b.n, SUBSTR('%05000d', 1, b.n * b.n * 60) FROM d a, d b",
        0);
    struct db_rows rows =
        answer_to(fenced("SELECT id AS #0, v AS #1 FROM t ORDER BY id DESC LIMIT 101")).rows;
    assert_int_equal(rows.count, 100);
    for (size_t i = 0; i < rows.count; i++)
        assert_string_equal(rows.values[i * 2].data, format("%zu", 99 - i));
}

static void caps_rows(void **state)
{
    (void)state;
    create_digits();
    struct db_fenced_query query = fenced("SELECT n AS #0 FROM d WHERE n < 4 UNION ALL SELECT 7");
    query.row_cap = 4;
    struct db_answer answer = answer_to(query);
    assert_string_equal(spelled(answer.rows), "0 1 2 3 ...");
    assert_false(answer.hit_byte_cap);
    query.sql = fenced("SELECT n AS #0 FROM d WHERE n < 4").sql;
    assert_string_equal(spelled(answer_to(query).rows), "0 1 2 3");
    /* Of ten thousand million. */
    query.sql =
        fenced("SELECT a.n AS #0 FROM d a, d b, d c, d e, d f, d g, d h, d i, d j, d k").sql;
    assert_int_equal(answer_to(query).rows.count, 4);
    assert_int_equal(rows_of(statement("SELECT n FROM d")).count, 10);
}

static void caps_bytes(void **state)
{
    (void)state;
    create_digits();
    struct db_fenced_query query = fenced("SELECT n AS #0, 'äbc' AS #1 FROM d ORDER BY n");
    query.byte_cap = 14;
    struct db_answer answer = answer_to(query);
    assert_string_equal(spelled(answer.rows), "0|äbc 1|äbc ...");
    assert_true(answer.hit_byte_cap);
    query.byte_cap = 50;
    answer = answer_to(query);
    assert_true(answer.rows.count == 10 && !answer.rows.more && !answer.hit_byte_cap);
    query.byte_cap = 4;
    assert_holds(refusal_of(query), "too large");
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss;
}

static void holds_no_huge_result(void **state)
{
    (void)state;
    create_digits();
    assert_string_equal(answered("SELECT 1 AS #0"), "1");
    long before = peak_kilobytes();
    const char *huge = by_engine("SELECT zeroblob(200000000) AS #0",
                                 "SELECT repeat(repeat('x', 1000), 10000 + n) AS #0 FROM d",
                                 "SELECT REPEAT('x', 2000000) AS #0 FROM d a, d b LIMIT 101");
    assert_holds(refusal_of(fenced(huge)), "too large");
    assert_true(peak_kilobytes() - before < 50000);
}

static void gives_exact_numbers(void **state)
{
    (void)state;
    run("CREATE TABLE t (i BIGINT, d DECIMAL(22, 2), f DOUBLE PRECISION, r %s, b %s)",
        by_engine("REAL", "REAL", "FLOAT"), by_engine("BOOLEAN", "BOOLEAN", "BIT(1)"));
    const char *decimal = fx.engine == SQLITE ? "12.50" : "12345678901234567.89";
    run("INSERT INTO t VALUES (9007199254740993, %s, 0.30000000000000004, 1234.5677, TRUE),"
        " (NULL, NULL, NULL, NULL, NULL), (-1, 0, 1e300, 0.1, FALSE)",
        decimal);
    struct db_answer answer = answer_to(copy_of("t", "i d f r b"));
    assert_string_equal(spelled(answer.rows),
                        format("9007199254740993|%s|0.30000000000000004|1234.5677|true"
                               " NULL|NULL|NULL|NULL|NULL -1|0.00|1e+300|0.1|false",
                               decimal));
    assert_string_equal(types_of(answer),
                        "integer|decimal|floating-point number|floating-point number|boolean");
    answer = answer_to(fenced("SELECT MAX(i) + 2 AS #0, MIN(f) * 2 AS #1, COUNT(*) AS #2 FROM t"));
    assert_string_equal(spelled(answer.rows), "9007199254740995|0.6000000000000001|3");
    assert_string_equal(types_of(answer), "integer|floating-point number|integer");
}

static void gives_other_values(void **state)
{
    (void)state;
    run("CREATE TABLE t (d DATE, t TIME(6), s %s, u %s, b %s, v VARCHAR(9), e VARCHAR(9))",
        by_engine("DATETIME", "TIMESTAMP", "DATETIME(6)"), on_mysql() ? "CHAR(36)" : "UUID",
        by_engine("BLOB", "BYTEA", "BLOB"));
    run("INSERT INTO t VALUES ('2025-03-30', '02:30:00.5', '2025-03-30 02:30:00.123456',"
        " '%s', %s, 'a😀 ', '')",
        on_mysql() ? "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
                   : "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11",
        by_engine("x'00ff41'", "'\\x00ff41'", "x'00ff41'"));
    const char *types =
        format("date|time|timestamp|%s|binary|text|text", on_mysql() ? "text" : "UUID");
    struct db_fenced_query query = copy_of("t", "d t s u b v e");
    struct db_answer answer = answer_to(query);
    assert_string_equal(spelled(answer.rows),
                        "2025-03-30|02:30:00.5|2025-03-30T02:30:00.123456|"
                        "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|<3 sized>|a😀 |");
    assert_string_equal(types_of(answer), types);
    run("DELETE FROM t");
    assert_string_equal(types_of(answer_to(query)), types);
}

static void sizes_a_binary_past_the_byte_cap(void **state)
{
    (void)state;
    assert_string_equal(answered(by_engine("SELECT zeroblob(3000000) AS #0",
                                           "SELECT CAST(repeat('x', 3000000) AS bytea) AS #0",
                                           "SELECT REPEAT(x'ff', 3000000) AS #0")),
                        "<3000000 sized>");
}

static void gives_sqlites_values(void **state)
{
    (void)state;
    create_digits();
    struct db_answer answer = answer_to(
        fenced("SELECT 1 AS #0, 1 AS #1, NULL AS #2, 9e999 AS #3, CAST(x'61ff0062' AS TEXT) AS #4"
               " UNION ALL SELECT 1.5, 'a', NULL, NULL, ''"));
    assert_string_equal(spelled(answer.rows), "1|1|NULL|Infinity|a\uFFFD\uFFFDb 1.5|a|NULL|NULL|");
    assert_string_equal(types_of(answer),
                        "floating-point number|text|null|floating-point number|text");
    assert_string_equal(answered("SELECT value AS #0 FROM json_each('[1,2]')"
                                 " UNION ALL SELECT atom FROM json_tree('3')"),
                        "1 2 3");
    run("CREATE VIRTUAL TABLE words USING fts5(body)");
    run("INSERT INTO words VALUES ('grey heron')");
    assert_string_equal(answered("SELECT body AS #0 FROM words WHERE words MATCH 'heron'"),
                        "grey heron");
}

static void gives_postgresqls_values(void **state)
{
    (void)state;
    run("CREATE DOMAIN amount AS numeric");
    struct db_answer answer = answer_to(
        fenced("SELECT CAST('NaN' AS amount) AS #0, CAST('-Infinity' AS float8) AS #1,"
               " INTERVAL '1 day 2 hours' AS #2, CAST('{\"a\": 1}' AS json) AS #3,"
               " ARRAY[1, 2] AS #4, 1 < 2 AS #5, CAST('infinity' AS date) AS #6, ROW(1, 2) AS #7,"
               " NULL AS #8"));
    assert_string_equal(spelled(answer.rows),
                        "NaN|-Infinity|1 day 02:00:00|{\"a\": 1}|{1,2}|true|infinity|(1,2)|NULL");
    assert_string_equal(types_of(answer),
                        "decimal|floating-point number|other|other|other|boolean|date|other|text");
}

static void gives_mariadbs_values(void **state)
{
    (void)state;
    run("CREATE TABLE t (u BIGINT UNSIGNED, b BIT(12), y YEAR, d DATE, t TIME, e ENUM('a'),"
        " s DATETIME, n TIME, z INT(4) ZEROFILL, f FLOAT(7, 2))");
    run("INSERT INTO t VALUES (18446744073709551615, 258, 2024, '0000-00-00', '838:59:59', 'a',"
        " '0000-00-00', '-01:02:03', 7, 0.1)");
    assert_string_equal(spelled(answer_to(copy_of("t", "u b y d t e s n z f")).rows),
                        "18446744073709551615|258|2024|0000-00-00|838:59:59|a|"
                        "0000-00-00 00:00:00|-01:02:03|7|0.1");
    struct db_answer answer =
        answer_to(fenced("SELECT 7 / 2 AS #0, ROUND(2.345e0, 1) AS #1, NULL AS #2, 'a ' AS #3,"
                         " JSON_OBJECT('a', 1) AS #4, GROUP_CONCAT(u) AS #5,"
                         " DATE_FORMAT('2025-01-31', '%Y-%m') AS #6, DATE('2025-01-31') AS #7,"
                         " CAST('a' AS CHAR) COLLATE utf8mb4_bin AS #8 FROM t"));
    assert_string_equal(spelled(answer.rows), "3.5000|2.3|NULL|a |{\"a\": 1}|18446744073709551615|"
                                              "2025-01|2025-01-31|a");
    assert_string_equal(types_of(answer),
                        format("decimal|floating-point number|null|text|%s|text|text|date|text",
                               on_mysql() ? "other" : "text"));
}

static void recurses_to_the_end(void **state)
{
    (void)state;
    assert_string_equal(answered("WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r"
                                 " WHERE n < 3000) SELECT COUNT(*) AS #0 FROM r"),
                        "3000");
}

static void cuts_no_text_silently(void **state)
{
    (void)state;
    create_digits();
    assert_string_equal(answered("SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 200000))) AS #0 FROM d"),
                        "2000009");
    assert_holds(
        refusal_of(fenced("SELECT LENGTH(GROUP_CONCAT(REPEAT('x', 2000000))) AS #0 FROM d")),
        "cut a value");
    assert_holds(refusal_of(fenced("SELECT LENGTH(REPEAT('x', 2000000000)) AS #0")), "cut a value");
    assert_string_equal(answered("SELECT 1 AS #0"), "1");
    /* A hundred harmless warnings come first. */
    static const char noisy[] = "SELECT SUM(CONCAT(a.n, b.n, 'x') + 0) AS #0,"
                                " LENGTH(REPEAT('x', COUNT(*) * %d)) AS #1 FROM d a, d b";
    assert_holds(refusal_of(fenced(format(noisy, 20000000))), "cut a value");
    assert_string_equal(answered(format(noisy, 1)), "4950|100");
}

static void speaks_standard_sql_under_generic(void **state)
{
    (void)state;
    create_digits();
    assert_string_equal(answered("SELECT 'a\"\\ ' || 'b''' AS \"#0\" FROM \"d\" WHERE \"n\" = 1"),
                        "a\"\\ b'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ENGINES(holds_no_huge_result),
        ON_ENGINES(keeps_order_and_binds_claims),
        ON_ENGINES(keeps_the_order_of_long_rows),
        ON_ALL(caps_rows),
        ON_ALL(caps_bytes),
        ON_ENGINES(gives_exact_numbers),
        ON_ENGINES(gives_other_values),
        ON_ENGINES(sizes_a_binary_past_the_byte_cap),
        ON_SQLITE(gives_sqlites_values),
        ON_POSTGRESQL(gives_postgresqls_values),
        ON_MARIADB(gives_mariadbs_values),
        ON_ENGINES(recurses_to_the_end),
        ON_MARIADB(cuts_no_text_silently),
        TEST_ON(speaks_standard_sql_under_generic, "sqlite", 1, SQLITE),
        TEST_ON(speaks_standard_sql_under_generic, "postgresql", 1, POSTGRESQL),
        TEST_ON(speaks_standard_sql_under_generic, "mariadb", 1, MARIADB),
    };
    return run_engine_tests(tests);
}
