/* Reads a catalog through ODBC's own catalog functions. Private to db/. No state. */
#ifndef DB_GENERIC_CATALOG_H
#define DB_GENERIC_CATALOG_H

#include "db/catalog_query.h"

MUST_CHECK bool db_generic_read_catalog(struct db_connection *connection, struct job *job,
                                        struct db_draft *draft, struct error *err);

/* What one of ODBC's codes for a type stands for. */
struct db_type_rule db_generic_type(int64_t code);

#endif
