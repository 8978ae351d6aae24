/* Where MariaDB parts from MySQL. */
#include "db/mysql_family.h"

/* A default is listed as SQL, so the lack of one reads as the word NULL. */
static bool read_catalog(struct db_connection *connection, struct job *job, struct db_draft *draft,
                         struct error *err)
{
    return db_mysql_read_catalog(connection, job, "COLUMN_DEFAULT <> 'NULL'", draft, err);
}

static bool set_up(struct db_connection *connection, struct error *err)
{
    return db_command(connection, err, DB_MYSQL_SESSION ", max_statement_time = %d",
                      connection->options->timeout);
}

const struct db_dialect db_mariadb = {
    .name = "mariadb",
    DB_MYSQL_MEMBERS,
    .insert_returning = db_sql_insert_returning,
    .read_catalog = read_catalog,
    .set_up = set_up,
};
