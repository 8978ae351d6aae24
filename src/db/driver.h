/* The ODBC drivers that we know, and the options that each needs. No state. */
#ifndef DB_DRIVER_H
#define DB_DRIVER_H

#include "db/odbc_string.h"
#include "db/pool.h"

/* Tells the driver by the name of its library, and adds its options to `string`. `engine_out` gets
 * the engine that such a driver speaks to, as far as that is known before connecting. */
MUST_CHECK bool db_driver_prepare(const struct db_options *options, struct db_odbc_string *string,
                                  const struct db_dialect **engine_out, struct error *err);

#endif
