/* Visits the parts of a tree, each once, parents first. No state. */
#ifndef SQL_WALK_H
#define SQL_WALK_H

#include "sql/tree.h"

/* Any function may be NULL. One that returns false skips what lies inside that part.
 * A walk follows no resolved pointer: not to a CTE from its use, nor from EXPR_OUTPUT. */
struct sql_visitor {
    bool (*query)(void *context, const struct sql_query *query);
    bool (*source)(void *context, const struct sql_source *source);
    bool (*expr)(void *context, const struct sql_expr *expr);
    void *context;
};

/* Each accepts NULL. */
void sql_walk_query(const struct sql_visitor *visitor, const struct sql_query *query);
void sql_walk_source(const struct sql_visitor *visitor, const struct sql_source *source);
void sql_walk_expr(const struct sql_visitor *visitor, const struct sql_expr *expr);

void sql_walk_list(const struct sql_visitor *visitor, struct sql_list list);
void sql_walk_order(const struct sql_visitor *visitor, struct sql_order order);
void sql_walk_window(const struct sql_visitor *visitor, const struct sql_window *window);

#endif
