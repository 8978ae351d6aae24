/* Runs a query that the gate printed, behind a fence that holds even if the gate failed: a
 * read-only transaction, a timeout, caps, and a rollback. Any thread may call it; only data/ does.
 */
#ifndef DB_QUERY_H
#define DB_QUERY_H

#include "db/pool.h"

/* Everything is borrowed. */
struct db_fenced_query {
    /* One SELECT with no declared items, whose columns are named tablechat_0, tablechat_1 and so
     * on. On MariaDB and MySQL it must itself end in a LIMIT of at most one past the row cap, since
     * a wrapper would lose its order. */
    const struct db_sql *sql;
    size_t column_count;
    /* For each column, the stored one that it copies, or NULL if it is computed. */
    const struct db_column *const *origins;
    size_t row_cap;
    size_t byte_cap; /* for all values together */
};

struct db_answer {
    struct db_rows rows; /* with `more` if either cap left rows out; binary values are only sized */
    const enum db_type *types; /* of each column; DB_NULL where neither engine nor values tell */
    bool hit_byte_cap;
};

/* The arena owns the answer. Failure is as for db_read(), and its message names the kind of
 * mistake. An answer that the engine is known to have cut short is a failure, and so is a first row
 * that alone passes the byte cap. Text is refused unread if it has a comment, a semicolon, INTO, $
 * or { outside its quotes, or a lone backslash before a quote where that could escape it. */
MUST_CHECK bool db_run_query(struct db_pool *pool, struct job *job,
                             const struct db_fenced_query *query, struct arena *arena,
                             struct db_answer *answer_out, struct error *err);

/* Whether the fence can be put up, which db_run_query() also confirms on each new connection.
 * `knows_zone_out` is false if the server could not be told the rules of the process's time zone,
 * so that queries would put some moments at the wrong local time. */
MUST_CHECK bool db_check_fence(struct db_pool *pool, struct job *job, bool *knows_zone_out,
                               struct error *err);

#endif
