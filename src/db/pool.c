#include "db/pool.h"

#include "base/clock.h"
#include "db/draft.h"
#include "db/lease.h"
#include "db/sqlite_hook.h"

#include <stdlib.h>

#define DRAFT_LIMIT (1024 * MIB)

struct db_pool {
    struct db_options options;
    pthread_mutex_t mutex;
    pthread_cond_t changed, writer_left;
    struct db_connection *idle; /* the last one used comes first */
    int lent;                   /* including those that are still connecting */
    int writers;
    bool has_one_writer; /* known once a connection has come back */
};

static bool make_locks(struct db_pool *pool)
{
    if (!clock_cond_init(&pool->changed))
        return false;
    if (clock_cond_init(&pool->writer_left)) {
        if (pthread_mutex_init(&pool->mutex, NULL) == 0)
            return true;
        pthread_cond_destroy(&pool->writer_left);
    }
    pthread_cond_destroy(&pool->changed);
    return false;
}

struct db_pool *db_pool_new(const struct db_options *options)
{
    struct db_pool *pool = calloc(1, sizeof *pool);
    if (pool == NULL || !db_sqlite_install_hook() || !make_locks(pool)) {
        free(pool);
        return NULL;
    }
    pool->options = *options;
    return pool;
}

void db_pool_free(struct db_pool *pool)
{
    if (pool == NULL)
        return;
    while (pool->idle != NULL) {
        struct db_connection *connection = pool->idle;
        pool->idle = connection->next_idle;
        db_disconnect(connection);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_cond_destroy(&pool->writer_left);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

struct waiter {
    struct db_pool *pool;
    bool cancelled;
};

static void stop_waiting(void *argument)
{
    struct waiter *waiter = argument;
    pthread_mutex_lock(&waiter->pool->mutex);
    waiter->cancelled = true;
    pthread_cond_broadcast(&waiter->pool->changed);
    pthread_mutex_unlock(&waiter->pool->mutex);
}

/* An idle connection of that use. Failing that, the longest idle one if it has to make room. */
static struct db_connection *take_idle(struct db_pool *pool, enum db_use use)
{
    struct db_connection **link = &pool->idle;
    if (*link == NULL)
        return NULL;
    int open = pool->lent + 1;
    for (; (*link)->use != use && (*link)->next_idle != NULL; link = &(*link)->next_idle)
        open++;
    struct db_connection *connection = *link;
    if (connection->use != use && open <= pool->options.size)
        return NULL;
    *link = connection->next_idle;
    return connection;
}

/* Waits for the right to hold a connection, which may come with an idle one of any use. */
static bool reserve(struct db_pool *pool, struct job *job, enum db_use use,
                    struct db_connection **idle_out, struct error *err)
{
    struct waiter waiter = { pool, false };
    int64_t deadline = clock_ms() + pool->options.timeout * 1000LL;
    if (job != NULL && !job_enter_blocking(job, stop_waiting, &waiter, err))
        return false;
    pthread_mutex_lock(&pool->mutex);
    while (pool->lent >= pool->options.size && !waiter.cancelled &&
           clock_wait(&pool->changed, &pool->mutex, deadline))
        continue;
    bool reserved = pool->lent < pool->options.size;
    pool->lent += reserved;
    *idle_out = reserved ? take_idle(pool, use) : NULL;
    pthread_mutex_unlock(&pool->mutex);
    if (job != NULL)
        job_leave_blocking(job);
    if (!reserved && (job == NULL || job_check(job, err))) {
        db_fault_report(DB_FAULT_BUSY, pool->options.name, NULL, err);
        error_detail(err, "all %d connections stayed in use for %d s", pool->options.size,
                     pool->options.timeout);
    }
    return reserved;
}

/* Ends a reservation, whether or not it came to hold a connection. */
static void give_back(struct db_pool *pool, struct db_connection *connection)
{
    if (connection != NULL && connection->broken) {
        db_disconnect(connection);
        connection = NULL;
    }
    pthread_mutex_lock(&pool->mutex);
    if (connection != NULL) {
        pool->has_one_writer = connection->engine->has_one_writer;
        connection->next_idle = pool->idle;
        pool->idle = connection;
    }
    pool->lent--;
    pthread_cond_signal(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
}

void db_release(struct db_pool *pool, struct db_connection *connection)
{
    if (connection != NULL)
        give_back(pool, connection);
}

struct db_connection *db_lease(struct db_pool *pool, struct job *job, enum db_use use,
                               db_work *work, void *argument, struct error *err)
{
    struct db_connection *connection;
    if (!reserve(pool, job, use, &connection, err))
        return NULL;
    if (connection != NULL && (connection->use != use || db_session_is_stale(connection))) {
        db_disconnect(connection);
        connection = NULL;
    }
    for (bool retried = false;; retried = true) {
        if (connection == NULL && (connection = db_connect(&pool->options, use, err)) == NULL)
            break;
        if (work(connection, job, argument, err))
            return connection;
        if (retried || !connection->broken || err->code == ERROR_CANCELLED)
            break;
        /* Never another idle one: after a restart they are all as dead as this. */
        db_disconnect(connection);
        connection = NULL;
    }
    give_back(pool, connection);
    return NULL;
}

static bool admits_writer(const struct db_pool *pool)
{
    return pool->writers == 0 || !pool->has_one_writer;
}

bool db_enter_writing(struct db_pool *pool, struct error *err)
{
    int64_t deadline = clock_ms() + pool->options.timeout * 1000LL;
    pthread_mutex_lock(&pool->mutex);
    while (!admits_writer(pool) && clock_wait(&pool->writer_left, &pool->mutex, deadline))
        continue;
    bool admitted = admits_writer(pool);
    pool->writers += admitted;
    pthread_mutex_unlock(&pool->mutex);
    if (!admitted) {
        db_fault_report(DB_FAULT_BUSY, pool->options.name, NULL, err);
        error_detail(err, "other writes went on for %d s", pool->options.timeout);
    }
    return admitted;
}

void db_leave_writing(struct db_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    pool->writers--;
    pthread_cond_signal(&pool->writer_left);
    pthread_mutex_unlock(&pool->mutex);
}

static bool with_connection(struct db_pool *pool, struct job *job, db_work *work, void *argument,
                            struct error *err)
{
    struct db_connection *connection = db_lease(pool, job, DB_ORDINARY, work, argument, err);
    db_release(pool, connection);
    return connection != NULL;
}

struct read {
    const struct db_sql *sql;
    struct arena *arena;
    struct db_rows *rows_out;
};

static bool read_rows(struct db_connection *connection, struct job *job, void *argument,
                      struct error *err)
{
    const struct read *read = argument;
    return db_run(connection, job, read->sql, read->arena, read->rows_out, NULL, err);
}

bool db_read(struct db_pool *pool, struct job *job, const struct db_sql *sql, struct arena *arena,
             struct db_rows *rows_out, struct error *err)
{
    struct read read = { sql, arena, rows_out };
    return with_connection(pool, job, read_rows, &read, err);
}

/* Standard SQL has no SELECT without a table, but every driver can look a table up. */
static SQLRETURN look_up_no_table(SQLHSTMT statement, const void *argument)
{
    (void)argument;
    return SQLTables(statement, NULL, 0, NULL, 0, (SQLCHAR *)"tablechatping", SQL_NTS, NULL, 0);
}

static bool ping(struct db_connection *connection, struct job *job, void *scratch,
                 struct error *err)
{
    struct db_rows rows;
    if (connection->dialect->ping == NULL)
        return db_call(connection, job, look_up_no_table, NULL, scratch, &rows, err);
    return db_query(connection, job, connection->dialect->ping, scratch, &rows, err);
}

bool db_ping(struct db_pool *pool, struct job *job, struct error *err)
{
    struct arena *scratch = arena_new(MIB);
    bool ok = scratch != NULL ? with_connection(pool, job, ping, scratch, err) : fail_memory(err);
    arena_free(scratch);
    return ok;
}

struct catalog_read {
    struct arena *arena;
    const struct db_catalog *catalog;
};

static bool read_catalog(struct db_connection *connection, struct job *job, void *argument,
                         struct error *err)
{
    struct catalog_read *read = argument;
    struct db_draft draft = { .arena = arena_new(DRAFT_LIMIT), .dialect = connection->dialect };
    if (draft.arena == NULL)
        return fail_memory(err);
    bool ok = connection->dialect->read_catalog(connection, job, &draft, err) &&
              ((read->catalog = db_draft_finish(&draft, read->arena)) != NULL || fail_memory(err));
    arena_free(draft.arena);
    return ok;
}

bool db_read_catalog(struct db_pool *pool, struct job *job, struct arena *arena,
                     const struct db_catalog **catalog_out, struct error *err)
{
    struct catalog_read read = { arena, NULL };
    bool ok = with_connection(pool, job, read_catalog, &read, err);
    *catalog_out = read.catalog;
    return ok;
}
