/* Follows values of a stitched query down through CTEs and parts to the stored columns that they
 * copy, to tell whether a comparison is on a saved key. One thread at a time. */
#ifndef SQL_KEY_TRACE_H
#define SQL_KEY_TRACE_H

#include "sql/parts.h"

/* An expression, or else a column of a query. */
struct key_value {
    const struct sql_expr *expr;
    const struct sql_query *query;
    size_t index;
};

/* Pairs of values that must all be equal at once. */
struct key_pairs {
    struct key_value sides[2][STITCH_MAX_KEY_COLUMNS];
    size_t count; /* past the room above, they are no key */
};

void key_pairs_add(struct key_pairs *pairs, struct key_value left, struct key_value right);

/* Columns of two parts that a query compares, position by position. */
struct key_match {
    struct key_columns {
        size_t part;
        size_t indexes[STITCH_MAX_KEY_COLUMNS];
    } sides[2];
    size_t count;
    bool needs_index; /* SQLite would not make one of its own accord */
};

/* Start with `parts` and `arena`, which owns the matches. */
struct key_tracer {
    const struct sql_parts *parts;
    struct arena *arena;
    struct key_match *matches; /* of every key found so far */
    size_t match_count;
    size_t steps;
    bool failed; /* for lack of memory */
};

/* A bit for each pair that belongs to a saved key that is there whole. `unique_out` tells, for each
 * side, whether such a key says that its values never repeat there. */
unsigned key_tracer_find(struct key_tracer *tracer, const struct key_pairs *pairs,
                         bool unique_out[2]);

/* Whether every pair does. */
bool key_tracer_accepts(struct key_tracer *tracer, const struct key_pairs *pairs);

#endif
