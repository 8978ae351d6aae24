/* Reaches the sqlite3 handle inside the SQLite driver, which shares our libsqlite3, to bound and
 * cancel its statements and to add these SQL functions:
 *
 *   tablechat_text(value, type, bytes)  the value's exact text, cut to that many bytes unless -1
 *   tablechat_key(value, type)          a form that compares by meaning, or NULL for a misfit
 *   tablechat_contains(value, text)     whether the value holds the text, in any case
 *   tablechat_is_readable(table)        false for a broken view, or a table of a missing module
 *
 * A `type` is an enum db_type, with DB_NULL for a column that declares none. Private to db/. */
#ifndef DB_SQLITE_HOOK_H
#define DB_SQLITE_HOOK_H

#include "db/connection.h"

/* The seconds, from 1973 to 2286, in which an integer counts as a Unix time. Smaller numbers may be
 * Julian days or dates such as 20250330. The same span in milliseconds does not overlap it. */
#define DB_SQLITE_UNIX_START 100000000LL
#define DB_SQLITE_UNIX_END 10000000000LL

/* The first call must come before any thread starts; later ones change nothing. False without
 * memory. */
MUST_CHECK bool db_sqlite_install_hook(void);

/* Gives `connection` the handle that this thread opens next. NULL ends that. */
void db_sqlite_watch(struct db_connection *connection);

/* Equips the handle, once the driver has finished with its own settings. */
MUST_CHECK bool db_sqlite_set_up(struct db_connection *connection, struct error *err);

/* Like db_spell(), for what tablechat_text() gives for a column with no type. */
MUST_CHECK bool db_sqlite_untag(struct arena *arena, const char *bytes, size_t size,
                                size_t max_chars, struct db_value *value_out);

#endif
