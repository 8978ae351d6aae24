/* Predicates and orders give the same rows on every engine. */
#include "db_fixture.h"

#include <string.h>

#define UUID "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"

static const struct db_table *t;

/* A table whose column `v` holds the literals, in rows numbered from 1. */
static void fill(const char *declared, const char *literals)
{
    struct strings list;
    assert_ok(text_split(fx.arena, literals, ';', &list));
    run("DROP TABLE IF EXISTS t");
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, v %s)", declared);
    for (size_t i = 0; i < list.count; i++)
        run("INSERT INTO t VALUES (%zu, %s)", i + 1, list.items[i]);
    t = table("t");
}

#define assert_finds(comparison, text, ids)                                                        \
    assert_string_equal(ids_where(t, "v", comparison, text), ids)

static struct db_sql *where(void)
{
    struct db_sql *sql = select_column(t, "id", DB_WHOLE);
    db_sql_add(sql, " WHERE ");
    return sql;
}

static const char *among(const char *first, const char *second)
{
    const struct db_column *v = column(t, "v");
    const struct db_value values[] = { *parsed(v, first), *parsed(v, second) };
    struct db_sql *sql = where();
    db_sql_in(sql, "t0", v, values, COUNT_OF(values));
    return in_id_order(sql, t);
}

static const char *containing(const char *text)
{
    struct db_sql *sql = where();
    db_sql_contains(sql, "t0", column(t, "v"), text);
    return in_id_order(sql, t);
}

static const char *identical(const char *text)
{
    const struct db_column *v = column(t, "v");
    struct db_sql *sql = statement("SELECT ");
    db_sql_select(sql, "t0", column(t, "id"), DB_WHOLE);
    if (!db_dialect_compares_bytes(catalog()->dialect)) {
        db_sql_add(sql, ", t0.v");
        db_sql_expect(sql, parsed(v, text));
    }
    db_sql_add(sql, " FROM t t0 WHERE ");
    db_sql_identical(sql, "t0", v, parsed(v, text));
    return in_id_order(sql, t);
}

static const char *ordered(bool descending)
{
    struct db_sql *sql = select_column(t, "id", DB_WHOLE);
    db_sql_add(sql, " ORDER BY ");
    db_sql_order(sql, "t0", column(t, "v"), descending);
    return spelled(rows_of(sql));
}

static void compares_integers(void **state)
{
    (void)state;
    fill("SMALLINT", "10; NULL; -3; 9");
    assert_finds(DB_EQ, "9", "4");
    assert_finds(DB_NEQ, "9", "1 3");
    assert_finds(DB_GT, "9", "1");
    assert_finds(DB_GTE, "9", "1 4");
    assert_finds(DB_LT, "9", "3");
    assert_finds(DB_LTE, "9", "3 4");
    assert_finds(DB_LT, "3000000000", "1 3 4");
    assert_finds(DB_GT, "-99999999999999999999", "1 3 4");
    assert_finds(DB_EQ, "4294967305", "");
    assert_string_equal(among("-3", "99999999999999999999"), "3");
    assert_string_equal(ordered(false), "3 4 1 2");
    assert_string_equal(ordered(true), "1 4 3 2");
    struct db_sql *sql = where();
    db_sql_compare(sql, "t0", column(t, "v"), DB_GT, &(struct db_value){ DB_DECIMAL, "9.5", 3 });
    assert_string_equal(in_id_order(sql, t), "1");
    fill("BIGINT", "9007199254740992; 9007199254740993; -9223372036854775808");
    assert_finds(DB_EQ, "9007199254740993", "2");
    assert_string_equal(identical("9007199254740992"), "1");
    assert_string_equal(identical("-9223372036854775809"), "");
}

static void compares_fractions(void **state)
{
    (void)state;
    fill("DECIMAL(10,2)", "1.00; 1.01; 60");
    assert_finds(DB_EQ, "1.005", "");
    assert_finds(DB_GT, "1.005", "2 3");
    assert_finds(DB_EQ, "1.010", "2");
    assert_finds(DB_LT, "1e20", "1 2 3");
    assert_finds(DB_LT, "Infinity", "1 2 3");
    assert_finds(DB_LTE, "-Infinity", "");
    assert_string_equal(among("NaN", "60"), "3");
    fill(by_engine("REAL", "REAL", "FLOAT"), "0.1; 0.2");
    assert_finds(DB_EQ, "0.1", "1");
    assert_finds(DB_GT, "0.1", "2");
    fill("DOUBLE PRECISION", "0.3; 0.30000000000000004");
    assert_finds(DB_EQ, "0.30000000000000004", "2");
    if (fx.engine == SQLITE)
        return;
    fill("DECIMAL(19,2)", "12345678901234567.89; 12345678901234567.88");
    assert_finds(DB_EQ, "12345678901234567.89", "1");
    assert_string_equal(among("12345678901234567.88", "1"), "2");
}

static void compares_times_and_booleans(void **state)
{
    (void)state;
    fill(by_engine("DATETIME", "TIMESTAMP", "DATETIME(6)"),
         "'2025-03-30 00:00:00'; '2025-03-30 02:30:00.123456'; '2025-03-31 00:00:00'");
    assert_finds(DB_EQ, "2025-03-30", "1");
    assert_finds(DB_EQ, "2025-03-30T02:30:00.123456", "2");
    assert_finds(DB_GT, "2025-03-30T02:30", "2 3");
    assert_finds(DB_LTE, "9999-12-31T23:59:59", "1 2 3");
    fill("DATE", "'2024-12-31'; '2025-01-01'");
    assert_finds(DB_EQ, "2025-01-01", "2");
    assert_finds(DB_LT, "2025-01-01", "1");
    fill("TIME", "'09:00:00'; '14:30:00'");
    assert_finds(DB_GTE, "14:30", "2");
    fill(by_engine("BOOLEAN", "BOOLEAN", "BIT(1)"), "TRUE; FALSE; NULL");
    assert_finds(DB_EQ, "true", "1");
    assert_finds(DB_NEQ, "true", "2");
    if (fx.generic && fx.engine != POSTGRESQL)
        return;
    fill(by_engine("TIMESTAMPTZ", "TIMESTAMPTZ", "TIMESTAMP NULL"), "'2024-12-31 23:30:00'");
    assert_finds(DB_EQ, "2025-01-01T00:30+01:00", "1");
    assert_finds(DB_GT, "2024-12-31T23:00-01:00", "");
}

static void compares_sqlite_spellings_by_meaning(void **state)
{
    (void)state;
    fill("DATETIME", "'2025-03-30T10:00:00'; '2025-03-30 10:00:00.000'; '2025-03-31T00:00+14:00';"
                     "'2025-03-30 11:00'; '2025-03-29T23:00-11:00'; 'soon'");
    assert_finds(DB_EQ, "2025-03-30T10:00", "1 2 3 5");
    assert_finds(DB_GT, "2025-03-30T10:00", "4");
    assert_string_equal(among("2025-03-30T11:00", "2020-01-01"), "4");
    assert_true(text_starts_with(ordered(true), "4 "));
    fill("DATETIME", "1743301800; '2025-03-30 02:30'; 1743301800000; 1743301800001; 20250330");
    assert_finds(DB_EQ, "2025-03-30T02:30", "1 2 3");
    assert_finds(DB_GT, "2025-03-30T02:30", "4");
    assert_finds(DB_LT, "2025-03-31", "1 2 3 4");
    fill("UUID", "'" UUID "'; upper('" UUID "'); replace('" UUID "', '-', '');"
                 "x'a0eebc999c0b4ef8bb6d6bb9bd380a11'; 'b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'");
    assert_string_equal(identical(UUID), "1 2 3 4");
    assert_finds(DB_NEQ, UUID, "5");
    assert_finds(DB_GT, UUID, "5");
    fill("BOOLEAN", "1; 'true'; 't'; 0");
    assert_finds(DB_EQ, "true", "1 2 3");
    fill("", "7; '7'; 10; 'x'; '07'");
    assert_finds(DB_EQ, "7", "1 2");
    assert_finds(DB_GT, "8", "3 4");
    assert_string_equal(identical("7"), "1 2");
    assert_string_equal(identical("07"), "5");
    fill("STRING", "7");
    assert_string_equal(identical("07"), "");
}

static void compares_other_types(void **state)
{
    (void)state;
    if (fx.engine == POSTGRESQL)
        run("CREATE TYPE mood AS ENUM ('sad', 'glad')");
    fill(by_engine("JSON", "mood", "ENUM('sad','glad')"), "'glad'; 'sad'");
    assert_finds(DB_EQ, "sad", "2");
    assert_finds(DB_EQ, "cross", "");
    assert_string_equal(among("cross", "glad"), "1");
    assert_string_equal(containing("LA"), "1");
    fill("JSON", "'[2]'; '[1]'");
    assert_finds(DB_EQ, "[1]", "2");
    assert_string_equal(ordered(false), "2 1");
    if (fx.engine != POSTGRESQL)
        return;
    fill("INTERVAL", "'10 days'; '2 days'");
    assert_finds(DB_GT, "3 days", "1");
    assert_string_equal(ordered(false), "2 1");
}

static void check_fence(const char *declared)
{
    fill(declared, "'acme'; 'ACME'; 'acmé'; 'acme '; 'acm?'; NULL");
    assert_string_equal(identical("acme"), "1");
    assert_string_equal(identical("ACME"), "2");
    assert_string_equal(identical("acmé"), "3");
    assert_string_equal(identical("acme "), "4");
    assert_string_equal(identical("Acme"), "");
    if (!fx.generic)
        assert_string_equal(identical("acm😀"), "");
}

static void keeps_tenants_apart(void **state)
{
    (void)state;
    check_fence("VARCHAR(9)");
    if (fx.engine == SQLITE) {
        check_fence("TEXT COLLATE NOCASE");
        check_fence("TEXT COLLATE RTRIM");
    } else if (fx.engine == POSTGRESQL) {
        run("CREATE EXTENSION citext");
        run("CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1',"
            " deterministic = false)");
        check_fence("citext");
        check_fence("TEXT COLLATE loose");
    } else {
        check_fence("VARCHAR(9) COLLATE utf8mb4_general_ci");
        check_fence("VARCHAR(9) COLLATE utf8mb4_bin");
        check_fence("VARCHAR(9) COLLATE latin1_german2_ci");
        check_fence("VARCHAR(9) CHARSET utf8mb3");
        check_fence("VARCHAR(9) CHARSET utf16");
    }
    fill("CHAR(8)", "'acme'; 'ACME'");
    if (fx.engine == SQLITE)
        run("INSERT INTO t VALUES (3, 'acme  ')");
    assert_string_equal(identical("acme"), "1");
    assert_string_equal(identical("acme "), "");
}

static void assert_uses_index(const char *declared, const char *value, const char *text)
{
    fill(declared, value);
    run("INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n"
        " WHERE i < 900) SELECT i, NULL FROM n");
    run("CREATE INDEX by_v ON t (v)");
    if (fx.engine == POSTGRESQL)
        run("ANALYZE t");
    reopen(); /* SQLite explains from the schema that it last saw */
    struct db_sql *sql = statement(fx.engine == SQLITE ? "EXPLAIN QUERY PLAN " : "EXPLAIN ");
    db_sql_add(sql, "SELECT t0.id FROM t t0 WHERE ");
    db_sql_identical(sql, "t0", column(t, "v"), parsed(column(t, "v"), text));
    assert_holds(spelled(rows_of(sql)), by_engine("INDEX by_v (v", "by_v", "ref|by_v|by_v"));
}

static void fences_on_an_index(void **state)
{
    (void)state;
    assert_uses_index(by_engine("TEXT COLLATE NOCASE", "CHAR(9)", "VARCHAR(9) CHARSET latin1"),
                      "'acmé'", "acmé");
    assert_uses_index("VARCHAR(9)", "'acme'", "acme");
    assert_uses_index("INTEGER", "7", "7");
    assert_uses_index(by_engine("UUID", "UUID", "CHAR(36)"), "'" UUID "'", UUID);
    assert_uses_index("DATE", "'2025-03-30'", "2025-03-30");
}

static void check_search(const char *declared)
{
    fill(declared, "'Łódź'; 'LEEDS'; '50% a_b!'; 'c\\.[d]'; NULL; 'ΟΔΟΣ'; 'οδος'; 'Lodz'");
    assert_string_equal(containing("eed"), "2");
    assert_string_equal(containing("%"), "3");
    assert_string_equal(containing("_B!"), "3");
    assert_string_equal(containing(".[D"), "4");
    assert_string_equal(containing("."), "4");
    assert_string_equal(containing(""), "1 2 3 4 6 7 8");
    if (fx.generic)
        return;
    assert_string_equal(containing("łódź"), "1");
    assert_string_equal(containing("ÓDŹ"), "1");
    assert_string_equal(containing("δοσ"), "6 7");
    assert_string_equal(containing("😀"), "");
}

static void searches_in_any_case(void **state)
{
    (void)state;
    check_search("VARCHAR(20)");
    check_search(
        by_engine("TEXT COLLATE NOCASE", "TEXT COLLATE \"C\"", "TEXT COLLATE utf8mb4_bin"));
    if (fx.engine != POSTGRESQL || fx.generic)
        return;
    run("CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = "
        "false)");
    check_search("TEXT COLLATE loose");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(compares_integers),           ON_ALL(compares_fractions),
        ON_ALL(compares_times_and_booleans), ON_SQLITE(compares_sqlite_spellings_by_meaning),
        ON_ALL(compares_other_types),        ON_ALL(keeps_tenants_apart),
        ON_ENGINES(fences_on_an_index),      ON_ALL(searches_in_any_case),
    };
    return run_engine_tests(tests);
}
