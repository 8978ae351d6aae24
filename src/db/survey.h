/* What `init` asks of a database, beyond its catalog. Failures are as in pool.h. */
#ifndef DB_SURVEY_H
#define DB_SURVEY_H

#include "db/pool.h"

/* The comments on tables and columns, as rows of schema, table, column and text. The column is
 * empty for a table's own. There are none where the dialect keeps none. The arena owns them. */
MUST_CHECK bool db_read_comments(struct db_pool *pool, struct job *job, struct arena *arena,
                                 struct db_rows *rows_out, struct error *err);

/* Whether the account may select from the table. It reads no row. */
MUST_CHECK bool db_can_read(struct db_pool *pool, struct job *job, const struct db_dialect *dialect,
                            const struct db_table *table, bool *can_out, struct error *err);

/* options->odbc, with a relative SQLite path made absolute, so that it means the same from any
 * folder. The arena owns it. */
MUST_CHECK bool db_anchor_odbc(const struct db_options *options, struct arena *arena,
                               const char **odbc_out, struct error *err);

#endif
