/* Runs a test on each real engine, in an emptied database. One test at a time. */
#ifndef TESTS_DB_FIXTURE_H
#define TESTS_DB_FIXTURE_H

#include "db/dialect.h"
#include "db/pool.h"

#include <setjmp.h>
#include <stdarg.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum engine { SQLITE, POSTGRESQL, MARIADB };

struct target {
    enum engine engine;
    bool generic;
};
extern struct target targets[2][3];

#define TEST_ON(test, label, generic, engine)                                                      \
    {                                                                                              \
#test " on " label, test, fixture_start, fixture_end, &targets[generic][engine]            \
    }
#define ON_SQLITE(test) TEST_ON(test, "sqlite", 0, SQLITE)
#define ON_POSTGRESQL(test) TEST_ON(test, "postgresql", 0, POSTGRESQL)
#define ON_MARIADB(test) TEST_ON(test, "mariadb", 0, MARIADB)
#define ON_SERVERS(test) ON_POSTGRESQL(test), ON_MARIADB(test)
#define ON_ENGINES(test) ON_SQLITE(test), ON_SERVERS(test)
#define ON_ALL(test)                                                                               \
    ON_ENGINES(test), TEST_ON(test, "generic sqlite", 1, SQLITE),                                  \
        TEST_ON(test, "generic postgresql", 1, POSTGRESQL),                                        \
        TEST_ON(test, "generic mariadb", 1, MARIADB)

struct fixture {
    enum engine engine;
    bool generic;
    struct arena *arena;
    const char *folder;
    struct db_options options;
    struct db_pool *pool;  /* the one under test */
    struct db_pool *admin; /* never generic */
    const struct db_dialect *admin_dialect;
    const struct db_catalog *catalog; /* as of the last call of table() */
    struct job job;
    struct error err;
};
extern struct fixture fx;

int fixture_start(void **state);
int fixture_end(void **state);

/* Whether Oracle's MySQL stands in MariaDB's place. Only that engine's tests are then run. */
bool on_mysql(void);
#define run_engine_tests(tests)                                                                    \
    (cmocka_set_test_filter(on_mysql() ? "* on *mariadb" : "*"),                                   \
     cmocka_run_group_tests(tests, NULL, NULL))

/* Shows the fixture's error if the call fails. */
#define assert_ok(call) check_ok(call, __FILE__, __LINE__)
void check_ok(bool ok, const char *file, int line);

#define assert_holds(text, part) check_holds(text, part, __FILE__, __LINE__)
void check_holds(const char *text, const char *part, const char *file, int line);

const char *by_engine(const char *sqlite, const char *postgresql, const char *mariadb);
const char *format(const char *form, ...) PRINTF_LIKE(1, 2);

/* The table of MariaDB's or MySQL's sessions. */
const char *process_list(void);

/* The type of a primary key that the engine numbers. */
const char *key_type(void);

/* Replaces the pool under test with one made from the fixture's options. Skips the test if its
 * engine has no server, as does everything below. */
void reopen(void);

/* Run a statement through the admin pool. On MariaDB, " stands for `. */
void run(const char *form, ...) PRINTF_LIKE(1, 2);
const char *ask(const char *text);

/* A statement for the pool under test. */
struct db_sql *statement(const char *text);

const struct db_catalog *catalog(void);
const struct db_table *table(const char *name);
const struct db_column *column(const struct db_table *of, const char *name);
const struct db_value *parsed(const struct db_column *of, const char *text);

struct db_rows rows_of(const struct db_sql *sql);

/* The values of a result, with | between those of a row and a space between rows. */
const char *spelled(struct db_rows rows);

/* "SELECT name FROM table t0". */
struct db_sql *select_column(const struct db_table *from, const char *name, size_t max_size);

/* Ends a statement from select_column() with ORDER BY id, and gives its result. */
const char *in_id_order(struct db_sql *sql, const struct db_table *from);

/* The ids of the rows in which a column compares so with `text`. */
const char *ids_where(const struct db_table *from, const char *name, enum db_comparison comparison,
                      const char *text);

#endif
