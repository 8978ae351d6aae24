/* What a batch write and its preview share: the checks that need no row, and the reads.
 * For this folder alone. Failures go to batch->err. */
#ifndef DATA_BATCH_H
#define DATA_BATCH_H

#include "base/crypto.h"
#include "data/source.h"
#include "data/write.h"

#define ROW_MEMORY_LIMIT (256 * MIB)

struct batch {
    const struct data_access *access;
    const struct source *source;
    struct db_transaction *transaction; /* NULL in a preview */
    struct arena *arena;
    struct error *err;
};

/* Policy, validation and sizes. */
MUST_CHECK bool batch_check(const struct batch *batch, const struct write *write);

/* Says in the error which of several rows it is about. Always false. */
bool batch_blame(const struct batch *batch, size_t index, size_t count);

/* The primary keys of the rows that the write matches in the caller's scope, locked if there is a
 * transaction. The scope is applied here; statements that follow go by key alone. */
MUST_CHECK bool batch_match(const struct batch *batch, const struct write *write,
                            struct db_rows *keys_out);

/* Whether the caller's scope has a row whose `columns` hold `values`. In a transaction nobody else
 * can then change that row, if the table is one that we can lock. */
MUST_CHECK bool batch_finds(const struct batch *batch, const struct table *table,
                            struct db_key columns, const struct db_value *values, bool *found_out);

/* Every column of the row with that primary key, as stored. It must be in the caller's scope.
 * Bytes in a SQLite column that has no type are only sized. */
MUST_CHECK bool batch_read_row(const struct batch *batch, const struct table *table,
                               const struct db_value *key, struct db_value **row_out);

/* Stands for the values of a stored row that a preview shows. */
MUST_CHECK bool batch_digest_row(const struct batch *batch, const struct table *table,
                                 const struct db_value *row, char digest[CRYPTO_DIGEST_TEXT_SIZE]);

#endif
