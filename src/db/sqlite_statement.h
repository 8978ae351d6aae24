/* Runs statements straight on the SQLite driver's own handle, and keeps the latest ones compiled.
 * The driver would compile each anew, which costs several times as much as running it.
 * Private to db/. */
#ifndef DB_SQLITE_STATEMENT_H
#define DB_SQLITE_STATEMENT_H

#include "db/connection.h"

/* As db_run(), for `text` with the parameters and the select list of `sql`. */
MUST_CHECK bool db_sqlite_run(struct db_connection *connection, struct job *job, const char *text,
                              const struct db_sql *sql, struct arena *arena,
                              struct db_rows *rows_out, size_t *matched_out, struct error *err);

/* Frees the kept statements, which would stop the handle from closing. */
void db_sqlite_forget(struct db_connection *connection);

/* The statement borrows the parameters of `sql`. */
MUST_CHECK bool db_sqlite_bind(struct db_connection *connection, struct sqlite3_stmt *statement,
                               const struct db_sql *sql, struct error *err);

/* Fills `err` for the handle's last failure, and is false. */
bool db_sqlite_report(struct db_connection *connection, struct error *err);

#endif
