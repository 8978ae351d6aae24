/* Stitched queries: parts that each run in their own database, within the caller's scope, and a
 * final query over their rows. Safe in any thread; at most one connection is held at a time. */
#ifndef DATA_STITCHED_H
#define DATA_STITCHED_H

#include "data/review.h"
#include "sql/parts.h"

/* Outside text. */
struct part_text {
    const char *name, *connection, *sql;
};

/* Gates every part and the final query `text`, and holds that to the saved keys. Touches no
 * database. The arena owns the query, which has `stitched` set, borrows the access and the texts,
 * and is for one thread. Fails as query_check() does. */
MUST_CHECK bool stitched_check(const struct data_access *access, const struct part_text *parts,
                               size_t part_count, const char *text, struct arena *arena,
                               struct query *query_out, struct error *err);

/* As query_run(). A part past a cap fails with ERROR_TOO_LARGE. The second pass needs the parts'
 * rows, so it is done here, as query_review(), unless `review_out` is NULL. */
MUST_CHECK bool stitched_run(const struct query *query, size_t row_cap, size_t byte_cap,
                             const char *question, struct arena *arena,
                             struct query_result *result_out, struct query_review *review_out,
                             struct error *err);

#endif
