/* How many decimal places each value of a statement has, so that SQLite, which has only doubles,
 * can be kept to exact decimals. One thread at a time. */
#ifndef SQL_AMOUNT_H
#define SQL_AMOUNT_H

#include "sql/gate.h"

enum { AMOUNT_FLOATING = -1 };

struct sql_amount {
    int scale;    /* or AMOUNT_FLOATING, as for a quotient and for what is no number */
    bool decimal; /* it is computed from a decimal column */
};

struct sql_amounts {
    struct sql_amount **outputs; /* by the query's id */
    struct arena *arena;
    bool failed;
    bool sums_inexactly; /* some SUM is of inexact values that come from decimals */
};

/* Reads the types and scales of the columns as they are now. The arena owns the result, which is
 * NULL without memory. The statement's own columns are outputs[0]. */
struct sql_amounts *sql_find_amounts(const struct sql_statement *statement, struct arena *arena);

struct sql_amount sql_amount_of(struct sql_amounts *amounts, const struct sql_expr *expr);

static inline bool sql_is_exact(struct sql_amount amount)
{
    return amount.decimal && amount.scale != AMOUNT_FLOATING;
}

#endif
