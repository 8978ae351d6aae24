/* The engines that we know. Dialects are constant, so any thread may use them. */
#ifndef DB_DIALECT_H
#define DB_DIALECT_H

#include "base/buf.h"
#include "base/text.h"

struct db_dialect;

/* sqlite, postgresql, mariadb, mysql, sqlserver or generic; NULL for any other name. */
const struct db_dialect *db_dialect_named(const char *name);

const char *db_dialect_name(const struct db_dialect *dialect);

/* Adds the name in the dialect's quotes. */
void db_dialect_quote(const struct db_dialect *dialect, const char *name, struct buf *out);

/* False for `generic`, which cannot learn a generated key. */
bool db_dialect_writes(const struct db_dialect *dialect);

/* False where SQL cannot compare text byte for byte: see db_sql_expect(). */
bool db_dialect_compares_bytes(const struct db_dialect *dialect);

#endif
