/* SQL Server, written from its documentation and not run, and engines that we do not know. Neither
 * has a read-only mode to rely on: a rollback undoes a write, and only the account prevents one. */
#include "db/fence.h"

static bool set_up(struct db_connection *connection, struct error *err)
{
    SQLSetConnectAttr(connection->handle, SQL_ATTR_ACCESS_MODE, (SQLPOINTER)SQL_MODE_READ_ONLY, 0);
    return SQL_SUCCEEDED(SQLSetConnectAttr(connection->handle, SQL_ATTR_AUTOCOMMIT,
                                           (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0)) ||
           fail(err, ERROR_CONFIGURATION,
                "The driver for the database \"%s\" has no transactions, so a query could not be "
                "rolled back.",
                connection->options->name);
}

/* The limit reaches the driver as SQL_ATTR_MAX_ROWS. */
static bool run_generic(struct db_attempt *attempt)
{
    struct db_sql sql = *attempt->query->sql;
    sql.limit = attempt->query->row_cap;
    return db_answer_from_driver(attempt, &sql);
}

/* FreeTDS refuses SQL_ATTR_MAX_ROWS. */
static bool run_sqlserver(struct db_attempt *attempt)
{
    size_t cap = attempt->query->row_cap;
    return db_command(attempt->connection, attempt->err, "SET ROWCOUNT %zu",
                      cap < INT32_MAX ? cap + 1 : 0) &&
           db_answer_from_driver(attempt, attempt->query->sql);
}

static bool clean_up(struct db_connection *connection, struct error *err)
{
    return SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, connection->handle, SQL_ROLLBACK)) ||
           db_connection_fail(connection, SQL_HANDLE_DBC, connection->handle, err);
}

static const struct db_fault_rule sqlserver_mistakes[] = {
    { DB_MISTAKE_COLUMN_COUNT, .native = 116 },   { DB_MISTAKE_AGGREGATE, .native = 130 },
    { DB_MISTAKE_AGGREGATE, .native = 144 },      { DB_MISTAKE_GROUPING, .native = 145 },
    { DB_MISTAKE_AGGREGATE, .native = 147 },      { DB_MISTAKE_ARGUMENT_COUNT, .native = 174 },
    { DB_MISTAKE_ARGUMENT_COUNT, .native = 189 }, { DB_MISTAKE_FUNCTION, .native = 195 },
    { DB_MISTAKE_COLUMN_COUNT, .native = 205 },   { DB_MISTAKE_TYPES, .native = 206 },
    { DB_MISTAKE_NAME, .native = 207 },           { DB_MISTAKE_NAME, .native = 209 },
    { DB_MISTAKE_DATE, .native = 241 },           { DB_MISTAKE_DATE, .native = 242 },
    { DB_MISTAKE_CONVERSION, .native = 245 },     { DB_MISTAKE_TYPES, .native = 402 },
    { DB_MISTAKE_SUBQUERY_ROWS, .native = 512 },  { DB_MISTAKE_CONVERSION, .native = 529 },
    { DB_MISTAKE_RECURSION, .native = 530 },      { DB_MISTAKE_UNSUPPORTED, .native = 1033 },
    { DB_MISTAKE_NAME, .native = 4104 },          { DB_MISTAKE_AGGREGATE, .native = 4108 },
    { DB_MISTAKE_CONVERSION, .native = 8114 },    { DB_MISTAKE_OVERFLOW, .native = 8115 },
    { DB_MISTAKE_FUNCTION, .native = 8116 },      { DB_MISTAKE_FUNCTION, .native = 8117 },
    { DB_MISTAKE_GROUPING, .native = 8120 },      { DB_MISTAKE_GROUPING, .native = 8121 },
    { DB_MISTAKE_GROUPING, .native = 8127 },      { DB_MISTAKE_DIVISION, .native = 8134 },
    { DB_MISTAKE_TOO_LARGE, .native = 9829 },     { 0 },
};

const struct db_fence db_generic_fence = { set_up, run_generic, clean_up, NULL,
                                           .has_read_only_mode = false };

const struct db_fence db_sqlserver_fence = { set_up, run_sqlserver, clean_up, sqlserver_mistakes,
                                             .has_read_only_mode = false };
