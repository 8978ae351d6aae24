/* Which rows of a select's sources follow from which. Once some columns are taken as given, keys,
 * cardinalities and conditions narrow other sources to one row. Where they do not tell, a source
 * gets the benefit of the doubt, and counts as narrowed. One thread at a time. */
#ifndef SQL_GRAIN_H
#define SQL_GRAIN_H

#include "sql/shape.h"

/* Shared by all the grains of a statement. Start with `shapes` and `semantics`. */
struct grain_work {
    struct sql_shapes shapes; /* with the arena, and with `failed` if memory ran out */
    const struct semantics *semantics;
    size_t steps, depth;
};

struct grain_column {
    bool given;
    bool points; /* it is matched with another table's key */
    bool joins;  /* it is matched with a column that is no key */
    bool summed; /* for the caller's use */
};

struct grain_member {
    const struct sql_source *source;
    struct grain_column *columns;
    size_t width;
    bool single;     /* it is down to one row */
    bool judged;     /* nothing has been learnt since `single` was decided */
    unsigned bounds; /* comparisons with other sources that are not equalities */
};

struct grain {
    struct grain_work *work;
    const struct sql_query *select;
    struct grain_member *members;
    size_t count;
    bool changed;
};

/* With only the tenant given. False when memory or the statement's allowance of steps has run out,
 * after which grain_gave_up() holds and no grain means anything. */
MUST_CHECK bool grain_open(struct grain_work *work, const struct sql_query *select,
                           struct grain *grain_out);
bool grain_gave_up(const struct grain_work *work);

/* The same for the select behind a member, with all that is known of the member's columns. */
MUST_CHECK bool grain_open_inner(struct grain_work *work, const struct grain_member *member,
                                 struct grain *grain_out);

/* Whether a query has a row for each row of its FROM clause that passes its WHERE, and no way for
 * an outer query to pick among them. Accepts NULL. */
bool grain_is_plain(const struct sql_query *query);

/* NULL if the column belongs to another select. */
struct grain_member *grain_member_of(const struct grain *grain,
                                     const struct sql_reference *reference);

/* Takes a column as given. Any other expression teaches nothing. */
void grain_give(struct grain *grain, const struct sql_expr *expr);

/* Draws every conclusion, and returns a member that may still have several rows, or NULL. */
const struct grain_member *grain_settle(struct grain *grain);

#endif
