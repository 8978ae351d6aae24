/* Which parts each value of a stitched query's final statement is made from. One thread at a time.
 * A set of parts has a bit for each. */
#ifndef SQL_LINEAGE_H
#define SQL_LINEAGE_H

#include "sql/parts.h"

struct lineage {
    unsigned rows;      /* the parts whose rows it varies with */
    unsigned summaries; /* those that reach it only through a one-row aggregate */
    unsigned amounts;   /* those of `rows` that give its value, and do not only choose it */
    uint64_t joins;     /* by lineage_bit(), the selects that it came through ungrouped */
    bool blended;       /* one value is computed from several parts, as in a.x - b.y */
    bool stacked;       /* a UNION takes it from one part in some rows, and another in others */
};

struct query_lineage {
    struct lineage *outputs;
    unsigned rows;       /* the parts that its rows stand for; none for a one-row aggregate */
    unsigned outer_rows; /* those that it reads from enclosing queries */
    size_t pass;
};

struct lineages {
    const struct sql_parts *parts;
    struct arena *arena;
    struct query_lineage *queries; /* by id */
    size_t pass;
    bool changed, failed;
};

/* The arena owns the result. A recursive CTE that is too tangled to follow is refused. */
MUST_CHECK bool lineages_find(const struct sql_parts *parts, struct arena *arena,
                              struct lineages *lineages_out, struct error *err);

struct lineage lineage_of(struct lineages *lineages, const struct sql_expr *expr);

/* The parts that the rows of a source stand for. */
unsigned lineage_rows(struct lineages *lineages, const struct sql_source *source);

/* Past 64 queries, some share a bit, which can only cause a needless warning. */
static inline uint64_t lineage_bit(const struct sql_query *query)
{
    return UINT64_C(1) << query->id % 64;
}

#endif
