/* Connecting, waiting, timing out, cancelling and recovering. */
#include "db_fixture.h"

#include "base/file.h"

#include <locale.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool pings(const char *odbc)
{
    fx.options.odbc = odbc;
    reopen();
    return db_ping(fx.pool, &fx.job, &fx.err);
}

static void finds_sqlite_files(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER)");
    const char *odd = format("%s/a; b?%%41#{c}.db", fx.folder);
    assert_int_equal(link(format("%s/test.db", fx.folder), odd), 0);
    const char *const strings[] = {
        " driver = {SQLite3} ;\n DATABASE = test.db ; ",
        "Driver=SQLite3;Database={a; b?%41#{c}}.db}",
        "Driver=libsqlite3odbc.so;Database=test.db",
        "Driver=SQLite3;Database=file:test.db?mode=ro",
        format("Driver=SQLite3;Database=%s/test.db", fx.folder),
    };
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        assert_ok(pings(strings[i]));
        fx.catalog = NULL;
        assert_int_equal(catalog()->table_count, 1);
        assert_string_equal(db_dialect_name(catalog()->dialect), "sqlite");
    }
}

static void leaves_the_locale(void **state)
{
    (void)state;
    assert_int_equal(setenv("LC_ALL", "C.UTF-8", 1), 0);
    assert_ok(pings(fx.options.odbc));
    assert_int_equal(unsetenv("LC_ALL"), 0);
    assert_string_equal(setlocale(LC_CTYPE, NULL), "C");
}

static void explains_what_is_missing(void **state)
{
    (void)state;
    reopen();
    assert_true(file_replace(format("%s/notes.txt", fx.folder), "These are no tables at all.", 27));
    static const char *const cases[][2] = {
        { "Driver=SQLite3;Database=absent.db;NoCreat=0", "does not exist" },
        { "Driver=SQLite3;Database=file:absent.db", "Could not connect" },
        { "Driver=SQLite3;Database=.", "is a folder" },
        { "Driver=SQLite3;Database=notes.txt", "\"shop\"" },
        { "Driver=SQLite3", "Add Database=PATH" },
        { "Driver=Absent;Pwd=hunter2", "is not installed" },
        { "Driver=Absent Pwd=hunter2", "is not installed" },
        { "DSN=absent;Pwd=hunter2", "odbcinst -q -s" },
        { "Driver=SQLite3;Pwd=x;hunter2", "Part 3" },
        { "Driver=SQLite3;Pwd={hunter2", "Part 2" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(pings(cases[i][0]));
        assert_holds(fx.err.message, cases[i][1]);
        assert_null(
            strstr(format("%s%s%s", fx.err.message, fx.err.detail, fx.err.data_detail), "hunter2"));
    }
    assert_int_not_equal(access(format("%s/absent.db", fx.folder), F_OK), 0);
}

static void hides_a_password_that_the_server_repeats(void **state)
{
    (void)state;
    reopen();
    const char *odbc = fx.options.odbc;
    const char *account = strstr(odbc, "Uid=");
    assert_ok(account != NULL);
    assert_false(pings(format("%.*sUid=hunter2;Pwd=hunter2", (int)(account - odbc), odbc)));
    assert_int_equal(fx.err.code, ERROR_UNAVAILABLE);
    assert_holds(fx.err.detail, "*******");
    assert_null(strstr(fx.err.detail, "hunter2"));
}

/* Every run has a data source of its own name, since the driver manager caches them. */
static void adds_options_to_a_data_source(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(9))");
    run("INSERT INTO t VALUES (1, 'a\n😀')");
    char *settings = arena_strdup(fx.arena, fx.options.odbc);
    char *account = strstr(settings, ";Uid=");
    if (account != NULL)
        *account++ = '\0';
    for (char *at = settings; (at = strchr(at, ';')) != NULL;)
        *at = '\n';
    const char *unhelpful = by_engine("StepAPI=1", "LFConversion=1", "CHARSET=latin1\nOPTION=0");
    const char *file = format("[source%d]\n%s\n%s\n", fx.engine, settings, unhelpful);
    assert_true(file_replace(getenv("ODBCINI"), file, strlen(file)));
    assert_ok(pings(format("DSN=source%d;%s", fx.engine, account != NULL ? account : "")));
    assert_ptr_equal(catalog()->dialect, fx.admin_dialect);
    assert_string_equal(spelled(rows_of(select_column(table("t"), "v", DB_WHOLE))), "a\n😀");
    struct db_transaction *transaction;
    size_t matched = 0;
    assert_ok(db_begin(fx.pool, &transaction, &fx.err));
    assert_ok(db_execute(transaction, statement("UPDATE t SET v = v"), &matched, &fx.err));
    db_rollback(transaction);
    assert_int_equal(matched, 1);
}

static void leaves_the_journal_mode(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER)");
    assert_string_equal(ask("SELECT * FROM pragma_journal_mode"), "delete");
    assert_string_equal(ask("PRAGMA journal_mode = WAL"), "wal");
    reopen();
    assert_string_equal(spelled(rows_of(statement("SELECT * FROM pragma_journal_mode"))), "wal");
}

static void ignores_the_databases_settings(void **state)
{
    (void)state;
    const char *name = ask("SELECT current_database()");
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, at TIMESTAMPTZ)");
    run("INSERT INTO t VALUES (1, '2025-01-31 23:30Z')");
    run("ALTER DATABASE \"%s\" SET timezone = 'Europe/Oslo'", name);
    run("ALTER DATABASE \"%s\" SET datestyle = 'German'", name);
    const char *read = spelled(rows_of(select_column(table("t"), "at", DB_WHOLE)));
    run("ALTER DATABASE \"%s\" RESET ALL", name);
    assert_string_equal(read, "2025-01-31T23:30:00+00:00");
}

/* Ten thousand million rows. */
static struct db_sql *endless_query(void)
{
    run("CREATE TABLE d (n INTEGER)");
    run("INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
    return statement("SELECT SUM(a.n + b.n + c.n + e.n + f.n + g.n + h.n + i.n + j.n + k.n) AS s"
                     " FROM d a, d b, d c, d e, d f, d g, d h, d i, d j, d k");
}

static void assert_query_ends(void)
{
    const char *running =
        by_engine("SELECT 0",
                  "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database()"
                  " AND state = 'active' AND query LIKE 'SELECT SUM%'",
                  format("SELECT COUNT(*) FROM %s WHERE DB = DATABASE()"
                         " AND INFO LIKE 'SELECT SUM%%'",
                         process_list()));
    for (int tries = 0; tries < 200 && strcmp(ask(running), "0") != 0; tries++)
        poll(NULL, 0, 50);
    assert_string_equal(ask(running), "0");
}

static void times_out(void **state)
{
    (void)state;
    struct db_sql *sql = endless_query();
    struct db_rows rows;
    fx.options.timeout = 1;
    reopen();
    assert_false(db_read(fx.pool, &fx.job, sql, fx.arena, &rows, &fx.err));
    assert_ok(fx.err.code == ERROR_UNAVAILABLE);
    assert_holds(fx.err.message, "time limit");
    assert_query_ends();
    assert_string_equal(spelled(rows_of(statement("SELECT COUNT(*) FROM d"))), "10");
}

static atomic_bool work_ended;

static void *keep_cancelling(void *delay)
{
    for (poll(NULL, 0, *(int *)delay); !atomic_load(&work_ended); poll(NULL, 0, 20))
        job_cancel(&fx.job, JOB_CLIENT_GONE);
    return NULL;
}

/* Reads while another thread cancels the job, and then renews the job. */
static bool read_until_cancelled(const struct db_sql *sql, int delay, struct db_rows *rows_out)
{
    pthread_t thread;
    atomic_store(&work_ended, false);
    assert_int_equal(pthread_create(&thread, NULL, keep_cancelling, &delay), 0);
    bool ok = db_read(fx.pool, &fx.job, sql, fx.arena, rows_out, &fx.err);
    atomic_store(&work_ended, true);
    pthread_join(thread, NULL);
    assert_ok(ok || fx.err.code == ERROR_CANCELLED);
    job_destroy(&fx.job);
    assert_ok(job_init(&fx.job, &fx.err));
    return ok;
}

static void cancels(void **state)
{
    (void)state;
    struct db_sql *sql = endless_query();
    struct db_rows rows;
    assert_ok(db_ping(fx.pool, &fx.job, &fx.err));
    assert_false(read_until_cancelled(sql, 200, &rows));
    assert_query_ends();
    /* Wherever a cancel lands, the result is whole or absent. */
    sql = statement("SELECT a.n FROM d a, d b, d c, d e");
    for (int delay = 0; delay < 12; delay++) {
        assert_ok(db_ping(fx.pool, &fx.job, &fx.err));
        if (read_until_cancelled(sql, delay, &rows))
            assert_int_equal(rows.count, 10000);
    }
}

static void bounds_the_wait_for_a_connection(void **state)
{
    (void)state;
    struct db_transaction *transaction;
    struct db_rows rows;
    fx.options.size = 1;
    fx.options.timeout = 1;
    reopen();
    assert_ok(db_begin(fx.pool, &transaction, &fx.err));
    assert_false(db_ping(fx.pool, &fx.job, &fx.err));
    assert_holds(fx.err.detail, "all 1 connections");
    assert_true(fx.err.code == ERROR_UNAVAILABLE && fx.err.retryable);
    assert_false(read_until_cancelled(statement("SELECT 1"), 0, &rows));
    db_rollback(transaction);
    assert_ok(db_ping(fx.pool, &fx.job, &fx.err));
}

static void bounds_the_wait_for_a_lock(void **state)
{
    (void)state;
    run("CREATE TABLE t (v INTEGER)");
    run("INSERT INTO t VALUES (1)");
    fx.options.timeout = 1;
    reopen();
    struct db_transaction *holder;
    struct db_transaction *waiter;
    size_t matched;
    assert_ok(db_begin(fx.admin, &holder, &fx.err));
    assert_ok(db_execute(holder, statement("UPDATE t SET v = 2"), &matched, &fx.err));
    bool updated = db_begin(fx.pool, &waiter, &fx.err) &&
                   db_execute(waiter, statement("UPDATE t SET v = 3"), &matched, &fx.err);
    db_rollback(waiter);
    db_rollback(holder);
    assert_ok(!updated && fx.err.code == ERROR_UNAVAILABLE);
}

static void kill_other_sessions(void)
{
    const char *others = by_engine(NULL,
                                   "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
                                   " AND datname = current_database()",
                                   format("SELECT ID FROM %s"
                                          " WHERE ID <> CONNECTION_ID() AND DB = DATABASE()",
                                          process_list()));
    struct strings ids;
    assert_ok(text_split(fx.arena, ask(others), ' ', &ids));
    for (size_t i = 0; i < ids.count; i++)
        run(fx.engine == POSTGRESQL ? "SELECT pg_terminate_backend(%s)" : "KILL %s", ids.items[i]);
    for (int tries = 0; tries < 500 && *ask(others) != '\0'; tries++)
        poll(NULL, 0, 20);
}

static void fill_pool_with_dead_connections(void)
{
    struct db_transaction *transactions[3];
    for (size_t i = 0; i < COUNT_OF(transactions); i++)
        assert_ok(db_begin(fx.pool, &transactions[i], &fx.err));
    for (size_t i = 0; i < COUNT_OF(transactions); i++)
        db_rollback(transactions[i]);
    kill_other_sessions();
}

static void survives_dead_connections(void **state)
{
    (void)state;
    run("CREATE TABLE t (v INTEGER)");
    fill_pool_with_dead_connections();
    assert_string_equal(spelled(rows_of(statement("SELECT COUNT(*) FROM t"))), "0");
    fill_pool_with_dead_connections();
    assert_int_equal(catalog()->table_count, 1);
    fill_pool_with_dead_connections();
    assert_ok(db_ping(fx.pool, &fx.job, &fx.err));
}

static void generic_survives_a_dead_connection(void **state)
{
    (void)state;
    run("CREATE TABLE t (v INTEGER)");
    const struct db_table *t = table("t");
    kill_other_sessions();
    assert_int_equal(rows_of(select_column(t, "v", DB_WHOLE)).count, 0);
    kill_other_sessions();
    assert_ok(db_ping(fx.pool, &fx.job, &fx.err));
    kill_other_sessions();
    fx.catalog = NULL;
    assert_int_equal(catalog()->table_count, 1);
}

static void never_repeats_a_write(void **state)
{
    (void)state;
    run("CREATE TABLE t (v INTEGER)");
    struct db_transaction *transaction;
    size_t matched;
    assert_ok(db_begin(fx.pool, &transaction, &fx.err));
    kill_other_sessions();
    assert_false(db_execute(transaction, statement("INSERT INTO t VALUES (1)"), &matched, &fx.err));
    assert_int_equal(fx.err.code, ERROR_UNAVAILABLE);
    db_rollback(transaction);

    assert_ok(db_begin(fx.pool, &transaction, &fx.err));
    assert_ok(db_execute(transaction, statement("INSERT INTO t VALUES (2)"), &matched, &fx.err));
    kill_other_sessions();
    assert_false(db_commit(transaction, &fx.err));
    assert_int_equal(fx.err.code, ERROR_OUTCOME_UNKNOWN);
    assert_string_equal(ask("SELECT COUNT(*) FROM t"), "0");
}

enum { THREADS = 6, ROUNDS = 20 };

static void *count_up(void *sql)
{
    struct error err;
    for (int round = 0; round < ROUNDS; round++) {
        struct db_transaction *transaction;
        size_t matched;
        if (!db_begin(fx.pool, &transaction, &err))
            break;
        if (!db_execute(transaction, sql, &matched, &err))
            db_rollback(transaction);
        else if (!db_commit(transaction, &err))
            break;
    }
    return NULL;
}

static void serves_more_threads_than_connections(void **state)
{
    (void)state;
    run("CREATE TABLE t (v INTEGER)");
    run("INSERT INTO t VALUES (0)");
    struct db_sql *sql = statement("UPDATE t SET v = v + 1");
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, sql), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_string_equal(ask("SELECT v FROM t"), format("%d", THREADS * ROUNDS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SQLITE(finds_sqlite_files),
        ON_ENGINES(leaves_the_locale),
        ON_SQLITE(explains_what_is_missing),
        ON_SERVERS(hides_a_password_that_the_server_repeats),
        ON_ENGINES(adds_options_to_a_data_source),
        ON_SQLITE(leaves_the_journal_mode),
        ON_POSTGRESQL(ignores_the_databases_settings),
        ON_ALL(times_out),
        ON_ENGINES(cancels),
        ON_SQLITE(bounds_the_wait_for_a_connection),
        ON_ENGINES(bounds_the_wait_for_a_lock),
        ON_SERVERS(survives_dead_connections),
        TEST_ON(generic_survives_a_dead_connection, "postgresql", 1, POSTGRESQL),
        TEST_ON(generic_survives_a_dead_connection, "mariadb", 1, MARIADB),
        ON_SERVERS(never_repeats_a_write),
        ON_ENGINES(serves_more_threads_than_connections),
    };
    char sources[] = "/tmp/tablechat-odbc-XXXXXX";
    int fd = mkstemp(sources);
    if (fd < 0 || close(fd) != 0 || setenv("ODBCINI", sources, 1) != 0)
        return 1;
    int failures = run_engine_tests(tests);
    unlink(sources);
    return failures;
}
