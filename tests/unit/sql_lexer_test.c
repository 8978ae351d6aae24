/* Comments, quotes and numbers, where the same text means different things to different engines. */
#include "sql_fixture.h"

static void ends_a_comment_where_the_engine_does(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_STANDARD | ON_SQLSERVER, "SELECT 1 /* /* */ + 2 -- */", "SELECT 1" },
        { ON_SQLITE | ON_MYSQLS, "SELECT 1 /* /* */ + 2 -- */", "SELECT (1 + 2)" },
        { ON_STANDARD | ON_SQLSERVER, "SELECT 1 »/* /* */", "not closed" },
        { ON_ALL, "SELECT 1 »/*/", "not closed" },
        { ON_ALL & ~ON_MYSQLS, "SELECT 1 /*! + 2 */ /*M! + 3 */ /*+ x */", "SELECT 1" },
        { ON_MYSQLS, "SELECT 1 »/*! + 2 */", "holds code or a hint" },
        { ON_MYSQLS, "SELECT 1 »/*M! + 2 */", "holds code or a hint" },
        { ON_MYSQLS, "SELECT »/*+ MAX_EXECUTION_TIME(0) */ 1", "holds code or a hint" },
        { ON_ALL & ~ON_MYSQLS, "SELECT 5--1", "SELECT 5" },
        { ON_MYSQLS, "SELECT 5--1", "SELECT (5 - (-1))" },
        { ON_ALL, "SELECT 5 -- it's \"one\"\n+ 1 --", "SELECT (5 + 1)" },
        { ON_ALL, "SELECT 5 -- c\r\n+ 1", "SELECT (5 + 1)" },
        { ON_POSTGRESQL, "SELECT 5 # 1", "SELECT (5 # 1)" },
        { ON_MYSQLS, "SELECT 5 # 1", "SELECT 5" },
        { ON_SQLITE | ON_SQLSERVER | ON_GENERIC, "SELECT 5 »# 1", "found #" },
        { ON_POSTGRESQL, "SELECT 1 -- c\r+ 2", "SELECT (1 + 2)" },
        { ON_SQLITE | ON_MYSQLS, "SELECT 1 -- c\r+ 2", "SELECT 1" },
        { ON_SQLSERVER | ON_GENERIC, "SELECT 1 -- c»\r+ 2", "Remove the comment" },
        { ON_ALL, "SELECT/**/a/**/FROM/**/t WHERE a NOT/**/IN(1)",
          "SELECT a FROM t WHERE (a NOT IN (1))" },
        { ON_POSTGRESQL, "SELECT 1 +/* c */2 *-- c\n3", "SELECT (1 + (2 * 3))" },
    };
    EXPECT_STATEMENTS(readings);
}

static void reads_strings(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "SELECT 'it''s', '', '-- /* ; ? {fn x} 数量'", NULL },
        { ON_ALL, "SELECT »'open", "not closed" },
        { ON_SQLITE | ON_SQLSERVER, "SELECT 'a\\', 2 -- '", "SELECT 'a\\', 2" },
        { ON_POSTGRESQL, "SELECT 'a\\', 2 -- '", "SELECT E'a\\\\', 2" },
        { ON_MYSQLS, "SELECT 'a\\', 2 -- '", "SELECT 'a'', 2 -- '" },
        { ON_GENERIC, "SELECT »'a\\', 2 -- '", "backslash is not allowed" },
        { ON_SQLSERVER, "SELECT »'a\\\nb'", "would join the lines" },
        { ON_MYSQLS, "SELECT 'a\\nb\\tc\\q'", "SELECT 'a\nb\tcq'" },
        { ON_MYSQLS, "SELECT '\\\\', '\\%'", "SELECT _utf8mb4 X'5C', _utf8mb4 X'5C25'" },
        { ON_MYSQLS, "SELECT »'a\\0'", "no NUL" },
        { ON_MYSQLS, "SELECT _utf8mb4 »X'FF'", "valid UTF-8" },
        { ON_POSTGRESQL, "SELECT E'a\\'\\n\\x41\\101\\u00e4\\U0001F600'", "SELECT 'a''\nAAä😀'" },
        { ON_POSTGRESQL, "SELECT E'»\\u12'", "Unicode escape is not valid" },
        { ON_POSTGRESQL, "SELECT »E'\\xff'", "valid UTF-8" },
        { ON_POSTGRESQL, "SELECT »E'\\000'", "no NUL" },
        { ON_SQLITE | ON_MYSQLS | ON_SQLSERVER, "SELECT E'x' FROM (SELECT 1 AS e) s",
          "SELECT #0 FROM (SELECT 1)" },
        { ON_POSTGRESQL, "SELECT $$it's$$, $q1$ $$ $q1$", "SELECT 'it''s', ' $$ '" },
        { ON_POSTGRESQL, "SELECT »$q$a$$", "not closed" },
        { ON_ALL & ~ON_POSTGRESQL, "SELECT »$$a$$", "Parameters and variables" },
        { ON_MYSQLS | ON_SQLSERVER | ON_GENERIC, "SELECT N'ä'", "SELECT 'ä'" },
        { ON_STANDARD, "SELECT »U&'\\0041'", "prefix is not allowed" },
        { ON_STANDARD | ON_MYSQLS, "SELECT »B'01'", "Bit strings" },
    };
    EXPECT_STATEMENTS(readings);
}

static void joins_neighbouring_strings_where_the_engine_does(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_STANDARD | ON_MYSQLS, "SELECT 'x'\n'y'", "SELECT 'xy'" },
        { ON_SQLITE | ON_SQLSERVER, "SELECT 'x'\n'y'", "SELECT 'x'" },
        { ON_MYSQLS, "SELECT 'x' \"y\" 'z'", "SELECT 'xyz'" },
        { ON_STANDARD, "SELECT 'x' »'y'", "Join them with ||" },
        { ON_STANDARD, "SELECT 'x' /*\n*/ »'y'", "Join them with ||" },
        { ON_POSTGRESQL, "SELECT $$x$$\n»'y'", "Join them with ||" },
        { ON_POSTGRESQL, "SELECT E'x'\n»'\\', 2 -- '", "Join them with ||" },
    };
    EXPECT_STATEMENTS(readings);
}

static void reads_names(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL & ~ON_MYSQLS, "SELECT \"a\" FROM \"t\"", "SELECT a FROM t" },
        { ON_MYSQLS, "SELECT \"a\" FROM t", "SELECT 'a' FROM t" },
        { ON_ALL & ~ON_MYSQLS, "SELECT »\"x\" FROM t", "no column \"x\"" },
        { ON_ALL & ~ON_MYSQLS, "SELECT »\"x\"\"y\" FROM t", "no column \"x\"y\"" },
        { ON_ALL & ~ON_MYSQLS, "SELECT »\"\" FROM t", "cannot be empty" },
        { ON_SQLITE | ON_MYSQLS, "SELECT `a` FROM `t`", "SELECT a FROM t" },
        { ON_STANDARD | ON_SQLSERVER, "SELECT »`a` FROM t", "Use double quotes" },
        { ON_SQLITE | ON_SQLSERVER, "SELECT [a] FROM [t]", "SELECT a FROM t" },
        { ON_SQLSERVER, "SELECT »[x]]y] FROM t", "no column \"x]y\"" },
        { ON_SQLITE | ON_SQLSERVER, "SELECT a [b] FROM t", "SELECT a FROM t" },
        { ON_POSTGRESQL, "SELECT a [b + 1] FROM t", "SELECT (a)[(b + 1)] FROM t" },
        { ON_MYSQLS | ON_GENERIC, "SELECT a »[b] FROM t", "found [" },
        { ON_ALL, "sElEcT A fRoM T", "SELECT a FROM t" },
        { ON_POSTGRESQL, "SELECT »\"A\" FROM t", "no column \"A\"" },
        { ON_SQLITE, "SELECT \"A\" FROM \"T\"", "SELECT a FROM t" },
        { ON_ALL, "SELECT größe FROM (SELECT 1 AS größe) 数量", "SELECT #0 FROM (SELECT 1)" },
        { ON_ALL, "SELECT s.from FROM (SELECT 1 AS \"from\") s", "SELECT #0 FROM (SELECT 1)" },
        { ON_ALL, "SELECT a day, b year, c count FROM t", "SELECT a, b, c FROM t" },
        { ON_ALL, "SELECT a, »FROM t", "If that is a name, quote it" },
        { ON_ALL, "SELECT »w.x.y.z FROM t", "too many parts" },
    };
    EXPECT_STATEMENTS(readings);
}

static void reads_numbers_and_bytes(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "SELECT 1, 1.5, .5, 1., 1e3, 1.5E-3, 12345678901234567890.12", NULL },
        { ON_ALL, "SELECT 007, 00.5, 0, 100", "SELECT 7, 0.5, 0, 100" },
        { ON_ALL, "SELECT -1, +1, - -1, -(+(1))", "SELECT (-1), 1, 1, (-1)" },
        { ON_ALL, "SELECT a, b FROM t ORDER BY 02, +1", "SELECT a, b FROM t ORDER BY 2, 1" },
        { ON_ALL, "SELECT a FROM t ORDER BY »02", "no column number 2" },
        { ON_ALL, "SELECT »1a", "runs into a word" },
        { ON_ALL, "SELECT »1e", "runs into a word" },
        { ON_ALL, "SELECT »1_000", "runs into a word" },
        { ON_SQLITE, "SELECT 0x41", "SELECT 65" },
        { ON_SQLITE, "SELECT »0xFFFFFFFFFFFFFFFFF", "in decimal" },
        { ON_SQLSERVER, "SELECT 0x41, 0xA", "SELECT 0x41, 0x0A" },
        { ON_STANDARD | ON_MYSQLS, "SELECT »0x41", "in decimal" },
        { ON_ALL & ~ON_SQLSERVER, "SELECT x'00ff'", "SELECT X'00ff'" },
        { ON_ALL & ~ON_SQLSERVER, "SELECT »X'4'", "even number" },
    };
    EXPECT_STATEMENTS(readings);
}

static void refuses_what_a_driver_or_session_would_fill_in(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "SELECT a FROM t WHERE a = »?", "Write the value itself" },
        { ON_ALL, "SELECT »$1", "Write the value itself" },
        { ON_ALL, "SELECT »:name", "Write the value itself" },
        { ON_ALL & ~ON_POSTGRESQL, "SELECT »@a", "Parameters and variables" },
        { ON_ALL & ~ON_POSTGRESQL, "SELECT »@@version", "Parameters and variables" },
        { ON_POSTGRESQL, "SELECT »@a FROM t", "Use abs()" },
        { ON_POSTGRESQL, "SELECT a »? 'k' FROM t", "jsonb_exists" },
        { ON_ALL, "SELECT »{fn user()}", "ODBC escapes" },
        { ON_STANDARD | ON_SQLSERVER, "SELECT »user", "fact of the session" },
        { ON_SQLITE | ON_MYSQLS, "SELECT »user FROM t", "no column \"user\"" },
        { ON_ALL & ~ON_SQLITE, "SELECT »current_user", "fact of the session" },
        { ON_POSTGRESQL, "SELECT »current_schema", "fact of the session" },
        { ON_ALL, "SELECT t.»row_to_json FROM t", "row_to_json" },
        { ON_ALL, "SELECT »rowid FROM t", "no column \"rowid\"" },
    };
    EXPECT_STATEMENTS(readings);
}

static void names_a_character_that_is_hard_to_see(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "SELECT»\u00A01", "Write a plain space" },
        { ON_ALL, "»\uFEFFSELECT 1", "invisible" },
        { ON_ALL, "SELECT »‘x’", "curly quote" },
        { ON_ALL, "SELECT '‘x’\u00A0'", NULL },
        { ON_ALL, "SELECT 1 »\\", "only inside quotes" },
        { ON_ALL, "SELECT 'größe',\r\n  '数量', »)", "closes nothing" },
    };
    EXPECT_STATEMENTS(readings);
}

static void refuses_text_that_is_not_utf8(void **state)
{
    (void)state;
    const struct sql_view view = empty_view(DIALECT_MARIADB);
    struct error err;
    assert_null(print_stably(&view, "SELECT '\xBF\\' -- '", &err));
    assert_string_equal(err.message, "Line 1, column 9: The SQL is not valid UTF-8.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(ends_a_comment_where_the_engine_does),
        BASE_TEST(reads_strings),
        BASE_TEST(joins_neighbouring_strings_where_the_engine_does),
        BASE_TEST(reads_names),
        BASE_TEST(reads_numbers_and_bytes),
        BASE_TEST(refuses_what_a_driver_or_session_would_fill_in),
        BASE_TEST(names_a_character_that_is_hard_to_see),
        BASE_TEST(refuses_text_that_is_not_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
