/* The state of a scratch database, and the steps that its files share. Private to db/. */
#ifndef DB_SCRATCH_STATE_H
#define DB_SCRATCH_STATE_H

#include "db/connection.h"
#include "db/scratch.h"
#include "db/sqlite_meter.h"

#include <sqlite3.h>

struct db_scratch {
    struct db_options options;
    struct db_connection connection; /* with no ODBC handle, so that the SQLite fence can serve */
    struct db_meter meter;
    struct job *job;
    int64_t deadline;
    bool is_sealed, lost_digits;
};

/* Ends the loading. */
MUST_CHECK bool db_scratch_seal(struct db_scratch *scratch, struct error *err);

/* Fills `err` for the handle's last failure, and is false. */
bool db_scratch_fail(struct db_scratch *scratch, struct error *err);

/* Adds the functions on decimals, and the collation tablechat_id. False without memory. */
MUST_CHECK bool db_scratch_equip(struct db_scratch *scratch);

#endif
