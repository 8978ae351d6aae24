/* The batch write. Safe in any thread; it holds a connection only during the call. */
#ifndef DATA_WRITE_H
#define DATA_WRITE_H

#include "data/read.h"

enum write_op {
    WRITE_INSERT,
    WRITE_UPDATE,
    WRITE_DELETE,
    WRITE_HOLD, /* changes nothing, but the rows must exist, and stay until the batch ends */
};

struct field {
    const struct column *column;
    struct db_value value;
};

/* Everything is borrowed. The table has a primary key. */
struct write {
    enum write_op op;
    const struct table *table;
    const struct field *fields; /* for an insert or an update */
    size_t field_count;
    struct filters filters; /* for all but an insert: which rows of the caller's scope */
    bool may_match_none;    /* otherwise that fails the batch with ERROR_NOT_FOUND */

    /* Results, valid once the batch has succeeded */
    size_t affected;
    const struct db_value *key; /* of the inserted row, in the arena */
};

/* Applies the writes, all to tables of one connection, in order and in one transaction. Scope
 * columns are stamped on insert. Nothing is written unless it returns true, or fails with
 * ERROR_OUTCOME_UNKNOWN. It is never retried, and cancelling the job does not stop it. */
MUST_CHECK bool data_write(const struct data_access *access, struct write *writes, size_t count,
                           struct arena *arena, struct error *err);

/* Whether the column can store the value whole; fails as db_value_fits() does. */
MUST_CHECK bool data_value_fits(const struct column *column, const struct db_value *value,
                                struct error *err);

#endif
