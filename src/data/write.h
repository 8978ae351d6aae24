/* The batch write. Safe in any thread; it holds a connection only during a call. */
#ifndef DATA_WRITE_H
#define DATA_WRITE_H

#include "data/read.h"

enum write_op {
    WRITE_HOLD = ACTION_READ, /* changes nothing, but the rows must exist until the batch ends */
    WRITE_INSERT = ACTION_INSERT,
    WRITE_UPDATE = ACTION_UPDATE,
    WRITE_DELETE = ACTION_DELETE,
};

struct field {
    const struct column *column;
    struct db_value value; /* plaintext */
};

/* Everything is borrowed. The table has a primary key. */
struct write {
    enum write_op op;
    const struct table *table;
    const struct field *fields; /* for an insert or an update; each column at most once */
    size_t field_count;
    struct filters filters; /* for all but an insert: which rows of the caller's scope */
    bool may_match_none;    /* otherwise that fails the batch with ERROR_NOT_FOUND */

    /* Set by data_preview(), for an update or a delete */
    const struct db_value *before; /* for each of the table's columns; NULL where none is shown */
    const char *before_digest;

    /* Valid once data_write() has succeeded */
    const struct db_value *key; /* of the inserted row */
};

/* Applies the writes, all to tables of one connection, in order and in one transaction, with their
 * history and outbox rows. Nothing is written unless it returns true, or fails with
 * ERROR_OUTCOME_UNKNOWN. It is never retried, and cancelling the job does not stop it.
 * The arena owns the results. */
MUST_CHECK bool data_write(const struct data_access *access, struct write *writes, size_t count,
                           struct arena *arena, struct error *err);

/* Writes nothing, but fails for what it can already tell would fail data_write(). Each update and
 * delete must match one row, and no two the same. It notes that row as the caller sees it, and
 * data_write() then fails if the row has changed. The arena owns what it notes. */
MUST_CHECK bool data_preview(const struct data_access *access, struct write *writes, size_t count,
                             struct arena *arena, struct error *err);

/* Whether a value is short enough for the column and for its max-length, once any encryption is
 * allowed for. Fails as db_value_fits() does. */
MUST_CHECK bool data_value_fits(const struct column *column, const struct db_value *value,
                                struct error *err);

/* "insert", "update" or "delete". */
const char *write_op_name(enum write_op op);

#endif
