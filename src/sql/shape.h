/* Numbers trees so that two get one number exactly when they say the same: whatever their aliases,
 * qualifiers, layout, and the order around AND, OR, =, + and *. Time is linear in their size.
 * One thread at a time. Start with `{ .arena = arena, .dialect = dialect }`. */
#ifndef SQL_SHAPE_H
#define SQL_SHAPE_H

#include "sql/tree.h"

enum sql_likeness {
    LIKENESS_EXACT, /* the same value from the same rows */
    /* The same formula over the same stored columns, wherever it stands: derived tables and CTEs
     * are seen through, and windows and guards against zero are left out. */
    LIKENESS_FORMULA,
    /* The same, also leaving out the FILTER or CASE that narrows an aggregate to some rows. */
    LIKENESS_ANY_ROWS,
};

struct sql_shapes {
    struct arena *arena;
    enum sql_dialect dialect;
    bool failed; /* memory ran out, and the numbers mean nothing */

    struct sql_shape_slot *slots;
    size_t capacity, count, depth;
};

/* A tree must outlive the `shapes` that has seen it. */
size_t sql_expr_shape(struct sql_shapes *shapes, const struct sql_expr *expr,
                      enum sql_likeness likeness);
size_t sql_query_shape(struct sql_shapes *shapes, const struct sql_query *query);

#endif
