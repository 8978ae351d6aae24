/* An optimiser barrier hides a table's indexes from the conditions outside it. Those that cannot
 * fail, and that every row of the table must meet to matter, are repeated inside. No state. */
#ifndef SQL_SHORTCUT_H
#define SQL_SHORTCUT_H

#include "sql/gate.h"

/* The comparison `test`, with column `index` of the table in place of its argument `subject`. */
struct sql_shortcut {
    const struct sql_expr *test, *subject;
    size_t index;
};

enum { SHORTCUTS_PER_TABLE = 12 };

struct sql_shortcuts {
    struct sql_shortcut items[SHORTCUTS_PER_TABLE];
    size_t count;
};

/* A list for each source of the statement, by id, in the arena. NULL without memory. */
const struct sql_shortcuts *sql_find_shortcuts(const struct sql_statement *statement,
                                               struct arena *arena);

#endif
