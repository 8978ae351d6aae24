/* Connections to one database, and the statements that run on them. Any thread may use a pool.
 * Only data/ calls this, apart from the admin command's own set-up work.
 *
 * Every message is our own. A database that is down, busy or past the timeout gives
 * ERROR_UNAVAILABLE. A value or a change that it refuses gives ERROR_INVALID_REQUEST, naming the
 * kind of fault. Driver codes go in the detail. Driver text goes in the detail when connecting,
 * less any password, and otherwise in data_detail. */
#ifndef DB_POOL_H
#define DB_POOL_H

#include "base/job.h"
#include "db/statement.h"

struct db_pool;
struct db_transaction;

/* Borrowed for the life of the pool. */
struct db_options {
    const char *name;                 /* for messages */
    const char *odbc;                 /* the pool adds the options that the driver needs */
    const char *folder;               /* where a relative SQLite path starts */
    const struct db_dialect *dialect; /* NULL to detect it */
    int size;                         /* the most connections at once */
    int timeout;                      /* seconds for a statement; also bounds waits */
};

/* Row r has its values at values[r * column_count]. */
struct db_rows {
    struct db_value *values;
    size_t column_count;
    size_t count;
    bool more; /* the limit or the byte budget left rows out */
};

struct db_assignment {
    const struct db_column *column;
    struct db_value value;
};

/* Sets what drivers can be told only through the environment. Call it before any thread starts.
 * False without memory. */
MUST_CHECK bool db_prepare_process(void);

/* Connects only when first used. NULL without memory. */
struct db_pool *db_pool_new(const struct db_options *options);

/* No call may be running. Accepts NULL. */
void db_pool_free(struct db_pool *pool);

/* The arena owns the catalog. */
MUST_CHECK bool db_read_catalog(struct db_pool *pool, struct job *job, struct arena *arena,
                                const struct db_catalog **catalog_out, struct error *err);

/* Whether the database answers. */
MUST_CHECK bool db_ping(struct db_pool *pool, struct job *job, struct error *err);

/* Runs a SELECT, holding a connection only for the call. It tries once more if the connection was
 * dead, and stops when the job is cancelled. The arena owns the rows. */
MUST_CHECK bool db_read(struct db_pool *pool, struct job *job, const struct db_sql *sql,
                        struct arena *arena, struct db_rows *rows_out, struct error *err);

/* Takes a live connection until db_commit() or db_rollback(), which each end the transaction
 * whatever happens. Meanwhile the thread must make no other call on the pool. Nothing in a
 * transaction is retried or cancelled; after any failure, roll back. */
MUST_CHECK bool db_begin(struct db_pool *pool, struct db_transaction **transaction_out,
                         struct error *err);

MUST_CHECK bool db_transaction_read(struct db_transaction *transaction, const struct db_sql *sql,
                                    struct arena *arena, struct db_rows *rows_out,
                                    struct error *err);

/* Whether db_sql_hold_rows() would work on the table: it is no view, and the account may. */
MUST_CHECK bool db_can_hold(struct db_transaction *transaction, const struct db_table *table,
                            struct arena *arena, bool *can_out, struct error *err);

/* Runs an UPDATE, a DELETE or DDL. An update to the same value counts as a match. */
MUST_CHECK bool db_execute(struct db_transaction *transaction, const struct db_sql *sql,
                           size_t *matched_out, struct error *err);

/* Inserts one row. `key_out` gets a value, owned by the arena, for each primary-key column. */
MUST_CHECK bool db_insert(struct db_transaction *transaction, const struct db_table *table,
                          const struct db_assignment *assignments, size_t count,
                          struct arena *arena, struct db_value *key_out, struct error *err);

/* ERROR_OUTCOME_UNKNOWN if the connection died; after any other failure nothing was written. */
MUST_CHECK bool db_commit(struct db_transaction *transaction, struct error *err);
void db_rollback(struct db_transaction *transaction);

#endif
