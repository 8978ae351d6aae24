/* Prints a resolved statement afresh. Its tables and their columns have the catalog's names, and
 * every other name is one of ours, so nothing that was typed can capture a name. No state. */
#ifndef SQL_PRINT_H
#define SQL_PRINT_H

#include "sql/amount.h"

/* What a scope's conditions call their table. */
#define SCOPED_ALIAS "t0"

/* Text, and then the place for " AND condition" for each condition of the table's scope. */
struct sql_piece {
    const char *text;
    const struct table *table; /* NULL in the last piece */
};

/* With each table as a subquery of the columns in use, behind a barrier where errors could tell of
 * other rows. The result's columns are named as db/query.h asks, and on MySQL and MariaDB it has at
 * most `row_limit` rows. The arena owns the pieces. */
MUST_CHECK bool sql_print_scoped(const struct sql_statement *statement, size_t row_limit,
                                 struct arena *arena, const struct sql_piece **pieces_out,
                                 struct error *err);

/* With bare tables, and so never to be run. The gate reads it as the same statement. */
MUST_CHECK bool sql_print_plain(const struct sql_statement *statement, struct arena *arena,
                                const char **text_out, struct error *err);

/* For a scratch database, whose tables have no scope: with bare tables, and with arithmetic on
 * decimals kept exact. */
MUST_CHECK bool sql_print_exact(const struct sql_statement *statement, struct sql_amounts *amounts,
                                struct arena *arena, const char **text_out, struct error *err);

#endif
