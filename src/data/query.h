/* Gated queries: outside SQL, run within the caller's scope. Safe in any thread; a connection is
 * held only during query_run(). */
#ifndef DATA_QUERY_H
#define DATA_QUERY_H

#include "data/data.h"
#include "db/query.h"
#include "sql/gate.h"

/* What an access may query in one connection. The arena owns the list of tables, which may be
 * empty, and the view borrows `access`. */
MUST_CHECK bool query_view(const struct data_access *access, size_t connection, struct arena *arena,
                           struct sql_view *view_out, struct error *err);

/* The same with every role at once, for checking a configuration. */
MUST_CHECK bool query_widest_view(const struct data *data, size_t connection, struct arena *arena,
                                  struct sql_view *view_out, struct error *err);

/* Text that has passed the gate for one access. */
struct query {
    const struct data_access *access;
    size_t connection;
    const struct sql_statement *statement;
    struct stitched *stitched; /* if set, it has no connection, and is for stitched.h to run */
};

/* Touches no database. The arena owns the query, which borrows `access` and `text`. Fails as
 * sql_gate() does. */
MUST_CHECK bool query_check(const struct data_access *access, size_t connection, const char *text,
                            struct arena *arena, struct query *query_out, struct error *err);

/* Appends to `sql` the statement that query_run() sends. */
MUST_CHECK bool query_print(const struct query *query, size_t row_cap, struct db_sql *sql,
                            struct arena *arena, struct error *err);

struct query_column {
    const char *name;
    enum db_type type; /* DB_NULL if unknown */
    bool masked;
};

/* Gives each output a name of its own. The arena owns the columns; NULL without memory. */
struct query_column *query_name_columns(struct sql_outputs outputs, const enum db_type *types,
                                        struct arena *arena);

struct query_result {
    const struct query_column *columns; /* rows.column_count of them */
    struct db_rows rows;                /* with `more` if a cap left rows out */
    bool hit_byte_cap;
    size_t unreadable; /* values that would not decrypt */
};

/* The arena owns the result. Encrypted values arrive decrypted or masked. ERROR_DENIED for a
 * missing claim; otherwise as db_run_query(). */
MUST_CHECK bool query_run(const struct query *query, size_t row_cap, size_t byte_cap,
                          struct arena *arena, struct query_result *result_out, struct error *err);

#endif
