/* Visits the parts of a tree, each once, parents first. No state. */
#ifndef SQL_WALK_H
#define SQL_WALK_H

#include "sql/language.h"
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

/* Whether `expr`, which may be NULL, is that infix operator, or a call of that function. */
bool sql_is_infix(const struct sql_expr *expr, const char *words);
bool sql_is_call(const struct sql_expr *expr, const char *name);

/* Whether it is an aggregate of its query's groups, as opposed to a window's. */
bool sql_is_aggregate(const struct sql_expr *expr);

/* Whether it lists keys, when it stands in a GROUP BY: (a, b), ROLLUP(a, b) and their kin. */
bool sql_is_key_list(const struct sql_expr *expr);

/* Whether it is a COLLATE under which an alias or a position still reads as it would alone. */
bool sql_collates_key(enum sql_dialect dialect, const struct sql_expr *expr);

/* Whether it holds a window function of its own query. */
bool sql_has_window(const struct sql_expr *expr);

/* The select that names a query's columns: itself, or its leftmost operand. */
const struct sql_query *sql_first_select(const struct sql_query *query);

/* For an alias or ordinal of a select, the expression that it stands for; else `expr` itself. */
const struct sql_expr *sql_meaning(const struct sql_expr *expr);

#endif
