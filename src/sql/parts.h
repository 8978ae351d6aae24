/* A stitched query, as this folder sees it: a statement whose tables each hold the rows of another
 * statement. Everything is borrowed. */
#ifndef SQL_PARTS_H
#define SQL_PARTS_H

#include "schema/stitch.h"
#include "sql/gate.h"

enum { STITCH_MAX_PARTS = 8 };

struct sql_part {
    const struct table *table; /* with a column for each output of the statement */
    const struct sql_statement *statement;
};

struct sql_parts {
    const struct sql_statement *final; /* reads no table but those of the parts */
    const struct sql_part *items;
    size_t count;
    const struct stitch *stitch;
};

static inline size_t sql_part_index(const struct sql_parts *parts, const struct table *table)
{
    size_t index = 0;
    while (parts->items[index].table != table)
        index++;
    return index;
}

#endif
