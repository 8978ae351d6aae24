/* Bounds the memory that SQLite takes in one thread. Its own heap limit is for the whole process,
 * and its page limit leaves out sorts and temporary tables. Private to db/. */
#ifndef DB_SQLITE_METER_H
#define DB_SQLITE_METER_H

#include "base/first.h"

struct db_meter {
    int64_t room;
    bool ran_out;
};

/* Call it before starting threads, and before SQLite's first use. */
void db_meter_install(void);

/* Charges what this thread allocates to `meter`, until a call with NULL. False if the meter could
 * not be installed. */
bool db_meter_use(struct db_meter *meter);

#endif
