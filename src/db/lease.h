/* Lends the connections of a pool. Private to db/. Any thread may call these. */
#ifndef DB_LEASE_H
#define DB_LEASE_H

#include "db/connection.h"

/* Work that is safe to do twice. */
typedef bool db_work(struct db_connection *connection, struct job *job, void *argument,
                     struct error *err);

/* Does `work` on a connection, and once more on a new one if the first turns out to be dead.
 * Returns the connection, still lent, or NULL on failure. The job may be NULL. */
struct db_connection *db_lease(struct db_pool *pool, struct job *job, enum db_use use,
                               db_work *work, void *argument, struct error *err);

/* Takes a connection back, and closes it if it is broken. Accepts NULL. */
void db_release(struct db_pool *pool, struct db_connection *connection);

/* Where an engine has one writer at a time, a pool's transactions wait here for each other, with no
 * connection in hand. The engine's own wait would poll. Leave only after entering. */
MUST_CHECK bool db_enter_writing(struct db_pool *pool, struct error *err);
void db_leave_writing(struct db_pool *pool);

#endif
