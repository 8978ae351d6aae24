/* Measures a join key on the live databases. It reads every tenant's rows, so only the admin
 * command may call it, and nothing but counts comes out. Any thread. */
#ifndef DATA_KEY_PROBE_H
#define DATA_KEY_PROBE_H

#include "data/data.h"

/* Of the rows that some caller could see. Where the table has tenants, one value in two tenants
 * counts as two values. */
struct key_figures {
    uint64_t rows;
    uint64_t rows_with_null;
    uint64_t values;   /* distinct ones */
    uint64_t repeated; /* those in more than one row */
    uint64_t most_rows;

    /* Distinct values that were looked for on the other side, and how many were there. Where both
     * tables have tenants, a value must be in the same one. */
    size_t sought, found;
    bool is_sample;
};

/* The counts are exact. Memory does not grow with the tables, and the number of statements, each
 * under the statement timeout, is bounded. Fails as db_read() does. */
MUST_CHECK bool key_probe(const struct data *data, struct job *job, const struct stitch_key *key,
                          struct key_figures *from_out, struct key_figures *to_out,
                          struct error *err);

#endif
