/* A private SQLite database in memory, where the parts of a stitched query meet. It is filled and
 * then only read. It belongs to the thread that opens it, which must use no other SQLite database
 * until it is closed. Its queries may call these, where `scale` counts decimal places:
 *
 *   tablechat_exact(x, scale)       x without the error that arithmetic on doubles left in it
 *   tablechat_round(x, scale)       x rounded as a decimal is: a half goes away from zero
 *   tablechat_to_units(x, scale)    x as an integer, in units of its last place
 *   tablechat_from_units(n, scale)  the reverse */
#ifndef DB_SCRATCH_H
#define DB_SCRATCH_H

#include "db/query.h"

/* For its tables, indexes and sorts together. */
#define DB_SCRATCH_MEMORY (256 * MIB)

struct db_scratch;

enum db_storage {
    DB_STORE_BY_TYPE,
    DB_STORE_INTEGER, /* every value is the canonical text of a 64-bit integer */
    DB_STORE_ID,      /* text, equal only byte for byte, with integers in their own order */
};

/* `timeout` is in seconds, for all that is done until it is closed. Borrows the job, which may
 * cancel any call. NULL on failure. */
struct db_scratch *db_scratch_open(struct job *job, int timeout, struct error *err);

/* Accepts NULL. */
void db_scratch_close(struct db_scratch *scratch);

/* Makes `table` of `rows`, with one storage for each column. Binary values become NULL. */
MUST_CHECK bool db_scratch_load(struct db_scratch *scratch, const struct db_table *table,
                                const enum db_storage *storages, const struct db_rows *rows,
                                struct error *err);

MUST_CHECK bool db_scratch_index(struct db_scratch *scratch, const struct db_table *table,
                                 struct db_key key, struct error *err);

/* A statement to print a query into; NULL without memory. */
struct db_sql *db_scratch_sql(struct arena *arena, const char *text);

/* As db_run_query(). From the first query on, nothing can change the database. */
MUST_CHECK bool db_scratch_query(struct db_scratch *scratch, const struct db_fenced_query *query,
                                 struct arena *arena, struct db_answer *answer_out,
                                 struct error *err);

/* Whether a query has met a decimal with more digits than a double holds. */
bool db_scratch_lost_digits(const struct db_scratch *scratch);

/* What a join makes of the rows of one side that pass their filter. */
struct db_tally {
    size_t rows;
    size_t unmatched; /* those whose key no row of the other side has, filtered out or not */
    size_t repeated;  /* those that match several rows */
    size_t repeats;   /* the rows that these become */
    bool both_repeat; /* some key has several rows on each side */
};

/* Each query gives the `key_width` columns of a key, any other values that must be equal, and then
 * whether that row passes its filter. */
MUST_CHECK bool db_scratch_tally(struct db_scratch *scratch, const char *const queries[2],
                                 size_t key_width, struct db_tally tallies_out[2],
                                 struct error *err);

#endif
