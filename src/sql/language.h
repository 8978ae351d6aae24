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

#endif
