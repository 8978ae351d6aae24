/* Transactions, generated keys, and what a refused change says. */
#include "db_fixture.h"

#include <poll.h>
#include <pthread.h>
#include <string.h>

static struct db_transaction *transaction;

static void begin(void)
{
    assert_ok(db_begin(fx.pool, &transaction, &fx.err));
}

static void commit(void)
{
    assert_ok(db_commit(transaction, &fx.err));
}

/* Inserts "name=value;name=value", and gives the key; or NULL on failure. */
static const char *insert(const struct db_table *into, const char *pairs)
{
    struct strings list;
    struct db_assignment row[8];
    struct db_value key[2];
    assert_ok(text_split(fx.arena, pairs, ';', &list));
    size_t count = *pairs != '\0' ? list.count : 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = strcspn(list.items[i], "=");
        row[i].column = column(into, arena_copy(fx.arena, list.items[i], size));
        row[i].value = *parsed(row[i].column, list.items[i] + size + 1);
    }
    if (!db_insert(transaction, into, row, count, fx.arena, key, &fx.err))
        return NULL;
    return spelled((struct db_rows){ key, into->primary_key.count, 1, false });
}

static const char *inserted(const struct db_table *into, const char *pairs)
{
    begin();
    const char *key = insert(into, pairs);
    if (key == NULL)
        db_rollback(transaction);
    assert_ok(key != NULL);
    commit();
    return key;
}

static const char *refusal(const struct db_table *into, const char *pairs)
{
    begin();
    const char *key = insert(into, pairs);
    db_rollback(transaction);
    assert_null(key);
    assert_ok(fx.err.code == ERROR_INVALID_REQUEST);
    return fx.err.message;
}

static void learns_keys(void **state)
{
    (void)state;
    run("CREATE TABLE numbered (id %s, v VARCHAR(9))", key_type());
    run("CREATE TABLE paired (a VARCHAR(9), b INTEGER, PRIMARY KEY (b, a))");
    run("CREATE TABLE keyless (v INTEGER)");
    run("CREATE TABLE defaulted (code VARCHAR(9) DEFAULT 'first' PRIMARY KEY, v INTEGER) %s",
        fx.engine == SQLITE ? "WITHOUT ROWID" : "");
    assert_string_equal(inserted(table("numbered"), "v=a"), "1");
    assert_string_equal(inserted(table("numbered"), ""), "2");
    assert_string_equal(inserted(table("numbered"), "id=40"), "40");
    assert_string_equal(inserted(table("paired"), "a=x;b=7"), "7|x");
    assert_string_equal(inserted(table("keyless"), "v=1"), "");
    if (on_mysql()) {
        assert_holds(refusal(table("defaulted"), "v=1"), "needs a value for its primary key");
        return;
    }
    assert_string_equal(inserted(table("defaulted"), "v=1"), "first");
    assert_string_equal(ask("SELECT code, v FROM defaulted"), "first|1");
}

static void stores_values_exactly(void **state)
{
    (void)state;
    run("CREATE TABLE t (id %s, n BIGINT, d DECIMAL(10,2), f DOUBLE PRECISION, b %s, at %s, z %s)",
        key_type(), by_engine("BOOLEAN", "BOOLEAN", "BIT(1)"),
        by_engine("DATETIME", "TIMESTAMP", "DATETIME(6)"),
        by_engine("TIMESTAMPTZ", "TIMESTAMPTZ", "TIMESTAMP NULL"));
    const struct db_table *t = table("t");
    inserted(t, "n=9007199254740993;d=12.50;f=0.30000000000000004;b=true;"
                "at=2025-03-30T02:30:00.123456;z=2025-01-01T00:30+01:00");
    struct db_sql *sql = statement("SELECT ");
    for (size_t i = 1; i < t->column_count; i++) {
        db_sql_add(sql, i > 1 ? ", " : "");
        db_sql_select(sql, NULL, &t->columns[i], DB_WHOLE);
    }
    db_sql_add(sql, " FROM t");
    assert_string_equal(spelled(rows_of(sql)),
                        "9007199254740993|12.50|0.30000000000000004|true|"
                        "2025-03-30T02:30:00.123456|2024-12-31T23:30:00+00:00");
    if (fx.engine == SQLITE)
        assert_string_equal(ask("SELECT at || '', z = datetime(z), typeof(b) FROM t"),
                            "2025-03-30 02:30:00.123456|1|integer");
    if (fx.engine != POSTGRESQL)
        assert_holds(refusal(t, "f=NaN"), "finite");
}

static void stores_other_types_from_text(void **state)
{
    (void)state;
    if (fx.engine == POSTGRESQL)
        run("CREATE TYPE mood AS ENUM ('sad', 'glad')");
    run("CREATE TABLE t (id %s, mood %s, doc %s)", key_type(),
        by_engine("TEXT", "mood", "ENUM('sad','glad')"), by_engine("JSON", "JSONB", "JSON"));
    const char *long_json = format("[\"%09000d\"]", 1);
    inserted(table("t"), format("mood=glad;doc=%s", long_json));
    assert_string_equal(spelled(rows_of(select_column(table("t"), "doc", DB_WHOLE))), long_json);
    assert_string_equal(ids_where(table("t"), "mood", DB_EQ, "glad"), "1");
    if (fx.engine == SQLITE)
        return;
    assert_holds(refusal(table("t"), "mood=cross"), "does not suit");
    size_t matched;
    begin();
    bool ok = db_execute(transaction, statement("UPDATE t SET mood = 'cross'"), &matched, &fx.err);
    db_rollback(transaction);
    assert_false(ok);
}

static size_t matched_by(const char *text)
{
    size_t matched;
    assert_ok(db_execute(transaction, statement(text), &matched, &fx.err));
    return matched;
}

static void counts_matches_and_rolls_back(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER)");
    run("INSERT INTO t VALUES (1, 5), (2, 5)");
    const struct db_table *t = table("t");
    begin();
    struct db_sql *sql = statement("SELECT ");
    struct db_rows rows;
    db_sql_lock_rows(sql);
    db_sql_select(sql, "t0", column(t, "v"), DB_WHOLE);
    db_sql_add(sql, " FROM ");
    db_sql_table(sql, t, "t0");
    db_sql_end_select(sql, 5, 0, DB_WHOLE);
    assert_int_equal(matched_by("UPDATE t SET v = 5"), 2);
    assert_int_equal(matched_by("UPDATE t SET v = 6 WHERE id = 9"), 0);
    assert_int_equal(matched_by("DELETE FROM t WHERE id = 1"), 1);
    assert_ok(db_transaction_read(transaction, sql, fx.arena, &rows, &fx.err));
    assert_string_equal(spelled(rows), "5");
    assert_string_equal(ask("SELECT COUNT(*) FROM t"), "2");
    db_rollback(transaction);
    assert_string_equal(spelled(rows_of(statement("SELECT COUNT(*) FROM t"))), "2");
}

static void names_the_fault(void **state)
{
    (void)state;
    run("CREATE TABLE t (id %s, name VARCHAR(6) NOT NULL UNIQUE, n SMALLINT CHECK (n > 0),"
        " boss INTEGER, FOREIGN KEY (boss) REFERENCES t (id))",
        key_type());
    const struct db_table *t = table("t");
    inserted(t, "name=secret");
    assert_holds(refusal(t, "name=secret"), "duplicate");
    assert_null(strstr(fx.err.message, "secret"));
    assert_null(strstr(fx.err.detail, "secret"));
    assert_holds(fx.err.detail, "SQLSTATE");
    assert_holds(refusal(t, "n=1"), "lacks a required value");
    assert_holds(refusal(t, "name=a;n=-1"), "check constraint");
    assert_holds(refusal(t, "name=a;boss=99"), "foreign key");
    if (fx.engine == SQLITE)
        return;
    assert_holds(refusal(t, "name=far too long"), "too long");
    assert_holds(refusal(t, "name=a;n=70000"), "out of range");
}

static void never_commits_after_a_failure(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER PRIMARY KEY)");
    const struct db_table *t = table("t");
    begin();
    assert_non_null(insert(t, "id=1"));
    assert_null(insert(t, "id=1"));
    assert_null(insert(t, "id=2"));
    assert_false(db_commit(transaction, &fx.err));
    assert_string_equal(spelled(rows_of(statement("SELECT COUNT(*) FROM t"))), "0");
}

static void a_refused_commit_writes_nothing(void **state)
{
    (void)state;
    run("CREATE TABLE t (id INTEGER PRIMARY KEY,"
        " boss INTEGER REFERENCES t DEFERRABLE INITIALLY DEFERRED)");
    const struct db_table *t = table("t");
    begin();
    assert_non_null(insert(t, "id=1;boss=2"));
    assert_false(db_commit(transaction, &fx.err));
    assert_holds(fx.err.message, "foreign key");
    assert_string_equal(inserted(t, "id=3"), "3");
    assert_string_equal(ask("SELECT id FROM t"), "3");
}

/* More statements than a connection keeps compiled, and each of them again on a new schema. */
static void repeats_statements(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        run("CREATE TABLE t (%s n INTEGER)", round == 0 ? "" : "padding INTEGER,");
        run("INSERT INTO t (n) VALUES (%d)", round);
        for (int i = 0; i < 150; i++) {
            int addend = i % 3 == 0 ? 0 : i;
            const struct db_sql *sum = statement(format("SELECT n + %d FROM t", addend));
            assert_string_equal(spelled(rows_of(sum)), format("%d", round + addend));
        }
        run("DROP TABLE t");
    }
}

static void a_second_writer_gives_up_in_time(void **state)
{
    (void)state;
    struct db_transaction *second;
    run("CREATE TABLE t (id %s)", key_type());
    fx.options.timeout = 1;
    reopen();
    const struct db_table *t = table("t");
    begin();
    assert_false(db_begin(fx.pool, &second, &fx.err));
    assert_int_equal(fx.err.code, ERROR_UNAVAILABLE);
    assert_holds(fx.err.detail, "other writes");
    db_rollback(transaction);
    assert_string_equal(inserted(t, ""), "1");
}

static void *begin_and_commit(void *err)
{
    struct db_transaction *own;
    return db_begin(fx.pool, &own, err) && db_commit(own, err) ? err : NULL;
}

static void a_second_writer_is_woken_by_the_first(void **state)
{
    (void)state;
    struct error err;
    pthread_t second;
    void *succeeded;
    fx.options.timeout = 3600;
    reopen();
    assert_non_null(begin_and_commit(&err));
    begin();
    assert_int_equal(pthread_create(&second, NULL, begin_and_commit, &err), 0);
    poll(NULL, 0, 20);
    commit();
    pthread_join(second, &succeeded);
    assert_non_null(succeeded);
}

/* With no time at all, every commit is late, as it is after a slow sync. */
static void a_late_commit_is_never_called_failed(void **state)
{
    (void)state;
    fx.options.timeout = 0;
    reopen();
    for (int i = 0; i < 1100; i++) {
        begin();
        commit();
    }
}

static void generic_only_reads(void **state)
{
    (void)state;
    assert_false(db_dialect_writes(catalog()->dialect));
    assert_false(db_begin(fx.pool, &transaction, &fx.err));
    assert_holds(fx.err.message, "cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ENGINES(learns_keys),
        ON_ENGINES(stores_values_exactly),
        ON_ENGINES(stores_other_types_from_text),
        ON_ENGINES(counts_matches_and_rolls_back),
        ON_ENGINES(names_the_fault),
        ON_ENGINES(never_commits_after_a_failure),
        ON_SQLITE(a_refused_commit_writes_nothing),
        ON_POSTGRESQL(a_refused_commit_writes_nothing),
        ON_SQLITE(repeats_statements),
        ON_SQLITE(a_second_writer_gives_up_in_time),
        ON_SQLITE(a_second_writer_is_woken_by_the_first),
        ON_SQLITE(a_late_commit_is_never_called_failed),
        TEST_ON(generic_only_reads, "generic sqlite", 1, SQLITE),
    };
    return run_engine_tests(tests);
}
