/* The inside of a statement, and the pieces from which dialects print one. Private to db/. */
#ifndef DB_PRINTER_H
#define DB_PRINTER_H

#include "base/buf.h"
#include "db/dialect_table.h"

#include <sqlext.h>

struct db_parameter {
    SQLSMALLINT c_type, sql_type;
    const void *data; /* NULL for NULL */
    size_t size;
    size_t width, scale; /* as SQLBindParameter() takes them */
};

/* One item of the select list. */
struct db_item {
    const struct db_column *column;
    size_t max_size;
    bool sized;                      /* it takes two columns: its size, then itself if it fits */
    const struct db_value *expected; /* set by db_sql_expect(), in place of all of the above */
};

struct db_sql {
    struct arena *arena;
    const struct db_dialect *dialect;
    struct buf text;     /* its `failed` stands for any lack of memory */
    const char *refusal; /* why the statement cannot run, as a message; or NULL */
    struct db_parameter *parameters;
    size_t parameter_count;
    struct db_item *items;
    size_t item_count, expected_count;
    bool ordered, locks, shares_lock, has_table;
    const char *first_alias;
    size_t skip, limit, byte_budget; /* for whoever fetches the rows */
};

/* Returns the text, or NULL with the failure that the statement remembers. */
const char *db_sql_text(const struct db_sql *sql, struct error *err);

/* Notes a lack of memory if `allocated` is NULL, and returns whether it is usable. */
bool db_sql_has(struct db_sql *sql, const void *allocated);

void db_sql_name(struct db_sql *sql, const char *name);

/* Prints `form`, with the column in place of each @. */
void db_sql_form(struct db_sql *sql, const char *form, struct db_operand operand);

/* Each prints a parameter marker. The first borrows its data, and the others copy theirs. */
void db_sql_bind(struct db_sql *sql, struct db_parameter parameter);
void db_sql_bind_text(struct db_sql *sql, const char *text);
void db_sql_bind_integer(struct db_sql *sql, int64_t number);
void db_sql_bind_double(struct db_sql *sql, double number);

/* Binds a value in the form that every engine takes: a boolean as 0 or 1, a timestamp in UTC with a
 * space for the T, and as text whatever is neither binary nor a 64-bit integer. */
db_value_printer db_sql_bind_value;

/* Changes the type that the driver is told for the last parameter. */
void db_sql_retype(struct db_sql *sql, SQLSMALLINT sql_type, size_t width, size_t scale);

/* Binds a number inside a CAST to a DECIMAL that holds it exactly. False, with nothing printed, if
 * that takes more than `most` digits, or more than `most_scale` after the point. */
bool db_sql_bind_decimal(struct db_sql *sql, const struct db_value *value, size_t most,
                         size_t most_scale);

/* Prints what follows the column in a comparison, such as " >= ?" or " IN (?, ?)". */
void db_sql_test(struct db_sql *sql, const struct db_column *column, struct db_test test,
                 db_value_printer *print);

/* Binds a pattern for LIKE ... ESCAPE '!' that finds `text` anywhere. */
void db_sql_bind_like(struct db_sql *sql, const char *text, const char *wildcards);

/* False, and a refusal, if letter_case.h cannot serve for `text` on this system. */
bool db_sql_knows_case(struct db_sql *sql, const char *text);

/* Pieces of an INSERT: "INSERT INTO t (a, b)", " VALUES (?, ?)", and the two with RETURNING. */
void db_sql_insert_into(struct db_sql *sql, const struct db_insertion *insertion);
void db_sql_insert_values(struct db_sql *sql, const struct db_insertion *insertion);
void db_sql_insert_returning(struct db_sql *sql, const struct db_insertion *insertion);

/* The `page` of dialects that have LIMIT and OFFSET. */
bool db_sql_limit_offset(struct db_sql *sql, int64_t count, int64_t offset);

/* Prints a test for equality, or its opposite, against every spelling that `bind_spellings` lists.
 */
void db_sql_any_spelling(struct db_sql *sql, struct db_operand operand, struct db_test test,
                         void (*bind_spellings)(struct db_sql *, const struct db_value *));

/* Adds a comma and one spelling of a canonical UUID to such a list. */
void db_sql_add_uuid_spelling(struct db_sql *sql, const char *uuid, bool upper, bool hyphens);

#endif
