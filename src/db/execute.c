/* Runs statements on a connection, within their time limit and for as long as their job lives. */
#include "db/connection.h"

#include "base/clock.h"
#include "db/result.h"
#include "db/sqlite_statement.h"

#include <string.h>

#define SCRATCH_LIMIT (64 * MIB)

struct call {
    SQLRETURN (*start)(SQLHSTMT, const void *);
    const void *argument;
    const struct db_sql *sql;
    struct arena *arena;
    struct db_rows *rows_out;
    size_t *matched_out;
    const struct db_visitor *visitor;
};

static SQLRETURN execute_text(SQLHSTMT statement, const void *text)
{
    return SQLExecDirect(statement, (SQLCHAR *)text, SQL_NTS);
}

static void interrupt(void *argument)
{
    struct db_connection *connection = argument;
    atomic_store(&connection->interrupted, true);
    if (connection->engine->interrupt != NULL)
        connection->engine->interrupt(connection);
    else
        SQLCancel(connection->running);
}

/* MariaDB refuses some values with the SQLSTATE of a warning, which its driver calls success. */
static bool is_refusal(const struct db_connection *connection)
{
    struct db_diagnostic diagnostic;
    db_diagnose(SQL_HANDLE_STMT, connection->running, &diagnostic);
    return text_starts_with(diagnostic.state, "01") &&
           db_fault_of(connection->engine->faults, &diagnostic) != DB_FAULT_UNKNOWN;
}

bool db_enter_statement(struct db_connection *connection, struct job *job, struct error *err)
{
    connection->deadline = clock_ms() + connection->options->timeout * 1000LL;
    return job == NULL || job_enter_blocking(job, interrupt, connection, err);
}

bool db_leave_statement(struct db_connection *connection, struct job *job, struct error *err)
{
    if (job == NULL)
        return true;
    job_leave_blocking(job);
    connection->broken |= atomic_load(&connection->interrupted);
    if (job_check(job, err))
        return true;
    connection->has_failure = false; /* whatever the engine said, the cause is the job */
    return false;
}

/* Only this can be interrupted: drivers crash when a cancel lands during a fetch. */
static bool start(struct db_connection *connection, struct job *job, const struct call *call,
                  struct error *err)
{
    if (!db_enter_statement(connection, job, err))
        return false;
    SQLRETURN result = call->start(connection->running, call->argument);
    if (!db_leave_statement(connection, job, err))
        return false;
    return result == SQL_SUCCESS || result == SQL_NO_DATA ||
           (result == SQL_SUCCESS_WITH_INFO && !is_refusal(connection)) ||
           db_connection_fail(connection, SQL_HANDLE_STMT, connection->running, err);
}

/* `sizes` has to outlive the execution. */
static bool bind_all(SQLHSTMT statement, const struct db_sql *sql, SQLLEN *sizes)
{
    for (size_t i = 0; i < sql->parameter_count; i++) {
        const struct db_parameter *parameter = &sql->parameters[i];
        const void *data = parameter->data != NULL ? parameter->data : "";
        sizes[i] = parameter->data != NULL ? (SQLLEN)parameter->size : SQL_NULL_DATA;
        if (!SQL_SUCCEEDED(SQLBindParameter(statement, (SQLUSMALLINT)(i + 1), SQL_PARAM_INPUT,
                                            parameter->c_type, parameter->sql_type,
                                            parameter->width, (SQLSMALLINT)parameter->scale,
                                            (SQLPOINTER)data, (SQLLEN)parameter->size, &sizes[i])))
            return false;
    }
    return true;
}

/* A driver that ignores these is no worse off for them. */
static void set_limits(const struct db_connection *connection, const struct db_sql *sql)
{
    if (connection->engine->needs_query_timeout)
        SQLSetStmtAttr(connection->running, SQL_ATTR_QUERY_TIMEOUT,
                       (SQLPOINTER)(intptr_t)connection->options->timeout, 0);
    if (sql->dialect->page == NULL && sql->expected_count == 0 && sql->limit < INT32_MAX / 2 &&
        sql->skip < INT32_MAX / 2)
        SQLSetStmtAttr(connection->running, SQL_ATTR_MAX_ROWS,
                       (SQLPOINTER)(uintptr_t)(sql->skip + sql->limit + 1), 0);
}

static bool count_matches(struct db_connection *connection, size_t *matched_out, struct error *err)
{
    SQLLEN count = 0;
    if (!SQL_SUCCEEDED(SQLRowCount(connection->running, &count)))
        return db_connection_fail(connection, SQL_HANDLE_STMT, connection->running, err);
    *matched_out = count > 0 ? (size_t)count : 0;
    return true;
}

static bool advance(struct db_connection *connection, bool *has_row_out, struct error *err)
{
    SQLRETURN result = SQLFetch(connection->running);
    *has_row_out = SQL_SUCCEEDED(result);
    return *has_row_out || result == SQL_NO_DATA ||
           db_connection_fail(connection, SQL_HANDLE_STMT, connection->running, err);
}

/* Passes over the row counts with which a batch may begin. */
static bool fetch(struct db_connection *connection, struct job *job, const struct call *call,
                  struct error *err)
{
    SQLSMALLINT width = 0;
    SQLRETURN result;
    do
        result = SQLNumResultCols(connection->running, &width);
    while (SQL_SUCCEEDED(result) && width == 0 &&
           SQL_SUCCEEDED(result = SQLMoreResults(connection->running)));
    if (!SQL_SUCCEEDED(result) && result != SQL_NO_DATA)
        return db_connection_fail(connection, SQL_HANDLE_STMT, connection->running, err);
    const struct db_cursor cursor = { (size_t)width, advance, db_cell_read };
    return db_fetch(connection, job, cursor, call->sql, call->arena, call->rows_out, err);
}

/* What `generic` prints is meant for a driver, even if the engine is SQLite. */
static bool bypasses_driver(const struct db_connection *connection, const struct call *call)
{
    return connection->engine == &db_sqlite && connection->dialect == &db_sqlite &&
           call->start == execute_text && call->visitor == NULL;
}

static bool perform(struct db_connection *connection, struct job *job, const struct call *call,
                    struct arena *scratch, struct error *err)
{
    const struct db_sql *sql = call->sql;
    if (sql->parameter_count > INT16_MAX)
        return fail(err, ERROR_INVALID_REQUEST, "A statement takes at most %d values.", INT16_MAX);
    if (bypasses_driver(connection, call))
        return db_sqlite_run(connection, job, call->argument, sql, call->arena, call->rows_out,
                             call->matched_out, err);
    SQLLEN *sizes = arena_array(scratch, sql->parameter_count, sizeof *sizes);
    if (sizes == NULL)
        return fail_memory(err);
    SQLHSTMT statement;
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, connection->handle, &statement)))
        return db_connection_fail(connection, SQL_HANDLE_DBC, connection->handle, err);
    connection->running = statement;
    set_limits(connection, sql);
    bool ok = (bind_all(statement, sql, sizes) ||
               db_connection_fail(connection, SQL_HANDLE_STMT, statement, err)) &&
              start(connection, job, call, err) &&
              (call->matched_out == NULL || count_matches(connection, call->matched_out, err)) &&
              (call->visitor == NULL || call->visitor->visit(statement, call->visitor->argument)) &&
              (call->rows_out == NULL || fetch(connection, job, call, err));
    connection->running = NULL;
    SQLFreeHandle(SQL_HANDLE_STMT, statement);
    return ok;
}

static SQLRETURN prepare_text(SQLHSTMT statement, const void *text)
{
    return SQLPrepare(statement, (SQLCHAR *)text, SQL_NTS);
}

static SQLRETURN prepare_then_execute(SQLHSTMT statement, const void *text)
{
    SQLRETURN result = prepare_text(statement, text);
    if (!SQL_SUCCEEDED(result))
        return result;
    return SQLExecute(statement);
}

/* When it does both in one step, MariaDB's client library takes the server's complaint, which
 * quotes the statement, for a printf format. */
static bool must_prepare_first(const struct db_connection *connection, const char *text)
{
    return db_is_mysql_family(connection->engine) && strchr(text, '%') != NULL;
}

/* `generic` prints the standard's quotes around names, and within strings. */
static const char *requote(struct arena *arena, const char *text, char quote)
{
    struct buf out = { .arena = arena };
    for (bool inside = false, in_string = false; *text != '\0'; text++) {
        in_string ^= *text == '\'' && !inside;
        if (in_string) {
            buf_add_char(&out, *text);
        } else if (inside && text[0] == '"' && text[1] == '"') {
            buf_add_char(&out, *text++);
        } else if (*text == '"') {
            inside = !inside;
            buf_add_char(&out, quote);
        } else {
            if (inside && *text == quote)
                buf_add_char(&out, quote);
            buf_add_char(&out, *text);
        }
    }
    return buf_text(&out);
}

/* Makes a call on the text of its statement. */
static bool perform_text(struct db_connection *connection, struct job *job, struct call call,
                         struct error *err)
{
    const struct db_sql *sql = call.sql;
    const char *text = db_sql_text(sql, err);
    if (text == NULL)
        return false;
    struct arena *scratch = arena_new(SCRATCH_LIMIT);
    if (scratch == NULL)
        return fail_memory(err);
    if (sql->dialect == &db_generic && connection->quote != db_generic.quote)
        text = requote(scratch, text, connection->quote);
    if (text != NULL && call.start == execute_text && must_prepare_first(connection, text))
        call.start = prepare_then_execute;
    call.argument = text;
    bool ok = text != NULL ? perform(connection, job, &call, scratch, err) : fail_memory(err);
    arena_free(scratch);
    return ok;
}

bool db_run(struct db_connection *connection, struct job *job, const struct db_sql *sql,
            struct arena *arena, struct db_rows *rows_out, size_t *matched_out, struct error *err)
{
    const struct call call = { execute_text, NULL, sql, arena, rows_out, matched_out, NULL };
    return perform_text(connection, job, call, err);
}

bool db_visit(struct db_connection *connection, struct job *job, const struct db_sql *sql,
              const struct db_visitor *visitor, struct error *err)
{
    const struct call call = { .start = visitor->only_prepares ? prepare_text : execute_text,
                               .sql = sql,
                               .visitor = visitor };
    return perform_text(connection, job, call, err);
}

bool db_call(struct db_connection *connection, struct job *job,
             SQLRETURN (*start_call)(SQLHSTMT, const void *), const void *argument,
             struct arena *arena, struct db_rows *rows_out, struct error *err)
{
    const struct db_sql *plain = db_sql_new(arena, connection->dialect);
    const struct call call = { start_call, argument, plain, arena, rows_out, NULL, NULL };
    return plain != NULL ? perform(connection, job, &call, arena, err) : fail_memory(err);
}

bool db_query(struct db_connection *connection, struct job *job, const char *text,
              struct arena *arena, struct db_rows *rows_out, struct error *err)
{
    return db_call(connection, job, execute_text, text, arena, rows_out, err);
}

bool db_command(struct db_connection *connection, struct error *err, const char *format, ...)
{
    struct arena *scratch = arena_new(SCRATCH_LIMIT);
    if (scratch == NULL)
        return fail_memory(err);
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(scratch, format, args);
    va_end(args);
    bool ok =
        text != NULL ? db_query(connection, NULL, text, scratch, NULL, err) : fail_memory(err);
    arena_free(scratch);
    return ok;
}
