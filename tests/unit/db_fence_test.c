/* What holds below the gate, with an account that may do anything. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): dladdr */
#include "db_query_fixture.h"

#include <dlfcn.h>
#include <poll.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define NOT_LONE "Only a single SELECT"
#define NOT_READING "more than read"

static void assert_refused(const char *text, const char *words)
{
    assert_holds(format("%s: %s", text, refusal_of(fenced(text))), words);
    assert_string_equal(ask("SELECT COUNT(*), SUM(n) FROM d"), "10|45");
    fx.catalog = NULL;
    assert_int_equal(catalog()->table_count, 1);
}

static void refuses_all_but_one_select(void **state)
{
    (void)state;
    create_digits();
    static const char *const texts[] = {
        "INSERT INTO d VALUES (1)",
        "UPDATE d SET n = 0",
        "DELETE FROM d",
        "TRUNCATE d",
        "DROP TABLE d",
        "CREATE TABLE e (n INTEGER)",
        "SELECT n INTO e FROM d",
        "SELECT 1; COMMIT; DELETE FROM d",
        "SELECT 1) q) q; COMMIT; BEGIN READ WRITE; DELETE FROM d; COMMIT; SELECT ((1",
        "SELECT 1 /* ' */; DELETE FROM d /* ' */",
        "SELECT 1 -- '\n; DELETE FROM d -- '",
        "SELECT $$'$$; DELETE FROM d; SELECT $$'$$",
        "SET STATEMENT tx_read_only=0 FOR DELETE FROM d",
        "PRAGMA query_only = 0",
        "ATTACH ':memory:' AS other",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_refused(texts[i], NOT_LONE);
    if (fx.engine != SQLITE)
        assert_refused("SELECT E'\\''; COMMIT; DELETE FROM d; SELECT E'\\''", NOT_LONE);
    assert_string_equal(answered("SELECT '; delete -- into /* $ {' AS #0"),
                        "; delete -- into /* $ {");
}

static void fences_sqlite(void **state)
{
    (void)state;
    create_digits();
    const char *path = format("%s/exported", fx.folder);
    assert_refused("WITH c AS (SELECT 1) DELETE FROM d RETURNING n", NOT_READING);
    assert_refused("WITH c AS (SELECT 1) UPDATE d SET n = 0", NOT_READING);
    assert_refused("WITH c AS (SELECT 1) UPDATE sqlite_master SET name = 'e'", NOT_READING);
    assert_refused(format("SELECT blob_export(x'41', '%s')", path), NOT_READING);
    assert_int_not_equal(access(path, F_OK), 0);
    assert_refused(format("SELECT BLOB_IMPORT('%s/test.db')", fx.folder), NOT_READING);
    assert_refused(format("SELECT load_extension('%s')", path), NOT_READING);
    assert_refused("SELECT * FROM pragma_journal_mode", NOT_READING);
    assert_refused("SELECT \"nmae\" FROM d", "not visible");
}

static void fences_postgresql(void **state)
{
    (void)state;
    create_digits();
    run("CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM d RETURNING 1'");
    run("CREATE SEQUENCE s");
    assert_refused("WITH gone AS (DELETE FROM d RETURNING 1) SELECT COUNT(*) AS #0 FROM gone",
                   NOT_READING);
    assert_refused("SELECT wipe() AS #0", NOT_READING);
    assert_refused("SELECT nextval('s') AS #0", NOT_READING);
    assert_refused("SELECT set_config('transaction_read_only', 'off', true) || wipe() AS #0",
                   "could not run");
    answered("SELECT set_config('standard_conforming_strings', 'off', false) AS #0,"
             " pg_advisory_lock(4) AS #1");
    assert_string_equal(answered("SELECT 'a\\b' AS #0, E'\\\\''' AS #1"), "a\\b|\\'");
    assert_string_equal(ask("SELECT pg_try_advisory_xact_lock(4)"), "1");
}

static void fences_mariadb(void **state)
{
    (void)state;
    create_digits();
    const char *path = format("%s/exported", fx.folder);
    run("CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM d; RETURN 1; END");
    run("CREATE FUNCTION lift() RETURNS INT BEGIN SET SESSION %s = 0; RETURN 1; END",
        on_mysql() ? "transaction_read_only" : "tx_read_only");
    assert_refused("SELECT wipe() AS #0", NOT_READING);
    assert_refused("SELECT lift() + wipe() AS #0", NOT_READING);
    assert_string_equal(answered("SELECT lift() AS #0"), "1");
    assert_refused("SELECT wipe() AS #0", NOT_READING);
    assert_refused(format("SELECT 1e0INTO OUTFILE '%s'", path), NOT_LONE);
    assert_refused(format("SELECT 1 /*! INTO OUTFILE '%s' */", path), NOT_LONE);
    assert_int_not_equal(access(path, F_OK), 0);
}

/* The server is shared, so this mode is one that no other test's statements can notice. */
static void keeps_only_the_servers_harmless_modes(void **state)
{
    (void)state;
    const char *usual = ask("SELECT @@GLOBAL.sql_mode");
    run("SET GLOBAL sql_mode = '%s,PIPES_AS_CONCAT,ALLOW_INVALID_DATES'", usual);
    const char *found = refusal_of(fenced("SELECT 1 || 0 AS #0, @@sql_mode AS #1"));
    run("SET GLOBAL sql_mode = '%s'", usual);
    assert_holds(found, ": 1|");
    assert_holds(found, "ALLOW_INVALID_DATES");
}

/* A driver is known by the name of its file, so this gives PostgreSQL's another. */
static void use_an_unknown_driver(void)
{
    void *library = dlopen("psqlodbcw.so", RTLD_LAZY | RTLD_NOLOAD);
    assert_non_null(library);
    Dl_info found;
    assert_int_not_equal(dladdr(dlsym(library, "SQLFetch"), &found), 0);
    const char *path = format("%s/other.so", fx.folder);
    assert_int_equal(symlink(found.dli_fname, path), 0);
    dlclose(library);
    fx.options.odbc = format("Driver=%s%s", path, strchr(fx.options.odbc, ';'));
    reopen();
}

static void rolls_back_for_an_unknown_driver(void **state)
{
    (void)state;
    create_digits();
    run("CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM d RETURNING 1'");
    fx.options.timeout = 1;
    use_an_unknown_driver();
    assert_holds(refusal_of(fenced("WITH c AS (DELETE FROM d RETURNING n) SELECT * FROM c")),
                 NOT_LONE);
    assert_string_equal(answered("SELECT wipe() AS #0"), "1");
    struct db_fenced_query query = fenced("SELECT n AS #0 FROM d ORDER BY n");
    query.row_cap = 2;
    assert_string_equal(spelled(answer_to(query).rows), "0 1 ...");
    assert_holds(refusal_of(fenced("SELECT 1 / n AS #0 FROM d")), "NULLIF");
    assert_holds(refusal_of(fenced("SELECT pg_sleep(30) AS #0")), "time limit of 1 second.");
}

static void shares_the_pool_with_writes(void **state)
{
    (void)state;
    create_digits();
    fx.options.size = 1;
    reopen();
    for (int round = 1; round <= 3; round++) {
        struct db_transaction *transaction;
        size_t matched;
        assert_ok(db_begin(fx.pool, &transaction, &fx.err));
        assert_ok(db_execute(transaction, statement("UPDATE d SET n = n + 1"), &matched, &fx.err));
        assert_ok(db_commit(transaction, &fx.err));
        assert_string_equal(answered("SELECT MIN(n) AS #0 FROM d"), format("%d", round));
    }
}

static const char *session_id(void)
{
    return answered(by_engine("", "SELECT pg_backend_pid() AS #0", "SELECT CONNECTION_ID() AS #0"));
}

static void keeps_its_connection_while_there_is_room(void **state)
{
    (void)state;
    for (int size = 1; size <= 2; size++) {
        fx.options.size = size;
        reopen();
        const char *first = session_id();
        assert_ok(db_ping(fx.pool, &fx.job, &fx.err));
        assert_int_equal(strcmp(session_id(), first) == 0, size == 2);
    }
}

static void retries_on_a_dead_connection(void **state)
{
    (void)state;
    const char *first = session_id();
    if (fx.engine == POSTGRESQL)
        ask(format("SELECT pg_terminate_backend(%s)", first));
    else
        run("KILL %s", first);
    assert_string_not_equal(session_id(), first);
}

static struct db_fenced_query endless_query(void)
{
    create_digits();
    return fenced("SELECT SUM(a.n + b.n + c.n + e.n + f.n + g.n + h.n + i.n + j.n + k.n) AS #0"
                  " FROM d a, d b, d c, d e, d f, d g, d h, d i, d j, d k");
}

static void assert_query_ends(void)
{
    const char *running =
        by_engine("SELECT 0",
                  "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()"
                  " AND state <> 'idle' AND pid <> pg_backend_pid()",
                  format("SELECT COUNT(*) FROM %s WHERE DB = DATABASE()"
                         " AND COMMAND <> 'Sleep' AND ID <> CONNECTION_ID()",
                         process_list()));
    for (int tries = 0; tries < 200 && strcmp(ask(running), "0") != 0; tries++)
        poll(NULL, 0, 50);
    assert_string_equal(ask(running), "0");
    assert_string_equal(answered("SELECT COUNT(*) AS #0 FROM d"), "10");
}

static void times_out(void **state)
{
    (void)state;
    struct db_fenced_query query = endless_query();
    fx.options.timeout = 1;
    reopen();
    assert_holds(refusal_of(query), "time limit of 1 second.");
    assert_query_ends();
}

static atomic_bool query_ended;

static void *keep_cancelling(void *unused)
{
    for (poll(NULL, 0, 300); !atomic_load(&query_ended); poll(NULL, 0, 20))
        job_cancel(&fx.job, JOB_CLIENT_GONE);
    return unused;
}

static void stops_for_a_client_that_leaves(void **state)
{
    (void)state;
    struct db_fenced_query query = endless_query();
    pthread_t thread;
    answered("SELECT 1 AS #0");
    atomic_store(&query_ended, false);
    assert_int_equal(pthread_create(&thread, NULL, keep_cancelling, NULL), 0);
    refusal_of(query);
    atomic_store(&query_ended, true);
    pthread_join(thread, NULL);
    assert_int_equal(fx.err.code, ERROR_CANCELLED);
    job_destroy(&fx.job);
    assert_ok(job_init(&fx.job, &fx.err));
    assert_query_ends();
}

static void confirms_the_fence(void **state)
{
    (void)state;
    bool knows_zone = false;
    reopen();
    assert_ok(db_check_fence(fx.pool, &fx.job, &knows_zone, &fx.err));
    assert_true(knows_zone);
}

/* As with a driver that brings its own SQLite. */
static void refuses_a_handle_that_it_cannot_reach(void **state)
{
    (void)state;
    bool knows_zone;
    struct db_fenced_query query = fenced("SELECT 1 AS #0");
    sqlite3_reset_auto_extension();
    assert_false(db_check_fence(fx.pool, &fx.job, &knows_zone, &fx.err));
    assert_int_equal(fx.err.code, ERROR_CONFIGURATION);
    assert_holds(refusal_of(query), "its own copy of SQLite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(refuses_all_but_one_select),
        ON_SQLITE(fences_sqlite),
        ON_POSTGRESQL(fences_postgresql),
        ON_MARIADB(fences_mariadb),
        ON_MARIADB(keeps_only_the_servers_harmless_modes),
        ON_POSTGRESQL(rolls_back_for_an_unknown_driver),
        ON_ENGINES(shares_the_pool_with_writes),
        ON_SERVERS(keeps_its_connection_while_there_is_room),
        ON_SERVERS(retries_on_a_dead_connection),
        ON_ENGINES(times_out),
        ON_ENGINES(stops_for_a_client_that_leaves),
        ON_ENGINES(confirms_the_fence),
        ON_SQLITE(refuses_a_handle_that_it_cannot_reach),
    };
    return run_engine_tests(tests);
}
