/* Reads a catalog through ODBC's own catalog functions. Private to db/. No state. */
#ifndef DB_GENERIC_CATALOG_H
#define DB_GENERIC_CATALOG_H

#include "db/draft.h"

MUST_CHECK bool db_generic_read_catalog(struct db_connection *connection, struct job *job,
                                        struct db_draft *draft, struct error *err);

#endif
