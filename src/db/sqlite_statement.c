#include "db/sqlite_statement.h"

#include "db/result.h"

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

/* A longer statement takes much memory, and seldom comes twice. */
enum { LONGEST_KEPT_TEXT = 4 * KIB };

bool db_sqlite_report(struct db_connection *connection, struct error *err)
{
    struct db_diagnostic diagnostic = { "HY000", sqlite3_errcode(connection->sqlite) & 0xFF, "" };
    snprintf(diagnostic.text, sizeof diagnostic.text, "%s", sqlite3_errmsg(connection->sqlite));
    return db_connection_report(connection, &diagnostic, err);
}

static int bind_parameter(sqlite3_stmt *statement, int number, const struct db_parameter *parameter)
{
    const void *data = parameter->data;
    if (data == NULL)
        return sqlite3_bind_null(statement, number);
    switch (parameter->c_type) {
    case SQL_C_SBIGINT:
        return sqlite3_bind_int64(statement, number, *(const int64_t *)data);
    case SQL_C_DOUBLE:
        return sqlite3_bind_double(statement, number, *(const double *)data);
    case SQL_C_BINARY:
        return sqlite3_bind_blob64(statement, number, data, parameter->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_text64(statement, number, data, parameter->size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    }
}

bool db_sqlite_bind(struct db_connection *connection, sqlite3_stmt *statement,
                    const struct db_sql *sql, struct error *err)
{
    for (size_t i = 0; i < sql->parameter_count; i++)
        if (bind_parameter(statement, (int)i + 1, &sql->parameters[i]) != SQLITE_OK)
            return db_sqlite_report(connection, err);
    return true;
}

static bool compile(struct db_connection *connection, const char *text,
                    sqlite3_stmt **statement_out, struct error *err)
{
    const char *rest;
    if (sqlite3_prepare_v2(connection->sqlite, text, -1, statement_out, &rest) != SQLITE_OK)
        return db_sqlite_report(connection, err);
    if (*statement_out != NULL && text_is_blank(rest))
        return true;
    sqlite3_finalize(*statement_out);
    return fail(err, ERROR_INTERNAL, "A text for the database was not exactly one statement.");
}

static bool has_text(sqlite3_stmt *statement, const char *text)
{
    return statement != NULL && strcmp(sqlite3_sql(statement), text) == 0;
}

/* Puts the statement for `text` first among those kept. A new one pushes the last one out. */
static bool bring_to_front(struct db_connection *connection, const char *text, struct error *err)
{
    sqlite3_stmt **kept = connection->compiled;
    size_t at = 0;
    while (at < COUNT_OF(connection->compiled) - 1 && !has_text(kept[at], text))
        at++;
    sqlite3_stmt *statement = kept[at];
    if (!has_text(statement, text)) {
        if (!compile(connection, text, &statement, err))
            return false;
        sqlite3_finalize(kept[at]);
    }
    for (; at > 0; at--)
        kept[at] = kept[at - 1];
    kept[0] = statement;
    return true;
}

static sqlite3_stmt *running(const struct db_connection *connection)
{
    return connection->compiled[0];
}

static bool advance(struct db_connection *connection, bool *has_row_out, struct error *err)
{
    int result = sqlite3_step(running(connection));
    *has_row_out = result == SQLITE_ROW;
    return *has_row_out || result == SQLITE_DONE || db_sqlite_report(connection, err);
}

static bool read_cell(struct db_connection *connection, size_t number, bool binary, size_t wanted,
                      struct db_cell *cell, struct error *err)
{
    sqlite3_stmt *statement = running(connection);
    int index = (int)number - 1;
    cell->is_null = sqlite3_column_type(statement, index) == SQLITE_NULL;
    const void *bytes = binary ? sqlite3_column_blob(statement, index)
                               : (const void *)sqlite3_column_text(statement, index);
    /* An empty blob has no bytes either. */
    if (bytes == NULL && sqlite3_errcode(connection->sqlite) == SQLITE_NOMEM)
        return fail_memory(err);
    return db_cell_set(cell, bytes, (size_t)sqlite3_column_bytes(statement, index), wanted) ||
           fail_memory(err);
}

static bool run_to_end(struct db_connection *connection, struct error *err)
{
    for (bool has_row = true; has_row;)
        if (!advance(connection, &has_row, err))
            return false;
    return true;
}

/* Lets go of its locks and of the parameters that it borrowed. */
static void put_away(struct db_connection *connection, const char *text)
{
    sqlite3_reset(running(connection));
    sqlite3_clear_bindings(running(connection));
    /* This count times the progress handler. Left to grow, it would now and then report a slow
     * COMMIT as interrupted, after it had committed. */
    sqlite3_stmt_status(running(connection), SQLITE_STMTSTATUS_VM_STEP, 1);
    if (strlen(text) > LONGEST_KEPT_TEXT) {
        sqlite3_finalize(running(connection));
        connection->compiled[0] = NULL;
    }
}

bool db_sqlite_run(struct db_connection *connection, struct job *job, const char *text,
                   const struct db_sql *sql, struct arena *arena, struct db_rows *rows_out,
                   size_t *matched_out, struct error *err)
{
    if (!db_enter_statement(connection, job, err))
        return false;
    bool ok = bring_to_front(connection, text, err);
    if (ok) {
        const struct db_cursor cursor = { (size_t)sqlite3_column_count(running(connection)),
                                          advance, read_cell };
        ok = db_sqlite_bind(connection, running(connection), sql, err) &&
             (rows_out != NULL ? db_fetch(connection, job, cursor, sql, arena, rows_out, err)
                               : run_to_end(connection, err));
        put_away(connection, text);
    }
    if (matched_out != NULL)
        *matched_out = (size_t)sqlite3_changes(connection->sqlite);
    return db_leave_statement(connection, job, err) && ok;
}

void db_sqlite_forget(struct db_connection *connection)
{
    for (size_t i = 0; i < COUNT_OF(connection->compiled); i++)
        sqlite3_finalize(connection->compiled[i]);
}
