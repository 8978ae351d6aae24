/* A stitched query and one run of it, with the steps that their files share. For this folder alone;
 * one thread. Failures go to stitching->err.
 */
#ifndef DATA_STITCHED_STATE_H
#define DATA_STITCHED_STATE_H

#include "data/stitched.h"
#include "db/scratch.h"
#include "sql/amount.h"
#include "sql/links.h"

/* The final query sees it as a table. */
struct part {
    struct query query;
    struct table table;
    struct db_table db;
    struct db_column *columns; /* those of `db`, whose types only a run can fill */
    bool *used;                /* for each column, whether the final query reads it */
};

struct stitched {
    struct part parts[STITCH_MAX_PARTS];
    struct sql_parts sql;
    struct sql_view view;
    struct sql_links links;
};

struct fetched {
    struct query_result result;
    enum db_storage *storages;
};

struct stitching {
    struct stitched *stitched;
    const struct data_access *access;
    struct arena *work; /* owns the parts' rows, and ends with the run */
    struct error *err;
    struct fetched fetched[STITCH_MAX_PARTS];
    struct db_scratch *scratch;
    struct sql_amounts *amounts;
    const struct part *inexact_part; /* and its first column whose digits are not all kept */
    size_t inexact_column;
};

/* Gives the parts' columns their types, from the fetched rows, and fills the scratch database. */
MUST_CHECK bool stitching_load(struct stitching *stitching);

/* Closes the scratch database. The arena owns the review. */
MUST_CHECK bool stitching_review(struct stitching *stitching, const struct query_result *result,
                                 const char *question, struct arena *arena,
                                 struct query_review *review_out);

#endif
