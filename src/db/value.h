/* Values as they cross ODBC: exact, and in one spelling on every engine. No state. */
#ifndef DB_VALUE_H
#define DB_VALUE_H

#include "base/arena.h"
#include "base/error.h"

enum db_type {
    DB_NULL,         /* values only */
    DB_TEXT,         /* valid UTF-8 with no NUL */
    DB_INTEGER,      /* -12; may pass the range of int64_t */
    DB_DECIMAL,      /* -12.50, or NaN, Infinity, -Infinity */
    DB_FLOAT,        /* a JSON number that reads back as the same double, or those three words */
    DB_BOOLEAN,      /* true, false */
    DB_DATE,         /* 2025-03-30 */
    DB_TIME,         /* 02:30:00[.123456] */
    DB_TIMESTAMP,    /* 2025-03-30T02:30:00[.123456], never shifted */
    DB_TIMESTAMP_TZ, /* the same with an offset, +01:00 */
    DB_UUID,         /* lower case, with hyphens */
    DB_BINARY,       /* any bytes */
    DB_OTHER,        /* JSON, arrays, enums, intervals and the rest, as the engine's text */
};

/* Zeroed, it is NULL. A value that does not fit its column's type, which SQLite allows, or that
 * has no spelling above, such as 0000-00-00, arrives as DB_TEXT. */
struct db_value {
    enum db_type type;
    const char *data; /* NUL-terminated; NULL for DB_NULL, and for a binary that was only sized */
    size_t size;      /* in bytes */
};

struct db_column;

/* A date, a time or a timestamp. */
bool db_type_is_moment(enum db_type type);
bool db_type_is_number(enum db_type type);

/* The type in words for messages, such as "integer" or "timestamp". */
const char *db_type_name(enum db_type type);

/* Converts outside text strictly to the type of `column`, which must not be binary. An integer has
 * only its canonical form, so that no two claims name one tenant. A timestamp may be a date alone,
 * lack seconds, or have a space for the T; it may carry a zone only if the column does, and is then
 * in the process's zone without one. Failure is ERROR_INVALID_REQUEST, with a message that names
 * the column and the form it takes, and does not quote `text`. The arena owns the value. */
MUST_CHECK bool db_value_parse(struct arena *arena, const struct db_column *column,
                               const char *text, struct db_value *value_out, struct error *err);

/* Whether the column can store the value whole. Failure is ERROR_INVALID_REQUEST, with a message
 * that gives the column's limit. */
MUST_CHECK bool db_value_fits(const struct db_column *column, const struct db_value *value,
                              struct error *err);

#endif
