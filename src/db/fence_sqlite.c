/* SQLite runs in our process, so its fence is an authorizer on the driver's own handle. Queries go
 * straight to that handle, as the driver would hold every row in memory and round the doubles. */
#include "db/fence.h"
#include "db/mistake.h"
#include "db/number.h"
#include "db/spelling.h"
#include "db/sqlite_statement.h"

#include <sqlite3.h>
#include <string.h>

enum {
    LARGEST_VALUE = 32 * MIB,
    LONGEST_PATTERN = 2 * KIB,    /* a match cannot be interrupted */
    DOUBLE_QUOTED_STRINGS = 1013, /* SQLITE_DBCONFIG_DQS_DML, which came in 3.29 */
};

static bool is_forbidden_function(const char *name)
{
    static const char *const names[] = { "blob_export", "blob_import", "fts3_tokenizer",
                                         "load_extension" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_same_nocase(name, names[i]))
            return true;
    return false;
}

static bool is_allowed(int action, const char *first, const char *second)
{
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return !is_forbidden_function(second);
    case SQLITE_UPDATE: /* compiled, and never run, when json_each() or its kin is first used */
        return strcmp(first, "sqlite_master") == 0;
    case SQLITE_PRAGMA: /* a full-text table reads it */
        return strcmp(first, "data_version") == 0;
    default:
        return false;
    }
}

static int authorize(void *unused, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)unused, (void)database, (void)view;
    return is_allowed(action, first, second) ? SQLITE_OK : SQLITE_DENY;
}

/* Tries a harmless statement that only the fence refuses, with `words`. `gap` says what is wrong
 * with a library that does not. */
static bool check_refused(struct db_connection *connection, const char *text, const char *words,
                          const char *gap, struct error *err)
{
    struct error refusal;
    connection->has_failure = false;
    bool ran = db_command(connection, &refusal, "%s", text);
    if (!ran && !connection->has_failure) {
        *err = refusal; /* ours, and not SQLite's */
        return false;
    }
    return (!ran && strstr(connection->failure.text, words) != NULL) ||
           fail(err, ERROR_CONFIGURATION,
                "Queries on the database \"%s\" cannot be fenced in, because of its SQLite "
                "library: %s. Use SQLite 3.29 or later, built with its default features.",
                connection->options->name, gap);
}

static bool check_stoppable(struct db_connection *connection, struct error *err)
{
    atomic_store(&connection->interrupted, true);
    bool stopped = check_refused(connection,
                                 "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r"
                                 " WHERE n < 10000) SELECT max(n) FROM r",
                                 "interrupt", "it cannot stop a statement", err);
    atomic_store(&connection->interrupted, false);
    return stopped;
}

static bool check_fence(struct db_connection *connection, struct error *err)
{
    static const char unasked[] = "it does not ask what a statement may do";
    return check_refused(connection, "PRAGMA query_only", "not authorized", unasked, err) &&
           check_refused(connection, "SELECT load_extension('') WHERE 0", "not authorized", unasked,
                         err) &&
           check_refused(connection, "SELECT \"tablechat_absent\"", "no such column",
                         "it takes an unknown name for a string", err) &&
           check_stoppable(connection, err);
}

void db_sqlite_restrict(sqlite3 *handle)
{
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, LARGEST_VALUE);
    sqlite3_limit(handle, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, LONGEST_PATTERN);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(handle, DOUBLE_QUOTED_STRINGS, 0, (int *)NULL);
    sqlite3_set_authorizer(handle, authorize, NULL);
}

/* The first statement reads the schema, so that no trial fails for a lock. */
static bool set_up(struct db_connection *connection, struct error *err)
{
    if (!db_command(connection, err, "%s", db_sqlite.ping) ||
        !db_command(connection, err, "PRAGMA query_only = 1"))
        return false;
    db_sqlite_restrict(connection->sqlite);
    return check_fence(connection, err);
}

static bool engine_failed(const struct db_attempt *attempt)
{
    return db_sqlite_report(attempt->connection, attempt->err);
}

/* NULL if each value brings its own type. */
static const struct db_column *declared(const struct db_attempt *attempt, size_t index)
{
    const struct db_column *origin = attempt->query->origins[index];
    return origin != NULL && (origin->traits & DB_UNTYPED) == 0 ? origin : NULL;
}

static const struct db_column *column_for(int storage)
{
    static const struct db_column columns[] = {
        [SQLITE_INTEGER] = { .type = DB_INTEGER },
        [SQLITE_FLOAT] = { .type = DB_FLOAT, .bits = 64 },
        [SQLITE3_TEXT] = { .type = DB_TEXT },
        [SQLITE_BLOB] = { .type = DB_BINARY },
    };
    return &columns[storage];
}

static bool read_value(struct db_attempt *attempt, size_t index, void *statement,
                       struct db_value *value_out)
{
    int number = (int)index;
    int storage = sqlite3_column_type(statement, number);
    if (storage == SQLITE_NULL)
        return true;
    const struct db_column *column = declared(attempt, index);
    if (column == NULL)
        column = column_for(storage);
    char spelled[DB_UUID_TEXT_SIZE + DB_FLOAT_TEXT_SIZE] = "";
    if (storage == SQLITE_FLOAT)
        db_number_spell_float(sqlite3_column_double(statement, number), 64, spelled);
    size_t size = (size_t)sqlite3_column_bytes(statement, number);
    if (storage == SQLITE_BLOB && column->type == DB_UUID && size == DB_UUID_BYTES)
        db_uuid_spell(sqlite3_column_blob(statement, number), spelled);
    if (column->type == DB_BINARY || (size > sizeof spelled && size > db_answer_room(attempt))) {
        *value_out = (struct db_value){ column->type, NULL, size };
        return true;
    }
    const char *text = spelled;
    if (spelled[0] != '\0')
        size = strlen(spelled);
    else if (size > 0 && (text = (const char *)sqlite3_column_text(statement, number)) == NULL)
        return fail_memory(attempt->err);
    if (strlen(text) < size)
        column = column_for(SQLITE3_TEXT);
    return db_spell(attempt->arena, column, text, size, DB_WHOLE, value_out) ||
           fail_memory(attempt->err);
}

static bool is_number(enum db_type type)
{
    return type == DB_INTEGER || type == DB_FLOAT;
}

static enum db_type type_of_column(const struct db_attempt *attempt, size_t index)
{
    const struct db_column *column = declared(attempt, index);
    if (column != NULL)
        return column->type;
    const struct db_rows *rows = &attempt->answer.rows;
    enum db_type common = DB_NULL;
    for (size_t row = 0; row < rows->count; row++) {
        enum db_type type = rows->values[row * rows->column_count + index].type;
        if (common == DB_NULL)
            common = type;
        else if (type != DB_NULL && type != common)
            common = is_number(type) && is_number(common) ? DB_FLOAT : DB_TEXT;
    }
    return common;
}

static bool read_rows(struct db_attempt *attempt, sqlite3_stmt *statement)
{
    if (!sqlite3_stmt_readonly(statement))
        return db_mistake_report(DB_MISTAKE_WRITE, attempt->err);
    if (!db_answer_check_width(attempt, (size_t)sqlite3_column_count(statement)) ||
        !db_sqlite_bind(attempt->connection, statement, attempt->query->sql, attempt->err))
        return false;
    for (int result; !attempt->answer.rows.more;) {
        if ((result = sqlite3_step(statement)) == SQLITE_DONE)
            break;
        if (result != SQLITE_ROW)
            return engine_failed(attempt);
        if (!db_answer_add_row(attempt, read_value, statement))
            return false;
    }
    for (size_t i = 0; i < attempt->query->column_count; i++)
        attempt->types[i] = type_of_column(attempt, i);
    return true;
}

bool db_sqlite_answer(struct db_attempt *attempt)
{
    sqlite3_stmt *statement = NULL;
    const char *text = buf_text(&attempt->query->sql->text);
    bool ok =
        sqlite3_prepare_v2(attempt->connection->sqlite, text, -1, &statement, NULL) == SQLITE_OK
            ? read_rows(attempt, statement)
            : engine_failed(attempt);
    sqlite3_finalize(statement);
    return ok;
}

/* A lone statement is its own transaction, which ends when it is finalized. */
static bool run(struct db_attempt *attempt)
{
    struct db_connection *connection = attempt->connection;
    if (!db_enter_statement(connection, attempt->job, attempt->err))
        return false;
    bool ok = db_sqlite_answer(attempt);
    return db_leave_statement(connection, attempt->job, attempt->err) && ok;
}

static const struct db_fault_rule mistakes[] = {
    { DB_MISTAKE_WRITE, .native = SQLITE_AUTH },
    { DB_MISTAKE_TOO_LARGE, .native = SQLITE_TOOBIG },
    { DB_MISTAKE_TOO_LARGE, .native = SQLITE_NOMEM },
    { DB_MISTAKE_TYPES, .native = SQLITE_MISMATCH },
    /* First those that quote a value, which could hold the words of any other. */
    { DB_MISTAKE_ARGUMENT, .words = "JSON" },
    { DB_MISTAKE_WRITE, .words = "not authorized" },
    { DB_MISTAKE_WRITE, .words = "may not be modified" },
    { DB_MISTAKE_SYNTAX, .words = "syntax error" },
    { DB_MISTAKE_SYNTAX, .words = "unrecognized token" },
    { DB_MISTAKE_SYNTAX, .words = "incomplete input" },
    { DB_MISTAKE_SYNTAX, .words = "should come after" },
    { DB_MISTAKE_FUNCTION, .words = "no such function" },
    { DB_MISTAKE_ARGUMENT_COUNT, .words = "number of arguments" },
    { DB_MISTAKE_ARGUMENT_COUNT, .words = "exactly one argument" },
    { DB_MISTAKE_NAME, .words = "no such column" },
    { DB_MISTAKE_NAME, .words = "ambiguous" },
    { DB_MISTAKE_NAME, .words = "ORDER BY term" },
    { DB_MISTAKE_RECURSION, .words = "recursive" },
    { DB_MISTAKE_RECURSION, .words = "circular reference" },
    { DB_MISTAKE_GROUPING, .words = "HAVING" },
    { DB_MISTAKE_UNSUPPORTED, .words = "supported" },
    { DB_MISTAKE_AGGREGATE, .words = "aggregate" },
    { DB_MISTAKE_AGGREGATE, .words = "window" },
    { DB_MISTAKE_AGGREGATE, .words = "frame" },
    { DB_MISTAKE_OVERFLOW, .words = "integer overflow" },
    { DB_MISTAKE_TOO_LARGE, .words = "too many" },
    { DB_MISTAKE_TOO_LARGE, .words = "too complex" },
    { DB_MISTAKE_TOO_LARGE, .words = "too large" },
    { DB_MISTAKE_TOO_LARGE, .words = "stack overflow" },
    { DB_MISTAKE_COLUMN_COUNT, .words = "columns" },
    { DB_MISTAKE_COLUMN_COUNT, .words = "row value misused" },
    { DB_MISTAKE_ARGUMENT, .words = "must be" },
    { 0 },
};

const struct db_fence db_sqlite_fence = { set_up, run, NULL, mistakes, .has_read_only_mode = true };
