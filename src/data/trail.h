/* The history and outbox rows of a change, written in its transaction. For this folder alone.
 * Failures go to batch->err. */
#ifndef DATA_TRAIL_H
#define DATA_TRAIL_H

#include "data/batch.h"

bool trail_wanted(const struct write *write);

/* `before` and `after` are whole rows as stored; an insert has no `before`, a delete no `after`. */
MUST_CHECK bool trail_record(const struct batch *batch, const struct write *write,
                             const struct db_value *before, const struct db_value *after);

#endif
