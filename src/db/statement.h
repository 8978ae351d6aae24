/* Prints one statement for a dialect. Names are quoted and values are bound, so no outside text
 * becomes SQL. Like a buf, it remembers failure, which the call that runs it reports.
 * It borrows the columns and values that it is given, and its arena owns the rest. One thread.
 *
 * Wherever an `alias` is taken, it is a name that we chose, such as "t0", or NULL for none.
 * The caller prints the commas between the items of a list. */
#ifndef DB_STATEMENT_H
#define DB_STATEMENT_H

#include "db/catalog.h"

struct db_sql;

enum db_comparison { DB_EQ, DB_NEQ, DB_GT, DB_GTE, DB_LT, DB_LTE };

/* NULL without memory. */
struct db_sql *db_sql_new(struct arena *arena, const struct db_dialect *dialect);

/* Keywords and punctuation of our own. */
void db_sql_add(struct db_sql *sql, const char *text);

void db_sql_column(struct db_sql *sql, const char *alias, const struct db_column *column);
void db_sql_table(struct db_sql *sql, const struct db_table *table, const char *alias);

/* "UPDATE t", in a form that fails on a duplicate and so changes no other row. */
void db_sql_update(struct db_sql *sql, const struct db_table *table);

/* A parameter that suits `column`; the value may be NULL. */
void db_sql_value(struct db_sql *sql, const struct db_column *column, const struct db_value *value);

/* One item of the select list, which becomes the next column of the result. With a `max_size`,
 * a longer text arrives cut to one character more than that, and a longer binary value arrives
 * only sized. A SELECT that declares no items gives every column as DB_TEXT. */
#define DB_WHOLE SIZE_MAX
void db_sql_select(struct db_sql *sql, const char *alias, const struct db_column *column,
                   size_t max_size);

/* Says that the expression just printed is an item of the select list that stays out of the
 * result, and that a row counts only if it equals `value` byte for byte. Paging then skips such
 * rows too. This is how dialects that cannot compare bytes keep tenants apart. */
void db_sql_expect(struct db_sql *sql, const struct db_value *value);

/* Predicates, each safe to join with AND. Values are not NULL. They compare by meaning, so that on
 * SQLite two spellings of one time or UUID are equal. Text follows the column's collation, except
 * in db_sql_identical(), where case, accents and trailing spaces count and an index still serves.
 * db_sql_contains() takes its text literally, and ignores case. */
void db_sql_compare(struct db_sql *sql, const char *alias, const struct db_column *column,
                    enum db_comparison comparison, const struct db_value *value);
void db_sql_in(struct db_sql *sql, const char *alias, const struct db_column *column,
               const struct db_value *values, size_t count);
void db_sql_identical(struct db_sql *sql, const char *alias, const struct db_column *column,
                      const struct db_value *value);
void db_sql_contains(struct db_sql *sql, const char *alias, const struct db_column *column,
                     const char *text);

/* One item of an ORDER BY list. It works for every type but binary. NULLs come last in both
 * directions, so that "the largest" is the first row on every engine. */
void db_sql_order(struct db_sql *sql, const char *alias, const struct db_column *column,
                  bool descending);

/* Call before printing a SELECT, to lock the rows of its first table until the transaction ends. */
void db_sql_lock_rows(struct db_sql *sql);

/* The same, but others may hold those rows too; nobody can change them. See db_can_hold(). */
void db_sql_hold_rows(struct db_sql *sql);

/* Ends a SELECT. The result holds at most `limit` rows, or DB_WHOLE, from `offset` on. It also
 * ends after the row that takes its values past `byte_budget` bytes, or DB_WHOLE. */
void db_sql_end_select(struct db_sql *sql, size_t limit, size_t offset, size_t byte_budget);

#endif
