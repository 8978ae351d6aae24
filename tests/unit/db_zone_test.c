/* Sessions in the process's time zone. */
#include "db_query_fixture.h"

#include "base/zone.h"

#include <string.h>

#define WINTER "2025-02-01T00:30:00.25+01:00"

/* The admin's session stays in UTC. */
static void create_orders(const char *zone)
{
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, at %s, wall %s)",
        by_engine("TIMESTAMPTZ", "TIMESTAMPTZ", "TIMESTAMP(6) NULL"),
        by_engine("DATETIME", "TIMESTAMP", "DATETIME(6)"));
    run("INSERT INTO t VALUES (1, '2025-01-31 23:30:00.25', '2025-03-30 02:30:00.123456')");
    assert_true(zone_adopt(zone));
}

static bool knows_zone(void)
{
    bool knows = false;
    assert_ok(db_check_fence(fx.pool, &fx.job, &knows, &fx.err));
    return knows;
}

static void counts_an_order_in_the_local_month(void **state)
{
    (void)state;
    create_orders("Europe/Oslo");
    assert_string_equal(
        answered(by_engine("SELECT strftime('%m', at, 'localtime') AS #0 FROM t GROUP BY 1",
                           "SELECT to_char(at, 'MM') AS #0 FROM t GROUP BY 1",
                           "SELECT DATE_FORMAT(at, '%m') AS #0 FROM t GROUP BY 1")),
        "02");
    /* The tests' MariaDB does not have this zone in its tables. */
    assert_int_equal(knows_zone(), fx.engine != MARIADB);
}

static void shows_offsets_and_shifts_nothing_else(void **state)
{
    (void)state;
    create_orders("Europe/Oslo");
    const char *at = fx.engine == SQLITE ? "2025-01-31T23:30:00.25+00:00" : WINTER;
    struct db_answer answer = answer_to(copy_of("t", "at wall"));
    assert_string_equal(spelled(answer.rows), format("%s|2025-03-30T02:30:00.123456", at));
    assert_string_equal(types_of(answer), "timestamp with time zone|timestamp");
    assert_string_equal(spelled(rows_of(select_column(table("t"), "at", DB_WHOLE))), at);
}

static void filters_by_the_instant(void **state)
{
    (void)state;
    create_orders("Europe/Oslo");
    assert_string_equal(ids_where(table("t"), "at", DB_EQ, WINTER), "1");
    assert_string_equal(ids_where(table("t"), "at", DB_EQ, "2025-01-31T23:30:00.25Z"), "1");
    assert_string_equal(ids_where(table("t"), "at", DB_GTE, "2025-02-01"), "1");
    assert_string_equal(ids_where(table("t"), "at", DB_GTE, "2025-02-01T00:31"), "");
}

static void writes_both_of_a_repeated_hour(void **state)
{
    (void)state;
    create_orders("Europe/Oslo");
    const struct db_table *orders = table("t");
    const struct db_column *id = column(orders, "id");
    const struct db_column *at = column(orders, "at");
    static const char *const rows[][2] = { { "2", "2025-10-26T00:30:00Z" },
                                           { "3", "2025-10-26T02:30:00+01:00" } };
    struct db_transaction *transaction;
    assert_ok(db_begin(fx.pool, &transaction, &fx.err));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct db_assignment row[] = { { id, *parsed(id, rows[i][0]) },
                                             { at, *parsed(at, rows[i][1]) } };
        struct db_value key;
        assert_ok(db_insert(transaction, orders, row, 2, fx.arena, &key, &fx.err));
    }
    assert_ok(db_commit(transaction, &fx.err));
    const char *expected = WINTER " 2025-10-26T02:30:00+02:00 2025-10-26T02:30:00+01:00";
    assert_string_equal(in_id_order(select_column(orders, "at", DB_WHOLE), orders), expected);
    assert_string_equal(answered("SELECT at AS #0 FROM t ORDER BY id"), expected);
}

/* Also when the offset changes under an idle connection, as it does twice a year. */
static void gives_a_nameless_zone_by_its_offset(void **state)
{
    (void)state;
    create_orders("AAA-5:30");
    const char *hour = by_engine("", "SELECT to_char(at, 'HH24:MI') AS tablechat_0 FROM t",
                                 "SELECT DATE_FORMAT(at, '%H:%i') AS tablechat_0 FROM t");
    assert_string_equal(answered(hour), "05:00");
    assert_string_equal(spelled(rows_of(statement(hour))), "05:00");
    assert_true(knows_zone());
    assert_true(zone_adopt("AAA3"));
    assert_string_equal(answered(hour), "20:30");
    assert_string_equal(spelled(rows_of(statement(hour))), "20:30");
}

/* MariaDB takes no offset beyond +13:00. MySQL does. */
static void stays_exact_in_a_zone_that_is_refused(void **state)
{
    (void)state;
    create_orders("Pacific/Kiritimati");
    assert_int_equal(knows_zone(), on_mysql());
    assert_string_equal(answered("SELECT at AS #0 FROM t"), "2025-02-01T13:30:00.25+14:00");
    assert_string_equal(ids_where(table("t"), "at", DB_EQ, WINTER), "1");
}

/* The server is shared, so no other test uses this zone. Its summer ended on 2025-04-05. */
static void follows_the_seasons_of_a_zone_that_is_loaded(void **state)
{
    (void)state;
    run("INSERT INTO mysql.time_zone VALUES (1, 'N')");
    run("INSERT INTO mysql.time_zone_name VALUES ('Australia/Sydney', 1)");
    run("INSERT INTO mysql.time_zone_transition_type VALUES (1, 0, 36000, 0, 'AEST'),"
        " (1, 1, 39600, 1, 'AEDT')");
    run("INSERT INTO mysql.time_zone_transition VALUES (1, 1728144000, 1), (1, 1743868800, 0)");
    create_orders("Australia/Sydney");
    run("INSERT INTO t VALUES (2, FROM_UNIXTIME(1751290200), NULL)"); /* 13:30 UTC */
    assert_true(knows_zone());
    assert_string_equal(answered("SELECT at AS #0, MONTH(at) AS #1 FROM t ORDER BY id"),
                        "2025-02-01T10:30:00.25+11:00|2 2025-06-30T23:30:00+10:00|6");
}

static void reads_a_time_without_a_zone_as_local(void **state)
{
    (void)state;
    static const struct db_column at = { .name = "at", .type = DB_TIMESTAMP_TZ };
    static const char *const cases[][3] = {
        { "Europe/Oslo", "2024-12-31T23:59:00", "+01:00" },
        { "Europe/Oslo", "2025-03-30T01:59:00", "+01:00" },
        { "Europe/Oslo", "2025-03-30T03:00:00", "+02:00" },
        { "Europe/Oslo", "2025-10-26T02:59:00", "+02:00" },
        { "Europe/Oslo", "2025-10-26T03:00:00", "+01:00" },
        { "America/St_Johns", "2024-12-31T23:00:00", "-03:30" },
        { "America/Denver", "2025-11-02T02:00:00", "-07:00" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(zone_adopt(cases[i][0]));
        assert_string_equal(parsed(&at, cases[i][1])->data,
                            format("%s%s", cases[i][1], cases[i][2]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ENGINES(counts_an_order_in_the_local_month),
        ON_ENGINES(shows_offsets_and_shifts_nothing_else),
        ON_ENGINES(filters_by_the_instant),
        ON_SERVERS(writes_both_of_a_repeated_hour),
        ON_SERVERS(gives_a_nameless_zone_by_its_offset),
        ON_MARIADB(stays_exact_in_a_zone_that_is_refused),
        ON_MARIADB(follows_the_seasons_of_a_zone_that_is_loaded),
        ON_SQLITE(reads_a_time_without_a_zone_as_local),
    };
    return run_engine_tests(tests);
}
