/* Which database a connection string leads to. Connects to nothing; call it before starting
 * threads.
 */
#ifndef DB_IDENTITY_H
#define DB_IDENTITY_H

#include "base/crypto.h"
#include "base/error.h"

/* A digest of the data source's name, host, port and database, whether the string or odbc.ini gives
 * them. The account, its password, the driver and its options play no part. Fails as
 * db_odbc_parse() does. */
MUST_CHECK bool db_identity(struct arena *arena, const char *name, const char *odbc,
                            char digest[CRYPTO_DIGEST_TEXT_SIZE], struct error *err);

#endif
