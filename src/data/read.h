/* The scoped read. Safe in any thread; it holds a connection only during the call. */
#ifndef DATA_READ_H
#define DATA_READ_H

#include "data/data.h"
#include "db/pool.h"

enum filter_op {
    FILTER_EQ,
    FILTER_NEQ,
    FILTER_GT,
    FILTER_GTE,
    FILTER_LT,
    FILTER_LTE,
    FILTER_CONTAINS,
    FILTER_IN,   /* takes one value or more, where those above take exactly one */
    FILTER_NULL, /* this and the next take none */
    FILTER_NOT_NULL,
};

struct filter {
    const struct column *column;
    enum filter_op op;
    const struct db_value *values; /* of the column's type, and not NULL */
    size_t value_count;
};

/* A row matches when every one does. */
struct filters {
    const struct filter *items;
    size_t count;
};

struct ordering {
    const struct column *column; /* NULL for the key's order */
    bool descending;             /* also for the key, which breaks ties */
};

/* Everything is borrowed, and every column is the table's own. */
struct read_intent {
    const struct table *table;
    const struct column *const *columns; /* at least one */
    size_t column_count;
    struct filters filters;
    struct ordering order;
    size_t limit; /* or DB_WHOLE */
    size_t offset;
    size_t max_value_size;  /* as for db_sql_select(); 0 for whole values */
    bool binary_sizes_only; /* no binary value is fetched, however small */
    size_t *unreadable;     /* if not NULL, gains the number of values that would not decrypt */
    size_t byte_budget;     /* as for db_sql_end_select(); 0 for none */
};

/* Reads the matching rows of the caller's scope, in a stable order. The arena owns them.
 * Encrypted values arrive decrypted or masked. ERROR_DENIED for a missing claim, or a column that
 * view.h does not show; otherwise as db_read().
 */
MUST_CHECK bool data_read(const struct data_access *access, const struct read_intent *intent,
                          struct arena *arena, struct db_rows *rows_out, struct error *err);

#endif
