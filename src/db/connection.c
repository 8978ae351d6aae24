#include "db/connection.h"

#include "base/clock.h"
#include "db/driver.h"
#include "db/fence.h"
#include "db/mysql_family.h"
#include "db/sqlite_hook.h"
#include "db/sqlite_statement.h"

#include <stdlib.h>
#include <string.h>

#define CONNECTION_STRING_LIMIT MIB

static void report_refusal(const struct db_connection *connection, struct db_odbc_string *string,
                           struct error *err)
{
    const char *name = connection->options->name;
    struct db_diagnostic diagnostic;
    db_diagnose(SQL_HANDLE_DBC, connection->handle, &diagnostic);
    db_odbc_hide_secrets(string, diagnostic.text);
    bool unloadable =
        strcmp(diagnostic.state, "IM003") == 0 || strstr(diagnostic.text, "Can't open lib") != NULL;
    if (unloadable) {
        error_set(
            err, ERROR_CONFIGURATION,
            "The ODBC driver for the database \"%s\" is not installed. Install it (on Debian: "
            "libsqliteodbc, odbc-postgresql, odbc-mariadb or tdsodbc), and set Driver= to a "
            "name that `odbcinst -q -d` lists, or to the path of its library.",
            name);
    } else if (text_starts_with(diagnostic.state, "IM")) {
        error_set(err, ERROR_CONFIGURATION,
                  "The connection string for the database \"%s\" names no known driver or data "
                  "source. Set Driver= to a name that `odbcinst -q -d` lists, or DSN= to one that "
                  "`odbcinst -q -s` lists.",
                  name);
    } else {
        error_set(err, ERROR_UNAVAILABLE, "Could not connect to the database \"%s\".", name);
        err->retryable = true;
    }
    error_detail(err, "SQLSTATE %s, native error %d: %s", diagnostic.state, diagnostic.native,
                 diagnostic.text);
}

/* An environment for each connection, so that threads share nothing in the driver manager. */
static bool allocate_handles(struct db_connection *connection)
{
    return SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, NULL, &connection->environment)) &&
           SQL_SUCCEEDED(SQLSetEnvAttr(connection->environment, SQL_ATTR_ODBC_VERSION,
                                       (SQLPOINTER)SQL_OV_ODBC3, 0)) &&
           SQL_SUCCEEDED(
               SQLAllocHandle(SQL_HANDLE_DBC, connection->environment, &connection->handle));
}

static bool dial(struct db_connection *connection, struct arena *scratch, struct error *err)
{
    const struct db_options *options = connection->options;
    struct db_odbc_string string;
    if (!db_odbc_parse(scratch, options->name, options->odbc, &string, err))
        return false;
    if (!db_driver_prepare(options, &string, &connection->engine, err)) {
        db_odbc_hide_secrets(&string, err->detail);
        return false;
    }
    const char *text = db_odbc_print(&string);
    if (text == NULL || !allocate_handles(connection))
        return fail_memory(err);
    SQLSetConnectAttr(connection->handle, SQL_ATTR_LOGIN_TIMEOUT,
                      (SQLPOINTER)(intptr_t)options->timeout, 0);
    connection->deadline = clock_ms() + options->timeout * 1000LL;
    db_sqlite_watch(connection);
    connection->connected = SQL_SUCCEEDED(SQLDriverConnect(
        connection->handle, NULL, (SQLCHAR *)text, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
    db_sqlite_watch(NULL);
    if (!connection->connected)
        report_refusal(connection, &string, err);
    return connection->connected;
}

static bool identify(struct db_connection *connection, struct arena *scratch, struct error *err)
{
    char info[64] = "";
    SQLGetInfo(connection->handle, SQL_IDENTIFIER_QUOTE_CHAR, info, sizeof info, NULL);
    connection->quote = info[0] == '`' ? '`' : '"';
    SQLGetInfo(connection->handle, SQL_DBMS_NAME, info, sizeof info, NULL);
    if (connection->engine == &db_generic && strcmp(info, "Microsoft SQL Server") == 0)
        connection->engine = &db_sqlserver;
    connection->dialect = connection->engine;
    if (connection->engine == &db_mysql && !db_mysql_identify(connection, scratch, err))
        return false;
    const struct db_dialect *wanted = connection->options->dialect;
    connection->dialect = wanted != NULL ? wanted : connection->engine;
    return true;
}

static bool set_up(struct db_connection *connection, struct arena *scratch, struct error *err)
{
    if (!identify(connection, scratch, err))
        return db_fail_openly(err);
    const struct db_dialect *engine = connection->engine;
    bool has_fence = connection->use == DB_FENCED && engine->fence->set_up != NULL;
    return ((engine->set_up == NULL || engine->set_up(connection, err)) &&
            db_session_set_zone(connection, err) &&
            (!has_fence || engine->fence->set_up(connection, err))) ||
           db_fail_openly(err);
}

struct db_connection *db_connect(const struct db_options *options, enum db_use use,
                                 struct error *err)
{
    struct db_connection *connection = calloc(1, sizeof *connection);
    struct arena *scratch = arena_new(CONNECTION_STRING_LIMIT);
    bool ok = (connection != NULL && scratch != NULL) || fail_memory(err);
    if (ok) {
        connection->use = use;
        connection->options = options;
        atomic_init(&connection->interrupted, false);
        ok = dial(connection, scratch, err) && set_up(connection, scratch, err);
    }
    arena_free(scratch);
    if (ok)
        return connection;
    db_disconnect(connection);
    return NULL;
}

void db_disconnect(struct db_connection *connection)
{
    if (connection == NULL)
        return;
    db_sqlite_forget(connection);
    /* A driver may refuse to part from a transaction that it believes to be open. */
    if (connection->connected && !SQL_SUCCEEDED(SQLDisconnect(connection->handle))) {
        SQLEndTran(SQL_HANDLE_DBC, connection->handle, SQL_ROLLBACK);
        SQLDisconnect(connection->handle);
    }
    if (connection->handle != NULL)
        SQLFreeHandle(SQL_HANDLE_DBC, connection->handle);
    if (connection->environment != NULL)
        SQLFreeHandle(SQL_HANDLE_ENV, connection->environment);
    free(connection);
}

static bool is_dead(const struct db_connection *connection)
{
    SQLULEN dead = SQL_CD_FALSE;
    SQLGetConnectAttr(connection->handle, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL);
    return dead != SQL_CD_FALSE;
}

bool db_connection_fail(struct db_connection *connection, SQLSMALLINT handle_type, SQLHANDLE handle,
                        struct error *err)
{
    struct db_diagnostic diagnostic;
    db_diagnose(handle_type, handle, &diagnostic);
    return db_connection_report(connection, &diagnostic, err);
}

bool db_connection_report(struct db_connection *connection, const struct db_diagnostic *diagnostic,
                          struct error *err)
{
    connection->failure = *diagnostic;
    connection->has_failure = true;
    enum db_fault fault = db_fault_of(connection->engine->faults, diagnostic);
    if (fault == DB_FAULT_UNKNOWN && (diagnostic->state[0] == '\0' || is_dead(connection)))
        fault = DB_FAULT_LOST;
    connection->broken |= fault == DB_FAULT_LOST;
    db_fault_report(fault, connection->options->name, diagnostic, err);
    return false;
}
