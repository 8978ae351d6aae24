/* What kind of thing one node of a tree is. It serves before the tree is resolved too, unlike
 * inspect.h. No state. */
#ifndef SQL_NODE_H
#define SQL_NODE_H

#include "sql/language.h"
#include "sql/tree.h"

/* Whether `expr`, which may be NULL, is that infix operator, or a call of that function. */
bool sql_is_infix(const struct sql_expr *expr, const char *words);
bool sql_is_call(const struct sql_expr *expr, const char *name);

/* The same for any of several. Each name is followed by a comma: "SUM,AVG,". */
bool sql_is_any_infix(const struct sql_expr *expr, const char *operators);
bool sql_calls_any(const struct sql_expr *expr, const char *names);

bool sql_is_literal(const struct sql_expr *expr);

/* Whether it is an aggregate of its query's groups, as opposed to a window's. */
bool sql_is_aggregate(const struct sql_expr *expr);

/* Whether it lists keys, when it stands in a GROUP BY: (a, b), ROLLUP(a, b) and their kin. */
bool sql_is_key_list(const struct sql_expr *expr);

bool sql_is_collate(const struct sql_expr *expr);

/* Whether it is a COLLATE under which an alias or a position still reads as it would alone. */
bool sql_collates_key(enum sql_dialect dialect, const struct sql_expr *expr);

/* Whether an argument only decides which other is the value, as the WHEN of a CASE does. */
bool sql_only_chooses(const struct sql_expr *expr, size_t index);

/* Whether it holds a window function of its own query. */
bool sql_has_window(const struct sql_expr *expr);

/* For an alias or ordinal of a select, the expression that it stands for; else `expr` itself. */
const struct sql_expr *sql_meaning(const struct sql_expr *expr);

/* The select that names a query's columns: itself, or its leftmost operand. */
const struct sql_query *sql_first_select(const struct sql_query *query);

/* Whether a query has a WITH, an ORDER BY or a limit. */
bool sql_has_own_clauses(const struct sql_query *query);

#endif
