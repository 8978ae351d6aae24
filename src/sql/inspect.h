/* Small questions about a resolved tree, which several checks ask. No state. */
#ifndef SQL_INSPECT_H
#define SQL_INSPECT_H

#include "sql/node.h"
#include "sql/walk.h"

/* Whether `expr` is an equality of two values, in any spelling, an IN of one value included. */
bool sql_is_equality(const struct sql_expr *expr, const struct sql_expr *sides_out[2]);

/* Whether the text of a number is a zero: 0, -0.00. */
bool sql_is_zero(const char *number);

/* What `expr` is, apart from changes of case, padding, collation or type. */
const struct sql_expr *sql_unspelt(const struct sql_expr *expr);

/* That, if it is a column; or NULL. */
const struct sql_reference *sql_plain_column(const struct sql_expr *expr);

/* Whether the column is a primary or unique key, by itself or with the tenant's. */
bool sql_is_key(const struct table *table, const struct column *column);

/* The query behind a derived table or a CTE, or NULL. */
const struct sql_query *sql_source_query(const struct sql_source *source);

/* What to call a source that is not a join, in a message. */
const char *sql_source_title(const struct sql_source *source);

/* Whether a select gives a row for each group, or one for all its rows. */
bool sql_is_grouped(const struct sql_query *query);

/* Whether it is a select of aggregates with no GROUP BY. */
bool sql_is_one_group(const struct sql_query *query);

/* Whether its LIMIT is a plain number of rows. */
bool sql_row_limit(const struct sql_query *query, int64_t *limit_out);

/* Whether its form alone keeps it to one row. */
bool sql_is_single_row(const struct sql_query *query);

/* Calls `visit` for each source of a FROM clause that is not a join, from the left. */
void sql_each_source(const struct sql_source *from,
                     void (*visit)(void *context, const struct sql_source *source), void *context);

/* Calls `visit` for each condition that AND joins in a select's ON clauses, then in its WHERE. */
void sql_each_condition(const struct sql_query *select,
                        void (*visit)(void *context, const struct sql_expr *condition),
                        void *context);

/* Whether `test` holds for any expression in `query`. */
bool sql_holds(const struct sql_query *query, bool (*test)(const struct sql_expr *expr));

#endif
