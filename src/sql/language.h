/* The SQL that one connection speaks. Constant, so any thread may use it. */
#ifndef SQL_LANGUAGE_H
#define SQL_LANGUAGE_H

#include "base/text.h"

enum sql_dialect {
    DIALECT_SQLITE,
    DIALECT_POSTGRESQL,
    DIALECT_MARIADB,
    DIALECT_MYSQL,
    DIALECT_SQLSERVER,
    DIALECT_GENERIC, /* standard SQL alone */
};

struct sql_language {
    enum sql_dialect dialect;
    struct strings functions; /* more for the allow-list: plain names, perhaps as schema.name */
};

static inline bool sql_is_mysql(enum sql_dialect dialect)
{
    return dialect == DIALECT_MARIADB || dialect == DIALECT_MYSQL;
}

/* The two characters around a name in quotes. */
static inline const char *sql_name_quotes(enum sql_dialect dialect)
{
    if (sql_is_mysql(dialect))
        return "``";
    return dialect == DIALECT_SQLSERVER ? "[]" : "\"\"";
}

/* Other engines raise an error. */
static inline bool sql_zero_divisor_gives_null(enum sql_dialect dialect)
{
    return dialect == DIALECT_SQLITE || sql_is_mysql(dialect);
}

#endif
