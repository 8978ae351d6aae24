#include "db/identity.h"

#include "db/odbc_string.h"

/* Saved join keys hold the digest, so a change to this list would void them all. */
static const char *const keys[] = { "DSN",      "FILEDSN",  "Server", "Servername", "Host",
                                    "Hostname", "Address",  "Port",   "Socket",     "Instance",
                                    "DB",       "Database", "DBQ" };

bool db_identity(struct arena *arena, const char *name, const char *odbc,
                 char digest[CRYPTO_DIGEST_TEXT_SIZE], struct error *err)
{
    struct db_odbc_string string;
    const char *values[COUNT_OF(keys)];
    if (!db_odbc_parse(arena, name, odbc, &string, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        values[i] = db_odbc_get(&string, keys[i]);
    return (!string.failed && crypto_digest_list(values, COUNT_OF(values), digest)) ||
           fail_memory(err);
}
