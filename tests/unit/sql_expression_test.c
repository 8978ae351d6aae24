/* Operators, literals, casts and calls, as each dialect reads them. */
#include "sql_fixture.h"

static void gives_operators_their_usual_precedence(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "a + b * c - 1", "((a + (b * c)) - 1)" },
        { ON_ALL, "a - (b - c) / 2 / 3", "(a - (((b - c) / 2) / 3))" },
        { ON_ALL, "1 = a OR NOT b = 2 AND c != 3", "((1 = a) OR ((NOT (b = 2)) AND (c <> 3)))" },
        { ON_ALL, "(a AND b) AND (c AND (a OR b))", "(a AND b AND c AND (a OR b))" },
        { ON_ALL, "a + 1 BETWEEN b AND c + 1 AND c", "(((a + 1) BETWEEN b AND (c + 1)) AND c)" },
        { ON_ALL, "NOT a NOT BETWEEN 1 AND 2", "(NOT (a NOT BETWEEN 1 AND 2))" },
        { ON_ALL, "a + b IS NOT NULL", "((a + b) IS NOT NULL)" },
        { ON_ALL, "a NOT LIKE 'x!%' ESCAPE '!' OR b IN (1, 2)",
          "((a NOT LIKE 'x!%' ESCAPE '!') OR (b IN (1, 2)))" },
        { ON_ALL, "a<-1 AND b>=+2", "((a < (-1)) AND (b >= 2))" },
        { ON_ALL, "- -a", "(-(-a))" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void gives_operators_the_precedence_of_their_dialect(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_SQLITE, "a + b || c", "(a + (b || c))" },
        { ON_STANDARD, "a + b || c", "((a + b) || c)" },
        { ON_MYSQLS, "a »|| b", "Use CONCAT()" },
        { ON_SQLSERVER, "a »|| b", "+ or CONCAT()" },
        { ON_POSTGRESQL | ON_MYSQLS, "2 * a ^ 3", "(2 * (a ^ 3))" },
        { ON_SQLSERVER, "2 * a ^ 3", "((2 * a) ^ 3)" },
        { ON_SQLITE, "a »^ 3", "Use POWER()" },
        { ON_SQLITE | ON_POSTGRESQL | ON_SQLSERVER, "1 | 2 & 0", "((1 | 2) & 0)" },
        { ON_MYSQLS, "1 | 2 & 0", "(1 | (2 & 0))" },
        { ON_MYSQLS, "a & b << 1 + c", "(a & (b << (1 + c)))" },
        { ON_ALL & ~ON_SQLSERVER, "-a * b", "((-a) * b)" },
        { ON_SQLSERVER, "-a * b", "(-(a * b))" },
        { ON_POSTGRESQL, "~a + b", "(~ (a + b))" },
        { ON_SQLITE | ON_MYSQLS | ON_SQLSERVER, "~a + b", "((~ a) + b)" },
        { ON_SQLITE, "a = b < c", "(a = (b < c))" },
        { ON_MYSQLS, "a = b < c", "((a = b) < c)" },
        { ON_STANDARD | ON_SQLSERVER, "1 = b »< c", "Join them with AND" },
        { ON_SQLITE, "a = b IN (1)", "((a = b) IN (1))" },
        { ON_POSTGRESQL | ON_MYSQLS, "a = b IN (1)", "(a = (b IN (1)))" },
        { ON_MYSQLS, "a LIKE b »NOT IN (1)", "Add parentheses" },
        { ON_MYSQLS, "!a = b", "((NOT a) = b)" },
        { ON_MYSQLS, "a OR b XOR c && 1", "(a OR (b XOR (c AND 1)))" },
        { ON_MYSQLS, "a DIV b MOD c", "((a DIV b) % c)" },
        { ON_STANDARD | ON_SQLSERVER, "a + b AT TIME ZONE 'utc'", "(a + (b AT TIME ZONE 'utc'))" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void reads_the_operators_of_each_dialect(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL & ~ON_SQLSERVER, "a IS NOT TRUE", "(a IS NOT TRUE)" },
        { ON_STANDARD | ON_SQLSERVER, "a IS NOT DISTINCT FROM b + 1",
          "(a IS NOT DISTINCT FROM (b + 1))" },
        { ON_SQLITE, "a IS DISTINCT FROM b, a IS b", "(a IS NOT b), (a IS b)" },
        { ON_MYSQLS, "a IS »DISTINCT FROM b", "Use <=>" },
        { ON_MYSQLS, "(a <=> b), (a SOUNDS LIKE b), (a NOT REGEXP b)", NULL },
        { ON_MYSQLS, "a RLIKE b, BINARY a", "(a REGEXP b), CAST(a AS BINARY)" },
        { ON_SQLITE | ON_POSTGRESQL, "a ISNULL, b NOTNULL", "(a IS NULL), (b IS NOT NULL)" },
        { ON_SQLITE, "a NOT NULL, a == b", "(a IS NOT NULL), (a = b)" },
        { ON_SQLITE, "(a NOT GLOB 'x*'), (a IN ())", NULL },
        { ON_ALL & ~ON_SQLITE, "1 + a »== b", "single =" },
        { ON_POSTGRESQL,
          "(a NOT ILIKE b), (a SIMILAR TO b), (a !~* b), (a BETWEEN SYMMETRIC 2 AND 1)", NULL },
        { ON_ALL & ~ON_POSTGRESQL, "a »NOT ILIKE b", "LOWER(a) LIKE LOWER(b)" },
        { ON_STANDARD, "((a, b) OVERLAPS (b, c))", NULL },
        { ON_SQLSERVER, "1 !< a", "(1 >= a)" },
        { ON_SQLITE | ON_POSTGRESQL, "a -> 'x' ->> 'y' = b", "(((a -> 'x') ->> 'y') = b)" },
        { ON_POSTGRESQL, "(a #>> '{x}'), (a @> b), (a && b)", NULL },
        { ON_POSTGRESQL, "a »<<| b", "found <<|" },
        { ON_MYSQL, "a->>'$.x'", "JSON_UNQUOTE(JSON_EXTRACT(a, '$.x'))" },
        { ON_MYSQL, "(1 MEMBER OF (a))", NULL },
        { ON_MARIADB, "a»->'$.x'", "JSON_EXTRACT or JSON_VALUE" },
        { ON_SQLITE, "a COLLATE nocase = b", "((a COLLATE NOCASE) = b)" },
        { ON_SQLITE, "a COLLATE »other", "collation other is unknown" },
        { ON_POSTGRESQL, "(a COLLATE \"en_US.utf8\")", NULL },
        { ON_MYSQLS, "a COLLATE utf8mb4_bin", "(a COLLATE `utf8mb4_bin`)" },
        { ON_SQLSERVER, "(a COLLATE Latin1_General_CI_AS)", NULL },
        { ON_POSTGRESQL, "a COLLATE »\"x\"\" --\"", "not the name of a collation" },
        { ON_SQLSERVER, "a COLLATE »shutdown", "not the name of a collation" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void reads_case_rows_arrays_and_subqueries(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL,
          "CASE WHEN (a > 1) THEN b WHEN (a > 2) THEN c ELSE NULL END, CASE a WHEN 1 THEN 2 END",
          NULL },
        { ON_ALL, "CASE a »END", "Expected" },
        { ON_ALL, "CASE WHEN a THEN b »FROM", "Expected END" },
        { ON_ALL, "((a, b) IN ((1, 2), (3, 4)))", NULL },
        { ON_STANDARD | ON_MYSQLS, "ROW(a, b) = ROW(1, 2)", "((a, b) = (1, 2))" },
        { ON_ALL, "(SELECT d FROM u), (NOT EXISTS (SELECT d FROM u WHERE (d = b)))", NULL },
        { ON_ALL, "((SELECT 1) + 2), (a IN ((SELECT 1), 2))", NULL },
        { ON_ALL, "a IN ((SELECT 1))", "(a IN (SELECT 1))" },
        { ON_ALL, "((SELECT 1) UNION (SELECT 2))", "(SELECT 1 UNION SELECT 2)" },
        { ON_ALL & ~ON_SQLITE, "1 > ALL (SELECT d FROM u), 1 = SOME (SELECT 1)",
          "(1 > ALL (SELECT d FROM u)), (1 = ANY (SELECT 1))" },
        { ON_SQLITE, "a > »ALL (SELECT 1)", "Use IN, EXISTS, MIN or MAX" },
        { ON_ALL, "7 IN »u", "a list or a SELECT in parentheses" },
        { ON_ALL, "7 IN »'u'", "a list or a SELECT in parentheses" },
        { ON_POSTGRESQL, "(a = ANY(ARRAY[1, 2])), (a ILIKE ALL(b)), ARRAY (SELECT d FROM u)",
          NULL },
        { ON_POSTGRESQL, "ARRAY[[1], [2]], a[1][2], a[1:2]",
          "ARRAY[ARRAY[1], ARRAY[2]], (a)[1][2], (a)[1:2]" },
        { ON_POSTGRESQL, "»(a[1:2])[1]", "slice cannot be combined" },
        { ON_POSTGRESQL, "a[»:2]", "both ends" },
        { ON_ALL, "1 + »t.*", "whole select item" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void reads_casts(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "cast(a as decimal (12, 2))", "CAST(a AS DECIMAL(12,2))" },
        { ON_POSTGRESQL, "-a::int::text[]", "(-CAST(CAST(a AS INT) AS TEXT[]))" },
        { ON_POSTGRESQL, "a::timestamp(3) with time zone",
          "CAST(a AS TIMESTAMP(3) WITH TIME ZONE)" },
        { ON_POSTGRESQL, "a::interval day", "CAST(a AS INTERVAL DAY)" },
        { ON_SQLITE | ON_STANDARD | ON_SQLSERVER, "CAST(a AS DOUBLE PRECISION)", NULL },
        { ON_SQLITE | ON_STANDARD | ON_SQLSERVER, "CAST(a AS CHARACTER VARYING(5))",
          "CAST(a AS VARCHAR(5))" },
        { ON_MYSQLS, "CAST(a AS SIGNED INTEGER)", "CAST(a AS SIGNED)" },
        { ON_MYSQLS,
          "CAST(a AS CHAR(5) CHARACTER SET UTF8MB4), CONVERT(a, DATE), CONVERT(a USING LATIN1)",
          NULL },
        { ON_SQLSERVER,
          "TRY_CAST(a AS VARCHAR(MAX)), CONVERT(CHAR(7), a, 120), TRY_PARSE(a AS DATE USING "
          "'de-de')",
          NULL },
        { ON_ALL & ~ON_POSTGRESQL, "a»::int", "Write CAST(value AS type)" },
        { ON_ALL, "CAST(a AS »decimel)", "Did you mean DECIMAL?" },
        { ON_ALL, "CAST(a AS DECIMAL(»a))", "a whole number" },
        { ON_POSTGRESQL, "'t'::»regclass", "type regclass is unknown or not allowed" },
        { ON_POSTGRESQL, "CAST('t' AS »regproc)", "not allowed" },
        { ON_POSTGRESQL, "1::»\"regclass\"", "Expected a type" },
        { ON_SQLITE, "CAST(a AS »DATE)", "Use DATE(), TIME() or DATETIME()" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void reads_dates_and_intervals(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_STANDARD | ON_MYSQLS,
          "DATE '2024-03-01', TIMESTAMP '2024-03-01 12:00', (a - INTERVAL '1' DAY)", NULL },
        { ON_STANDARD,
          "TIMESTAMP WITH TIME ZONE '2024-03-01', INTERVAL '1-2' YEAR TO MONTH, INTERVAL '2 weeks'",
          NULL },
        { ON_POSTGRESQL, "JSONB '{}', TIMESTAMPTZ 'today'", NULL },
        { ON_SQLITE | ON_SQLSERVER, "»DATE '2024-03-01'", "Write the string alone" },
        { ON_MYSQLS, "(a + INTERVAL (b * 2) WEEK), DATE_ADD(a, INTERVAL '1:30' HOUR_MINUTE)",
          NULL },
        { ON_MYSQLS, "INTERVAL 7 »DAYS", "Did you mean DAY?" },
        { ON_MYSQLS, "a - »INTERVAL '7 days'", "as in INTERVAL 1 DAY" },
        { ON_STANDARD, "a - INTERVAL '1' »WEEK", "WEEK is not a unit of INTERVAL" },
        { ON_STANDARD, "»INTERVAL 1 DAY", "takes a string" },
        { ON_SQLITE, "»INTERVAL '1' DAY", "DATE(d, '+1 day')" },
        { ON_SQLSERVER, "»INTERVAL '1' DAY", "DATEADD(day, 1, d)" },
        { ON_ALL, "current_timestamp", "CURRENT_TIMESTAMP" },
        { ON_STANDARD | ON_MYSQLS, "CURRENT_DATE, LOCALTIMESTAMP(3)", NULL },
        { ON_MYSQLS, "CURRENT_DATE()", "CURRENT_DATE" },
        { ON_SQLSERVER, "»CURRENT_DATE", "CAST(GETDATE() AS DATE)" },
        { ON_STANDARD | ON_MYSQLS, "extract(year from a)", "EXTRACT(YEAR FROM a)" },
        { ON_POSTGRESQL, "EXTRACT('epoch' FROM a - b)", "EXTRACT(EPOCH FROM (a - b))" },
        { ON_STANDARD | ON_MYSQLS, "EXTRACT(»yeer FROM a)", "Did you mean YEAR?" },
        { ON_MYSQLS, "timestampdiff(day, a, b)", "TIMESTAMPDIFF(DAY, a, b)" },
        { ON_SQLSERVER, "dateadd(day, 1, a), datepart(wk, a)",
          "DATEADD(DAY, 1, a), DATEPART(WK, a)" },
        { ON_POSTGRESQL, "make_interval(1, days => a)", "MAKE_INTERVAL(1, 0, 0, a, 0, 0, 0)" },
        { ON_POSTGRESQL, "make_interval(1, »years => a)", "only once" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void reads_calls_with_a_syntax_of_their_own(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_STANDARD | ON_MYSQLS,
          "POSITION('x' IN a), SUBSTRING(a FROM 2 FOR 3), SUBSTRING(a, 2, 3)", NULL },
        { ON_STANDARD, "OVERLAY(a PLACING b FROM 2 FOR 1)", NULL },
        { ON_ALL & ~ON_SQLITE,
          "TRIM(LEADING '0' FROM a), TRIM(BOTH FROM a), TRIM('x' FROM a), TRIM(a)", NULL },
        { ON_POSTGRESQL | ON_MYSQLS | ON_SQLSERVER, "LEFT(a, 1), RIGHT(a, 1)", NULL },
        { ON_MYSQLS, "IF(a, b, c), INSERT(a, 1, 2, b), MOD(a, 2), CHAR(65 USING ASCII)", NULL },
        { ON_MYSQL, "JSON_VALUE(a, '$.x' RETURNING DECIMAL(4,2))", NULL },
        { ON_SQLSERVER, "JSON_OBJECT('x' : a, 'y' : b)", NULL },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void reads_aggregates(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "count (*), COUNT(DISTINCT a), SUM(ALL b)",
          "COUNT(*), COUNT(DISTINCT a), SUM(b)" },
        { ON_ALL, "SUM(»*)", "or in COUNT(*)" },
        { ON_SQLITE | ON_STANDARD, "SUM(a) FILTER (WHERE (b > 1))", NULL },
        { ON_MYSQLS | ON_SQLSERVER, "SUM(a) »FILTER (WHERE b > 1)", "Aggregate over CASE" },
        { ON_POSTGRESQL, "STRING_AGG(DISTINCT a, ',' ORDER BY a DESC NULLS LAST)", NULL },
        { ON_MYSQLS, "GROUP_CONCAT(DISTINCT a ORDER BY b DESC SEPARATOR '; ')", NULL },
        { ON_SQLITE, "GROUP_CONCAT(a »SEPARATOR ',')", "as a second argument" },
        { ON_STANDARD,
          "PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY a), RANK(1) WITHIN GROUP (ORDER BY a)",
          NULL },
        { ON_SQLSERVER, "STRING_AGG(a, ',') WITHIN GROUP (ORDER BY b)", NULL },
        { ON_MARIADB | ON_SQLSERVER, "PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY a) OVER ()",
          NULL },
        { ON_SQLITE | ON_MYSQL, "MAX(a) »WITHIN GROUP (ORDER BY a)", "no WITHIN GROUP" },
        { ON_ALL, "»LOWER(DISTINCT a)", "not an aggregate" },
        { ON_ALL, "»ABS(a) OVER ()", "not an aggregate" },
        { ON_SQLITE, "»MAX(a, b) OVER ()", "not an aggregate" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void reads_windows_and_frames(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "RANK() OVER ( PARTITION BY a, b ORDER BY c DESC), COUNT(*) OVER ()", NULL },
        { ON_ALL, "SUM(a) OVER ( ORDER BY b ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)", NULL },
        { ON_ALL, "SUM(a) OVER ( ORDER BY b RANGE UNBOUNDED PRECEDING)", NULL },
        { ON_SQLITE | ON_POSTGRESQL,
          "SUM(a) OVER ( ORDER BY b GROUPS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING EXCLUDE "
          "TIES)",
          NULL },
        { ON_POSTGRESQL | ON_MYSQL, "SUM(a) OVER ( ORDER BY b RANGE INTERVAL '1' DAY PRECEDING)",
          NULL },
        { ON_MYSQL | ON_SQLSERVER | ON_GENERIC, "LAG(a) IGNORE NULLS OVER ( ORDER BY b)", NULL },
        { ON_SQLITE | ON_POSTGRESQL | ON_MARIADB, "LAG(a) »IGNORE NULLS OVER (ORDER BY b)",
          "no IGNORE NULLS" },
        { ON_ALL, "»ROW_NUMBER()", "needs OVER" },
        { ON_ALL, "SUM(a) OVER (ORDER BY b ROWS 2»)", "PRECEDING or FOLLOWING" },
    };
    EXPECT_EXPRESSIONS(readings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(gives_operators_their_usual_precedence),
        BASE_TEST(gives_operators_the_precedence_of_their_dialect),
        BASE_TEST(reads_the_operators_of_each_dialect),
        BASE_TEST(reads_case_rows_arrays_and_subqueries),
        BASE_TEST(reads_casts),
        BASE_TEST(reads_dates_and_intervals),
        BASE_TEST(reads_calls_with_a_syntax_of_their_own),
        BASE_TEST(reads_aggregates),
        BASE_TEST(reads_windows_and_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
