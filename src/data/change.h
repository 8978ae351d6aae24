/* The values that one write puts into one row. For this folder alone.
 * Failures go to batch->err. */
#ifndef DATA_CHANGE_H
#define DATA_CHANGE_H

#include "data/batch.h"

/* Owned by the batch's arena. */
struct change {
    const struct write *write;
    struct db_assignment *assignments; /* as they will be stored: the fields, then our own */
    size_t count;
};

/* Encrypts the write's fields, and adds the scope, populated and soft-delete columns. */
MUST_CHECK bool change_build(const struct batch *batch, const struct write *write,
                             struct change *change_out);

/* Whether a field is part of a reference. */
bool change_sets_reference(const struct change *change);

/* Whether it is an insert that leaves part of a reference to the column's default. */
bool change_defaults_reference(const struct change *change);

/* Fails unless each reference that the change sets points at a row that the caller can see.
 * Coming before the database's own check, it makes another tenant's row read as an absent one.
 * `row` holds the values of columns that the change leaves alone: the old row for an update; for an
 * insert NULL, and then the new row if change_defaults_reference(). */
MUST_CHECK bool change_check_references(const struct batch *batch, const struct change *change,
                                        const struct db_value *row);

#endif
