/* The clauses of a SELECT, as each dialect reads them, and the statements that are not one. */
#include "sql_fixture.h"

static void reads_select_lists(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "SELECT *, u.* FROM u;", "SELECT a, d, a, d FROM u" },
        { ON_ALL, "SELECT ALL a AS x, b y FROM t ORDER BY y ASC, x DESC",
          "SELECT a, b FROM t ORDER BY 2, 1 DESC" },
        { ON_ALL, "SELECT DISTINCT(a), b FROM t", "SELECT DISTINCT a, b FROM t" },
        { ON_POSTGRESQL, "SELECT DISTINCT ON (b, c) a FROM t ORDER BY b, c", NULL },
        { ON_ALL & ~ON_POSTGRESQL, "SELECT »DISTINCT ON (b) a FROM t", "Filter on ROW_NUMBER()" },
        { ON_ALL & ~ON_SQLSERVER, "SELECT b = a FROM t", "SELECT (b = a) FROM t" },
        { ON_SQLSERVER, "SELECT x = a, 'y' = b FROM t ORDER BY y",
          "SELECT a, b FROM t ORDER BY 2" },
        { ON_POSTGRESQL, "SELECT 1 AS order", "SELECT 1" },
        { ON_ALL & ~ON_POSTGRESQL, "SELECT 1 AS »order", "quote it" },
        { ON_MYSQLS, "SELECT 1 FROM DUAL", "SELECT 1" },
        { ON_SQLITE | ON_STANDARD, "SELECT a FROM t ORDER BY b DESC NULLS LAST", NULL },
        { ON_MYSQLS | ON_SQLSERVER, "SELECT a FROM t ORDER BY b »NULLS LAST",
          "CASE WHEN a IS NULL" },
    };
    EXPECT_STATEMENTS(readings);
}

static void reads_every_kind_of_join(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "t INNER JOIN u ON d = c", "t JOIN u ON (d = c)" },
        { ON_ALL, "t LEFT OUTER JOIN u ON d = c", "t LEFT JOIN u ON (d = c)" },
        { ON_ALL, "t RIGHT JOIN u ON (d = c)", NULL },
        { ON_ALL & ~ON_MYSQLS, "t FULL OUTER JOIN u ON d = c", "t FULL JOIN u ON (d = c)" },
        { ON_MYSQLS, "t »FULL JOIN u ON d = c", "UNION of a LEFT and a RIGHT JOIN" },
        { ON_ALL, "t CROSS JOIN u, u v", "t CROSS JOIN u, u" },
        { ON_ALL & ~ON_SQLSERVER, "t JOIN u USING (a)", "t JOIN u ON (a = a)" },
        { ON_ALL & ~ON_SQLSERVER, "t NATURAL LEFT JOIN u", "t LEFT JOIN u ON (a = a)" },
        { ON_SQLSERVER, "t JOIN u »USING (a)", "only with ON" },
        { ON_SQLITE | ON_MYSQLS, "t JOIN u", NULL },
        { ON_SQLITE | ON_MYSQLS, "t CROSS JOIN u ON d = c", "t JOIN u ON (d = c)" },
        { ON_SQLITE, "t LEFT JOIN u", "t LEFT JOIN u ON TRUE" },
        { ON_STANDARD | ON_SQLSERVER, "t JOIN u»", "Expected ON, but the text ends" },
        { ON_STANDARD | ON_MYSQL, "t, LATERAL (SELECT c) s", "t, LATERAL (SELECT c)" },
        { ON_SQLITE | ON_MARIADB | ON_SQLSERVER, "t, »LATERAL (SELECT c) s", "no LATERAL" },
        { ON_SQLSERVER, "t CROSS APPLY (SELECT c) s OUTER APPLY STRING_SPLIT(b, ',') p",
          "t CROSS APPLY (SELECT c) OUTER APPLY STRING_SPLIT(b, ',')" },
    };
    EXPECT_CLAUSES(readings);
}

static void groups_joins_as_the_engine_does(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_SQLITE, "t, u RIGHT JOIN u v ON 1 = 1", "t, u RIGHT JOIN u ON (1 = 1)" },
        { ON_ALL & ~ON_SQLITE, "t, u RIGHT JOIN u v ON 1 = 1", "t, (u RIGHT JOIN u ON (1 = 1))" },
        { ON_ALL, "(t JOIN u ON 1 = 1) JOIN u v ON 2 = 2",
          "t JOIN u ON (1 = 1) JOIN u ON (2 = 2)" },
        { ON_ALL, "t LEFT JOIN (u JOIN u v ON 1 = 1) ON 2 = 2",
          "t LEFT JOIN (u JOIN u ON (1 = 1)) ON (2 = 2)" },
        { ON_ALL & ~ON_SQLITE, "t LEFT JOIN u JOIN u v ON 1 = 1 ON 2 = 2",
          "t LEFT JOIN (u JOIN u ON (1 = 1)) ON (2 = 2)" },
        { ON_MYSQLS, "t LEFT JOIN (u, u v) ON 1 = 1", "t LEFT JOIN (u CROSS JOIN u) ON (1 = 1)" },
        { ON_ALL, "((SELECT 1 x) s JOIN t ON x = c)", "(SELECT 1) JOIN t ON (#0 = c)" },
        { ON_ALL, "(t JOIN u ON 1 = 1) »j", "Use a subquery" },
    };
    EXPECT_CLAUSES(readings);
}

static void reads_other_sources(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "SELECT y FROM (SELECT a, b FROM t) s (x, y)",
          "SELECT #1 FROM (SELECT a, b FROM t)" },
        { ON_ALL, "SELECT y FROM (VALUES (1, 2), (3, 4)) v (x, y)",
          "SELECT #1 FROM (SELECT 1, 2 UNION ALL SELECT 3, 4)" },
        { ON_POSTGRESQL, "SELECT n FROM generate_series(1, 3) WITH ORDINALITY s (g, n)",
          "SELECT c1 FROM GENERATE_SERIES(1, 3) WITH ORDINALITY (c0, c1)" },
        { ON_POSTGRESQL, "SELECT UNNEST(a) FROM t", NULL },
        { ON_SQLITE, "SELECT j.value FROM t, json_each(c) j", "SELECT value FROM t, JSON_EACH(c)" },
        { ON_SQLSERVER, "SELECT ordinal FROM string_split('x', ',', 1)",
          "SELECT ordinal FROM STRING_SPLIT('x', ',', 1)" },
        { ON_SQLITE, "SELECT »json_each(a) FROM t", "belongs in FROM" },
        { ON_ALL, "SELECT * FROM »lower('x')", "gives no rows" },
        { ON_ALL, "SELECT * FROM »'u'", "A string cannot name a table" },
        { ON_ALL, "SELECT * FROM »other.dbo.t", "too many parts" },
        { ON_ALL, "SELECT * FROM »master..spt_values", "too many parts" },
    };
    EXPECT_STATEMENTS(readings);
}

static void reads_groups_and_named_windows(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "t WHERE (a > 1) GROUP BY b, (c + 1) HAVING (COUNT(*) > 1)", NULL },
        { ON_STANDARD | ON_SQLSERVER,
          "t GROUP BY ROLLUP(a, (b, c)), CUBE(a), GROUPING SETS((a, b), c, ())", NULL },
        { ON_MYSQLS | ON_SQLSERVER, "t GROUP BY b WITH ROLLUP", NULL },
        { ON_MYSQLS, "t GROUP BY »ROLLUP (b)", "WITH ROLLUP" },
        { ON_SQLITE, "t GROUP BY »CUBE (b)", "Use UNION ALL" },
        { ON_ALL, "t WINDOW x AS (PARTITION BY a), y AS (x ORDER BY c) ORDER BY SUM(a) OVER y",
          "t WINDOW w1 AS ( PARTITION BY a), w2 AS (w1 ORDER BY c) ORDER BY SUM(a) OVER w2" },
    };
    EXPECT_CLAUSES(readings);
}

static void reads_limits(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_SQLITE | ON_POSTGRESQL | ON_MYSQLS, "SELECT a FROM t LIMIT 5 OFFSET 2", NULL },
        { ON_SQLITE | ON_MYSQLS, "SELECT a FROM t LIMIT 2, 05",
          "SELECT a FROM t LIMIT 5 OFFSET 2" },
        { ON_SQLITE, "SELECT a FROM t LIMIT -1", "SELECT a FROM t" },
        { ON_POSTGRESQL, "SELECT a FROM t OFFSET 2 LIMIT ALL", "SELECT a FROM t OFFSET 2" },
        { ON_SQLITE | ON_POSTGRESQL, "SELECT a FROM t LIMIT (SELECT 1)", NULL },
        { ON_MYSQLS, "SELECT a FROM t LIMIT »(SELECT 1)", "a whole number" },
        { ON_POSTGRESQL | ON_MARIADB, "SELECT a FROM t FETCH FIRST ROW ONLY",
          "SELECT a FROM t LIMIT 1" },
        { ON_STANDARD | ON_MARIADB, "SELECT a FROM t ORDER BY b FETCH NEXT 2 ROWS WITH TIES",
          NULL },
        { ON_SQLSERVER | ON_GENERIC,
          "SELECT a FROM t ORDER BY b OFFSET 2 ROWS FETCH NEXT 5 ROWS ONLY", NULL },
        { ON_SQLITE | ON_MYSQL, "SELECT a FROM t »FETCH FIRST 1 ROW ONLY", "Write LIMIT n" },
        { ON_SQLSERVER, "SELECT DISTINCT TOP (1) PERCENT WITH TIES a FROM t ORDER BY b", NULL },
        { ON_SQLSERVER, "SELECT TOP 5 * FROM u", "SELECT TOP (5) a, d FROM u" },
        { ON_SQLSERVER, "SELECT TOP 5 a FROM t ORDER BY a »OFFSET 1 ROWS",
          "either TOP, or OFFSET" },
        { ON_SQLSERVER, "SELECT a FROM t »LIMIT 5", "SELECT TOP (n)" },
        { ON_SQLITE | ON_POSTGRESQL | ON_MYSQLS, "SELECT »TOP (1) a FROM t",
          "End the query with LIMIT n" },
        { ON_GENERIC, "SELECT »TOP 1 a FROM t", "FETCH FIRST n ROWS ONLY" },
        { ON_GENERIC, "SELECT a FROM t FETCH NEXT 10 PERCENT ROWS ONLY", NULL },
    };
    EXPECT_STATEMENTS(readings);
}

static void groups_set_operations_as_the_engine_does(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_SQLITE, "SELECT 1 UNION SELECT 2 INTERSECT SELECT 3", NULL },
        { ON_ALL & ~ON_SQLITE, "SELECT 1 UNION SELECT 2 INTERSECT SELECT 3",
          "SELECT 1 UNION (SELECT 2 INTERSECT SELECT 3)" },
        { ON_ALL & ~ON_SQLITE, "SELECT 1 UNION ALL SELECT 2 EXCEPT SELECT 3",
          "(SELECT 1 UNION ALL SELECT 2) EXCEPT SELECT 3" },
        { ON_ALL & ~ON_SQLITE, "SELECT 1 EXCEPT (SELECT 2 EXCEPT SELECT 3)", NULL },
        { ON_STANDARD | ON_MYSQLS, "SELECT 1 INTERSECT ALL SELECT 2", NULL },
        { ON_ALL, "SELECT 1 UNION DISTINCT SELECT 2 UNION SELECT 3 ORDER BY 1",
          "SELECT 1 UNION SELECT 2 UNION SELECT 3 ORDER BY 1" },
        { ON_POSTGRESQL | ON_MYSQLS, "(SELECT a FROM t LIMIT 1) UNION SELECT d FROM u LIMIT 2",
          NULL },
        { ON_POSTGRESQL | ON_MYSQLS, "(SELECT a FROM t ORDER BY b LIMIT 3) ORDER BY 1 LIMIT 1",
          NULL },
        { ON_SQLSERVER, "SELECT TOP 1 a FROM t UNION SELECT d FROM u",
          "(SELECT TOP (1) a FROM t) UNION SELECT d FROM u" },
        { ON_SQLITE | ON_POSTGRESQL | ON_MYSQLS, "SELECT 1 LIMIT 1 »UNION SELECT 2",
          "Expected the end of the statement" },
    };
    EXPECT_STATEMENTS(readings);
}

static void reads_ctes(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "WITH x (n) AS (SELECT 1), y AS (SELECT n FROM x) SELECT n FROM y",
          "WITH cte1 AS (SELECT 1), cte2 AS (SELECT #0 FROM cte1) SELECT #0 FROM cte2" },
        { ON_ALL & ~ON_SQLSERVER,
          "WITH RECURSIVE x AS (SELECT 1 n UNION ALL SELECT n FROM x) SELECT 2",
          "WITH RECURSIVE cte1 AS (SELECT 1 UNION ALL SELECT #0 FROM cte1) SELECT 2" },
        { ON_SQLSERVER,
          ";WITH x AS (SELECT 1 n UNION ALL SELECT n FROM x) SELECT 2 OPTION (MAXRECURSION 9)",
          "WITH cte1 AS (SELECT 1 UNION ALL SELECT #0 FROM cte1) SELECT 2 OPTION (MAXRECURSION "
          "9)" },
        { ON_SQLSERVER, "WITH »RECURSIVE x AS (SELECT 1) SELECT 2", "Leave out RECURSIVE" },
        { ON_SQLITE | ON_POSTGRESQL, "WITH cte1 AS NOT MATERIALIZED (SELECT 1) SELECT 2", NULL },
        { ON_STANDARD | ON_MYSQLS, "WITH u AS (SELECT d FROM u) SELECT 1",
          "WITH cte1 AS (SELECT d FROM u) SELECT 1" },
        { ON_SQLITE | ON_SQLSERVER, "WITH u AS (SELECT d FROM »u) SELECT 1", "rename the CTE" },
        { ON_ALL & ~ON_SQLITE, "WITH x AS (SELECT d FROM u), u AS (SELECT 1) SELECT 2",
          "WITH cte1 AS (SELECT d FROM u), cte2 AS (SELECT 1) SELECT 2" },
        { ON_SQLITE, "WITH x AS (SELECT d FROM »u), u AS (SELECT 1) SELECT 2", "later CTE" },
        { ON_SQLITE | ON_POSTGRESQL,
          "WITH u AS (SELECT 1) SELECT (WITH x AS (SELECT 2 FROM u) SELECT 3)",
          "WITH cte1 AS (SELECT 1) SELECT (WITH cte2 AS (SELECT 2 FROM cte1) SELECT 3)" },
    };
    EXPECT_STATEMENTS(readings);
}

static void refuses_all_but_one_select(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "»", "Expected SELECT, but the text ends" },
        { ON_ALL, "-- nothing\n»", "Expected SELECT, but the text ends" },
        { ON_ALL, "SELECT 1;\n»COMMIT; DELETE FROM t", "Send one SELECT at a time" },
        { ON_ALL, "SELECT 1; -- done", "SELECT 1" },
        { ON_ALL, "SELECT 1 »SELECT 2", "one statement at a time" },
        { ON_SQLITE | ON_SQLSERVER, "SELECT 1 »COMMIT", "cannot change anything" },
        { ON_STANDARD | ON_MYSQLS, "SELECT 1 COMMIT", "SELECT 1" },
        { ON_SQLSERVER, "SELECT a FROM t »WAITFOR DELAY '1:00'",
          "Expected the end of the statement" },
        { ON_ALL, "»DELETE FROM t", "cannot change anything" },
        { ON_ALL, "»PRAGMA query_only = 0", "cannot change anything" },
        { ON_ALL, "»SHOW TABLES", "Only a SELECT from the described tables" },
        { ON_ALL, "WITH x AS (»DELETE FROM t RETURNING 1) SELECT 1", "cannot change anything" },
        { ON_ALL, "WITH x AS (SELECT 1) »UPDATE t SET a = 1", "cannot change anything" },
        { ON_ALL, "SELECT a »INTO copy FROM t", "INTO is not allowed" },
        { ON_ALL, "SELECT a FROM t »INTO OUTFILE 'x'", "INTO is not allowed" },
        { ON_ALL, "SELECT a FROM t »FOR UPDATE", "FOR UPDATE, FOR XML" },
        { ON_MYSQLS, "SELECT a FROM t »LOCK IN SHARE MODE", "are not allowed" },
        { ON_MYSQLS, "SELECT a FROM t »PROCEDURE ANALYSE()", "Expected the end of the statement" },
        { ON_ALL, "SELECT (1 + »(2", "not closed" },
    };
    EXPECT_STATEMENTS(readings);
}

static void refuses_hints_and_clauses_that_the_tree_lacks(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_SQLSERVER, "SELECT a FROM t »WITH (UPDLOCK)", "Remove it" },
        { ON_SQLSERVER, "SELECT a FROM t »OPTION (MAXDOP 1)", "only option allowed" },
        { ON_MYSQLS, "SELECT a FROM t »FORCE INDEX (i)", "Hints are not allowed" },
        { ON_MYSQLS, "SELECT »SQL_CALC_FOUND_ROWS a FROM t", "Hints are not allowed" },
        { ON_SQLITE, "SELECT a FROM t »INDEXED BY i", "Hints are not allowed" },
        { ON_ALL, "SELECT a FROM t »TABLESAMPLE SYSTEM (1)", "Limit the rows instead" },
        { ON_ALL, "SELECT a FROM t »PIVOT (SUM(a) FOR b IN (x)) p", "Use CASE" },
        { ON_ALL, "SELECT a FROM t »QUALIFY RANK() OVER () = 1", "in an outer query" },
    };
    EXPECT_STATEMENTS(readings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(reads_select_lists),
        BASE_TEST(reads_every_kind_of_join),
        BASE_TEST(groups_joins_as_the_engine_does),
        BASE_TEST(reads_other_sources),
        BASE_TEST(reads_groups_and_named_windows),
        BASE_TEST(reads_limits),
        BASE_TEST(groups_set_operations_as_the_engine_does),
        BASE_TEST(reads_ctes),
        BASE_TEST(refuses_all_but_one_select),
        BASE_TEST(refuses_hints_and_clauses_that_the_tree_lacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
