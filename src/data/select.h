/* Prints the SELECT behind every read and write, always within the caller's scope.
 * For this folder alone: it does not ask whether the caller may see the columns. */
#ifndef DATA_SELECT_H
#define DATA_SELECT_H

#include "data/read.h"

/* What others may not do to the selected rows until the transaction ends. */
enum row_lock {
    LOCK_NONE,
    LOCK_SHARED,    /* change them */
    LOCK_EXCLUSIVE, /* change or lock them */
};

/* The arena owns the statement, which borrows the intent's values. */
MUST_CHECK bool select_print(const struct data_access *access, const struct read_intent *intent,
                             enum row_lock lock, struct arena *arena, struct db_sql **sql_out,
                             struct error *err);

#endif
