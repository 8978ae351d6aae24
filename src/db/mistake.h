/* Tells the author of a query what kind of mistake it holds, and how to mend it. The words are
 * fixed, since an engine's own can quote rows. Private to db/. No state. */
#ifndef DB_MISTAKE_H
#define DB_MISTAKE_H

#include "db/connection.h"

/* Fills `err` for one of the DB_MISTAKE_ kinds, and is false. */
bool db_mistake_report(enum db_fault mistake, struct error *err);

/* Rewords `err` for the connection's last failure, unless the query is not to blame for that. */
void db_mistake_explain(const struct db_connection *connection, const struct db_fault_rule *rules,
                        struct error *err);

#endif
