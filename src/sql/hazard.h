/* Whether a statement can fail on some rows and not on others. An optimiser may evaluate an
 * expression before the scope's conditions, and its error would then tell of a row outside the
 * scope. Only what is known never to fail counts as safe. No state. */
#ifndef SQL_HAZARD_H
#define SQL_HAZARD_H

#include "sql/gate.h"

/* The earliest stage at which something that can fail may be evaluated. */
enum sql_hazard {
    HAZARD_NONE,
    HAZARD_IN_OUTPUT,  /* the statement's own select list and aggregates */
    HAZARD_IN_SORTING, /* its keys, which may be computed for one table before the joins */
    HAZARD_IN_FILTER,  /* any condition, and anything in an inner query */
};

enum sql_hazard sql_find_hazard(const struct sql_statement *statement);

/* Whether the table's rows must be scoped behind an optimiser barrier. */
bool sql_needs_barrier(enum sql_dialect dialect, enum sql_hazard hazard, const struct table *table);

/* Whether `expr` is a comparison, BETWEEN or IN that cannot fail, and is never true of a NULL. */
bool sql_is_plain_comparison(enum sql_dialect dialect, const struct sql_expr *expr);

#endif
