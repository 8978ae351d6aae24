#include "db/dialect.h"

#include "db/dialect_table.h"

#include <string.h>

const struct db_dialect *db_dialect_named(const char *name)
{
    static const struct db_dialect *const dialects[] = {
        &db_sqlite, &db_postgresql, &db_mariadb, &db_mysql, &db_sqlserver, &db_generic,
    };
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (strcmp(dialects[i]->name, name) == 0)
            return dialects[i];
    return NULL;
}

const char *db_dialect_name(const struct db_dialect *dialect)
{
    return dialect->name;
}

void db_dialect_quote(const struct db_dialect *dialect, const char *name, struct buf *out)
{
    const char quotes[] = { dialect->quote, dialect->quote, '\0' };
    buf_add_quoted(out, quotes, name);
}

bool db_dialect_writes(const struct db_dialect *dialect)
{
    return dialect->begin != NULL;
}

bool db_dialect_compares_bytes(const struct db_dialect *dialect)
{
    return dialect->same_bytes != NULL;
}
