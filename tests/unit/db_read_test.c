/* Values arrive exactly, and results end where they should. */
#include "db_fixture.h"

#include <string.h>

#define UUID "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"

/* Stores each of a list of literals in a column of that type, and checks how they read back. */
#define assert_reads(declared, literals, type, expected)                                           \
    assert_string_equal(read_back(declared, literals, type), expected)

static const char *read_back(const char *declared, const char *literals, enum db_type type)
{
    struct strings list;
    assert_ok(text_split(fx.arena, literals, ';', &list));
    run("DROP TABLE IF EXISTS t");
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, v %s)", declared);
    for (size_t i = 0; i < list.count; i++)
        run("INSERT INTO t VALUES (%zu, %s)", i, list.items[i]);
    assert_string_equal(db_type_name(column(table("t"), "v")->type), db_type_name(type));
    return in_id_order(select_column(table("t"), "v", DB_WHOLE), table("t"));
}

static void reads_numbers(void **state)
{
    (void)state;
    assert_reads("BIGINT", "9007199254740993; -9223372036854775808; NULL", DB_INTEGER,
                 "9007199254740993 -9223372036854775808 NULL");
    assert_reads("DECIMAL(10,2)", "60; -12.5; 0.01", DB_DECIMAL, "60.00 -12.50 0.01");
    assert_reads("DOUBLE PRECISION", "0.1; 1e300; 25", DB_FLOAT, "0.1 1e+300 25");
    if (fx.engine != SQLITE)
        assert_reads("DECIMAL(19,2)", "12345678901234567.89", DB_DECIMAL, "12345678901234567.89");
    if (fx.engine != SQLITE || !fx.generic)
        assert_reads("DOUBLE PRECISION", "0.30000000000000004; 1.7976931348623157e308", DB_FLOAT,
                     "0.30000000000000004 1.7976931348623157e+308");
}

static void reads_times(void **state)
{
    (void)state;
    assert_reads(by_engine("DATETIME", "TIMESTAMP", "DATETIME(6)"),
                 "'2025-03-30 02:30:00.123456'; '2025-03-30 02:30:00'", DB_TIMESTAMP,
                 "2025-03-30T02:30:00.123456 2025-03-30T02:30:00");
    assert_reads("DATE", "'2024-02-29'", DB_DATE, "2024-02-29");
    assert_reads("TIME", "'02:30:00'", DB_TIME, "02:30:00");
    if (fx.engine == POSTGRESQL)
        assert_reads("TIMESTAMPTZ", "'2025-03-30 02:30:00.5+01'", DB_TIMESTAMP_TZ,
                     "2025-03-30T01:30:00.5+00:00");
}

static void reads_text_and_the_rest(void **state)
{
    (void)state;
    assert_reads("VARCHAR(20)", "'Łódź 😀'; ''; NULL; 'a ? {fn x} '", DB_TEXT,
                 "Łódź 😀  NULL a ? {fn x} ");
    if (fx.engine != SQLITE)
        assert_reads("CHAR(6)", "'ab'", DB_TEXT, "ab");
    if (!on_mysql())
        assert_reads("UUID", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", DB_UUID, UUID);
    assert_reads(by_engine("BOOLEAN", "BOOLEAN", "BIT(1)"), "TRUE; FALSE; NULL", DB_BOOLEAN,
                 "true false NULL");
}

static void reads_what_only_sqlite_allows(void **state)
{
    (void)state;
    assert_reads("INTEGER", "'many'; 1.5", DB_INTEGER, "many 1.5");
    assert_reads("REAL", "9e999; -9e999", DB_FLOAT, "Infinity -Infinity");
    assert_reads("DECIMAL(30,1)", "1e20; 0.125", DB_DECIMAL, "100000000000000000000.0 0.125");
    assert_reads("NVARCHAR(40)", "CAST(x'41ff42' AS TEXT); 'a' || char(0) || 'b'; x'43'", DB_TEXT,
                 "A\uFFFDB a\uFFFDb C");
    assert_reads("BOOLEAN", "'t'; 'FALSE'; 2", DB_BOOLEAN, "true false 2");
    assert_reads("DATETIME", "'2025-03-30T02:30Z'; '2025-03-30'; 1743301800", DB_TIMESTAMP,
                 "2025-03-30T02:30:00+00:00 2025-03-30T00:00:00 2025-03-30T02:30:00+00:00");
    assert_reads("DATETIME", "1743301800250; 20250330; 20250330023000", DB_TIMESTAMP,
                 "2025-03-30T02:30:00.25+00:00 20250330 20250330023000");
    assert_reads("DATE", "'2025-03-30 00:00:00'; '2025-03-30 10:00'", DB_DATE,
                 "2025-03-30 2025-03-30T10:00:00");
    assert_reads("UUID", "x'a0eebc999c0b4ef8bb6d6bb9bd380a11'; 'a0eebc999c0b4ef8bb6d6bb9bd380a11'",
                 DB_UUID, UUID " " UUID);
    assert_reads("BLOB", "'X''41'''; x''", DB_BINARY, "<5 bytes> <0 bytes>");
    assert_reads("", "7; 2.5; '7'; x'0001'; ''", DB_TEXT, "7 2.5 7 <2 sized> ");
    struct db_rows rows = rows_of(select_column(table("t"), "v", 10));
    assert_int_equal(rows.values[0].type, DB_INTEGER);
    assert_int_equal(rows.values[1].type, DB_FLOAT);
    assert_int_equal(rows.values[2].type, DB_TEXT);
}

static void reads_postgresql_types(void **state)
{
    (void)state;
    run("CREATE TYPE mood AS ENUM ('sad', 'glad')");
    run("CREATE DOMAIN price AS NUMERIC(8,2)");
    run("CREATE DOMAIN fee AS price");
    assert_reads("mood", "'glad'", DB_OTHER, "glad");
    assert_reads("fee", "3", DB_DECIMAL, "3.00");
    assert_int_equal(column(table("t"), "v")->precision, 8);
    assert_reads("TIMESTAMPTZ", "'infinity'; '0044-03-15 BC'", DB_TIMESTAMP_TZ,
                 "infinity 0044-03-15 00:00:00+00 BC");
    assert_reads("FLOAT8", "'NaN'; '-Infinity'; 0.1::float8 + 0.2", DB_FLOAT,
                 "NaN -Infinity 0.30000000000000004");
    assert_reads("REAL", "0.1; 16777216", DB_FLOAT, "0.1 16777216");
    assert_reads("INTEGER[]", "ARRAY[1,2]", DB_OTHER, "{1,2}");
    assert_reads("JSON", "'[1, 2]'", DB_OTHER, "[1, 2]");
}

static void reads_mariadb_types(void **state)
{
    (void)state;
    assert_reads("TINYINT(1)", "1; 7", DB_INTEGER, "1 7");
    assert_reads("BIGINT UNSIGNED", "18446744073709551615", DB_INTEGER, "18446744073709551615");
    assert_reads("INT(5) ZEROFILL", "42", DB_INTEGER, "42");
    assert_reads("BIT(12)", "2049", DB_INTEGER, "2049");
    assert_reads("FLOAT", "0.1; 16777216", DB_FLOAT, "0.1 16777216");
    assert_reads("YEAR", "2024", DB_INTEGER, "2024");
    assert_reads("DATE", "'0000-00-00'", DB_DATE, "0000-00-00");
    assert_reads("TIME", "'-100:00:00'", DB_TIME, "-100:00:00");
    assert_reads("TIMESTAMP NULL", "FROM_UNIXTIME(86400)", DB_TIMESTAMP_TZ,
                 "1970-01-02T00:00:00+00:00");
    assert_reads("ENUM('sad','glad')", "'glad'", DB_OTHER, "glad");
    assert_reads("VARCHAR(9) CHARSET latin2", "'Łódź'", DB_TEXT, "Łódź");
}

static void store(const struct db_table *into, struct db_value text, struct db_value bytes)
{
    const struct db_assignment row[] = { { column(into, "body"), text },
                                         { column(into, "image"), bytes } };
    struct db_transaction *transaction;
    struct db_value key;
    const struct db_catalog *own;
    assert_ok(db_read_catalog(fx.admin, &fx.job, fx.arena, &own, &fx.err));
    assert_ok(db_begin(fx.admin, &transaction, &fx.err));
    assert_ok(db_insert(transaction, own->tables, row, COUNT_OF(row), fx.arena, &key, &fx.err));
    assert_ok(db_commit(transaction, &fx.err));
}

static void reads_long_values(void **state)
{
    (void)state;
    run("CREATE TABLE t (id %s, body %s, image %s)", key_type(),
        by_engine("TEXT", "TEXT", "LONGTEXT"), by_engine("BLOB", "BYTEA", "LONGBLOB"));
    const struct db_table *t = table("t");
    static const size_t sizes[] = { 0, 2047, 2048, 2049, 1200000 };
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        size_t size = sizes[s];
        char *text = arena_alloc(fx.arena, size + 1);
        char *bytes = arena_alloc(fx.arena, size + 1);
        for (size_t i = 0; i < size; i++) {
            text[i] = (char)(i < size / 10 * 10 ? "😀é\n\\'x"[i % 10] : 'z');
            bytes[i] = (char)(i * 255);
        }
        run("DELETE FROM t");
        store(t, (struct db_value){ DB_TEXT, text, size },
              (struct db_value){ DB_BINARY, bytes, size });
        const struct db_value *body = rows_of(select_column(t, "body", DB_WHOLE)).values;
        const struct db_value *image = rows_of(select_column(t, "image", size)).values;
        assert_true(body->type == DB_TEXT && image->type == DB_BINARY);
        assert_int_equal(body->size, size);
        assert_int_equal(image->size, size);
        assert_true(memcmp(body->data, text, size + 1) == 0);
        assert_true(memcmp(image->data, bytes, size) == 0);
    }
    assert_string_equal(spelled(rows_of(select_column(t, "body", 1))), "😀é");
    assert_int_equal(rows_of(select_column(t, "body", 5999)).values->size, 10000);
    assert_string_equal(spelled(rows_of(select_column(t, "image", 0))), "<1200000 sized>");
    assert_string_equal(spelled(rows_of(select_column(t, "image", 50000))), "<1200000 sized>");
    assert_string_equal(spelled(rows_of(select_column(t, "image", DB_WHOLE))), "<1200000 bytes>");
    run("DELETE FROM t");
    store(t, (struct db_value){ DB_NULL, NULL, 0 }, (struct db_value){ DB_NULL, NULL, 0 });
    assert_string_equal(spelled(rows_of(select_column(t, "image", 0))), "NULL");
}

static const char *page(size_t limit, size_t offset, size_t budget, const char *tenant)
{
    const struct db_table *t = table("t");
    struct db_sql *sql = statement("SELECT ");
    db_sql_select(sql, NULL, column(t, "id"), DB_WHOLE);
    if (tenant != NULL) {
        db_sql_add(sql, ", ");
        db_sql_column(sql, NULL, column(t, "tenant"));
        db_sql_expect(sql, parsed(column(t, "tenant"), tenant));
    }
    db_sql_add(sql, " FROM ");
    db_sql_table(sql, t, NULL);
    db_sql_add(sql, " ORDER BY ");
    db_sql_order(sql, NULL, column(t, "id"), false);
    db_sql_end_select(sql, limit, offset, budget);
    return spelled(rows_of(sql));
}

static void pages(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, tenant CHAR(4))");
    run("INSERT INTO t VALUES (8, 'a'), (9, 'A'), (10, 'a'), (11, NULL), (12, 'a'), (13, 'b')");
    assert_string_equal(page(2, 0, DB_WHOLE, NULL), "8 9 ...");
    assert_string_equal(page(6, 0, DB_WHOLE, NULL), "8 9 10 11 12 13");
    assert_string_equal(page(0, 0, DB_WHOLE, NULL), " ...");
    assert_string_equal(page(2, 3, DB_WHOLE, NULL), "11 12 ...");
    assert_string_equal(page(DB_WHOLE, 4, DB_WHOLE, NULL), "12 13");
    assert_string_equal(page(2, SIZE_MAX - 1, DB_WHOLE, NULL), "");
    assert_string_equal(page(6, 0, 2, NULL), "8 9 10 ...");
    assert_string_equal(page(6, 5, 0, NULL), "13");
    assert_string_equal(page(3, 0, DB_WHOLE, "a"), "8 10 12");
    assert_string_equal(page(1, 1, DB_WHOLE, "a"), "10 ...");
    assert_string_equal(page(9, 0, DB_WHOLE, "a "), "");
}

static void takes_any_name(void **state)
{
    (void)state;
    static const char *const names[] = { "SKU",   "2nd.price", "größe", "数量",   "order", "ok?",
                                         "{d x}", "it's",      "a\\",   "-- /*@", "q\"r",  "b`c" };
    run("CREATE TABLE \"Stock {Level}?\" (id INTEGER PRIMARY KEY)");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct db_sql *sql = db_sql_new(fx.arena, fx.admin_dialect);
        struct db_transaction *transaction;
        size_t matched;
        db_sql_add(sql, "ALTER TABLE ");
        db_sql_table(sql, table("Stock {Level}?"), NULL);
        db_sql_add(sql, " ADD ");
        db_sql_column(sql, NULL, &(struct db_column){ .name = names[i] });
        db_sql_add(sql, format(" VARCHAR(9) DEFAULT 'v%zu'", i));
        assert_ok(db_begin(fx.admin, &transaction, &fx.err));
        assert_ok(db_execute(transaction, sql, &matched, &fx.err));
        assert_ok(db_commit(transaction, &fx.err));
    }
    run("INSERT INTO \"Stock {Level}?\" (id) VALUES (1)");
    const struct db_table *t = table("Stock {Level}?");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = format("v%zu", i);
        struct db_sql *sql = select_column(t, names[i], 20);
        db_sql_add(sql, " WHERE ");
        db_sql_identical(sql, "t0", column(t, names[i]), parsed(column(t, names[i]), value));
        db_sql_add(sql, " AND ");
        db_sql_contains(sql, "t0", column(t, names[i]), "V");
        assert_string_equal(in_id_order(sql, t), value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(reads_numbers),
        ON_ALL(reads_times),
        ON_ALL(reads_text_and_the_rest),
        ON_SQLITE(reads_what_only_sqlite_allows),
        ON_POSTGRESQL(reads_postgresql_types),
        ON_MARIADB(reads_mariadb_types),
        ON_ALL(reads_long_values),
        ON_ALL(pages),
        ON_ALL(takes_any_name),
    };
    return run_engine_tests(tests);
}
