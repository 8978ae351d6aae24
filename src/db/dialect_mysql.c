/* Where MySQL parts from MariaDB. It has no RETURNING. */
#include "db/mysql_family.h"

static bool read_catalog(struct db_connection *connection, struct job *job, struct db_draft *draft,
                         struct error *err)
{
    return db_mysql_read_catalog(connection, job, "COLUMN_DEFAULT IS NOT NULL", draft, err);
}

/* max_execution_time bounds only a SELECT, so writes are bounded where they wait. */
static bool set_up(struct db_connection *connection, struct error *err)
{
    int timeout = connection->options->timeout;
    return db_command(connection, err,
                      DB_MYSQL_SESSION ", max_execution_time = %lld,"
                                       " innodb_lock_wait_timeout = %d, lock_wait_timeout = %d",
                      timeout * 1000LL, timeout, timeout);
}

const struct db_dialect db_mysql = {
    .name = "mysql",
    DB_MYSQL_MEMBERS,
    .read_catalog = read_catalog,
    .set_up = set_up,
};
