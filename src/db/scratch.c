#include "db/scratch_state.h"

#include "base/clock.h"
#include "db/fence.h"
#include "db/mistake.h"
#include "db/moment.h"
#include "db/sqlite_statement.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS_BETWEEN_CHECKS = 1000,
    MOST_PARAMETERS = 999, /* the least that any SQLite takes */
    ROWS_AT_ONCE = 50,
};

static int must_stop(void *argument)
{
    struct db_scratch *scratch = argument;
    return job_state(scratch->job) != JOB_RUNNING || clock_ms() >= scratch->deadline;
}

/* For a failure that the connection has recorded. */
static bool explain(struct db_scratch *scratch, struct error *err)
{
    if (!job_check(scratch->job, err))
        return false;
    if (scratch->meter.ran_out)
        return fail(err, ERROR_INVALID_REQUEST,
                    "Combining the parts takes more than %zu MiB of memory. Filter or aggregate "
                    "more in the parts, and join each on a key that is unique on one side.",
                    DB_SCRATCH_MEMORY / MIB);
    if (scratch->connection.has_failure)
        db_mistake_explain(&scratch->connection, db_sqlite_fence.mistakes, err);
    return false;
}

bool db_scratch_fail(struct db_scratch *scratch, struct error *err)
{
    db_sqlite_report(&scratch->connection, err);
    return explain(scratch, err);
}

static bool execute(struct db_scratch *scratch, const char *text, struct error *err)
{
    return sqlite3_exec(scratch->connection.sqlite, text, NULL, NULL, NULL) == SQLITE_OK ||
           db_scratch_fail(scratch, err);
}

static bool start(struct db_scratch *scratch, struct error *err)
{
    sqlite3 **handle = &scratch->connection.sqlite;
    if (!db_meter_use(&scratch->meter))
        return fail(err, ERROR_INTERNAL, "The server could not bound the memory of a query.");
    if (sqlite3_open_v2(":memory:", handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
            SQLITE_OK ||
        !db_scratch_equip(scratch))
        return fail_memory(err);
    sqlite3_progress_handler(*handle, STEPS_BETWEEN_CHECKS, must_stop, scratch);
    /* Rows may be decrypted, so none may spill into a temporary file. */
    return execute(scratch, "PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; BEGIN", err);
}

struct db_scratch *db_scratch_open(struct job *job, int timeout, struct error *err)
{
    struct db_scratch *scratch = calloc(1, sizeof *scratch);
    if (scratch == NULL) {
        (void)fail_memory(err);
        return NULL;
    }
    scratch->options = (struct db_options){ .name = "the combined parts", .timeout = timeout };
    scratch->connection.options = &scratch->options;
    scratch->connection.engine = scratch->connection.dialect = &db_sqlite;
    scratch->meter.room = DB_SCRATCH_MEMORY;
    scratch->job = job;
    scratch->deadline = clock_ms() + timeout * 1000LL;
    if (start(scratch, err))
        return scratch;
    db_scratch_close(scratch);
    return NULL;
}

void db_scratch_close(struct db_scratch *scratch)
{
    if (scratch == NULL)
        return;
    sqlite3_close(scratch->connection.sqlite);
    db_meter_use(NULL);
    free(scratch);
}

/* Takes `text`. */
static bool prepare(struct db_scratch *scratch, sqlite3_str *text, sqlite3_stmt **statement_out,
                    struct error *err)
{
    char *printed = sqlite3_str_finish(text);
    *statement_out = NULL;
    bool prepared = printed != NULL && sqlite3_prepare_v2(scratch->connection.sqlite, printed, -1,
                                                          statement_out, NULL) == SQLITE_OK;
    sqlite3_free(printed);
    return prepared || db_scratch_fail(scratch, err);
}

/* Takes `text`. */
static bool define(struct db_scratch *scratch, sqlite3_str *text, struct error *err)
{
    sqlite3_stmt *statement;
    bool done = prepare(scratch, text, &statement, err) &&
                (sqlite3_step(statement) == SQLITE_DONE || db_scratch_fail(scratch, err));
    sqlite3_finalize(statement);
    return done;
}

static const char *declaration(enum db_type type, enum db_storage storage)
{
    if (storage == DB_STORE_ID)
        return "TEXT COLLATE tablechat_id";
    if (storage == DB_STORE_INTEGER || type == DB_INTEGER || type == DB_BOOLEAN)
        return "INTEGER";
    return type == DB_DECIMAL || type == DB_FLOAT ? "REAL" : "TEXT";
}

/* SQLite's own functions put a space before the time, and its comparisons are of text. */
static int bind_timestamp(sqlite3_stmt *insert, int number, const struct db_value *value)
{
    char text[DB_MOMENT_TEXT_SIZE];
    snprintf(text, sizeof text, "%s", value->data);
    char *separator = strchr(text, 'T');
    if (separator != NULL)
        *separator = ' ';
    return sqlite3_bind_text(insert, number, text, -1, SQLITE_TRANSIENT);
}

static int bind_value(sqlite3_stmt *insert, int number, const struct db_value *value,
                      enum db_storage storage)
{
    enum db_type type = storage == DB_STORE_ID        ? DB_TEXT
                        : storage == DB_STORE_INTEGER ? DB_INTEGER
                                                      : value->type;
    int64_t integer;
    if (value->data == NULL)
        return sqlite3_bind_null(insert, number);
    if (type == DB_INTEGER && text_to_int64(value->data, &integer))
        return sqlite3_bind_int64(insert, number, integer);
    if (type == DB_BOOLEAN)
        return sqlite3_bind_int(insert, number, value->data[0] == 't');
    if (type == DB_TIMESTAMP || type == DB_TIMESTAMP_TZ)
        return bind_timestamp(insert, number, value);
    /* SQLite would make NULL of NaN, so that stays a word. */
    double real = type == DB_DECIMAL || type == DB_FLOAT ? strtod(value->data, NULL) : NAN;
    if (!isnan(real))
        return sqlite3_bind_double(insert, number, real);
    return sqlite3_bind_text64(insert, number, value->data, value->size, SQLITE_STATIC,
                               SQLITE_UTF8);
}

struct loading {
    struct db_scratch *scratch;
    const struct db_table *table;
    const enum db_storage *storages;
    const struct db_rows *rows;
    size_t done;
};

/* Inserts `batch` rows at a time, for as long as that many are left. */
static bool insert_rows(struct loading *loading, size_t batch, struct error *err)
{
    const struct db_rows *rows = loading->rows;
    size_t width = rows->column_count;
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "INSERT OR FAIL INTO \"%w\" VALUES (?", loading->table->name);
    for (size_t i = 1; i < batch * width; i++)
        sqlite3_str_appendall(text, i % width == 0 ? "), (?" : ", ?");
    sqlite3_str_appendall(text, ")");
    sqlite3_stmt *insert;
    bool ok = prepare(loading->scratch, text, &insert, err);
    for (; ok && rows->count - loading->done >= batch; loading->done += batch) {
        const struct db_value *values = &rows->values[loading->done * width];
        for (size_t i = 0; ok && i < batch * width; i++)
            ok = bind_value(insert, (int)i + 1, &values[i], loading->storages[i % width]) ==
                 SQLITE_OK;
        ok = (ok && sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK) ||
             db_scratch_fail(loading->scratch, err);
    }
    sqlite3_finalize(insert);
    return ok;
}

bool db_scratch_load(struct db_scratch *scratch, const struct db_table *table,
                     const enum db_storage *storages, const struct db_rows *rows, struct error *err)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "CREATE TABLE \"%w\" (", table->name);
    for (size_t i = 0; i < table->column_count; i++)
        sqlite3_str_appendf(text, "\"%w\" %s%s", table->columns[i].name,
                            declaration(table->columns[i].type, storages[i]),
                            i + 1 < table->column_count ? ", " : ")");
    struct loading loading = { scratch, table, storages, rows, 0 };
    size_t batch = table->column_count * ROWS_AT_ONCE <= MOST_PARAMETERS ? ROWS_AT_ONCE : 1;
    return define(scratch, text, err) && insert_rows(&loading, batch, err) &&
           insert_rows(&loading, 1, err);
}

bool db_scratch_index(struct db_scratch *scratch, const struct db_table *table, struct db_key key,
                      struct error *err)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendf(text, "CREATE INDEX IF NOT EXISTS \"%w", table->name);
    for (size_t i = 0; i < key.count; i++)
        sqlite3_str_appendf(text, " %d", (int)key.columns[i]);
    sqlite3_str_appendf(text, "\" ON \"%w\" (", table->name);
    for (size_t i = 0; i < key.count; i++)
        sqlite3_str_appendf(text, "\"%w\"%s", table->columns[key.columns[i]].name,
                            i + 1 < key.count ? ", " : ")");
    return define(scratch, text, err);
}

bool db_scratch_seal(struct db_scratch *scratch, struct error *err)
{
    if (!scratch->is_sealed && !execute(scratch, "COMMIT; PRAGMA query_only = 1", err))
        return false;
    scratch->is_sealed = true;
    db_sqlite_restrict(scratch->connection.sqlite);
    return true;
}

struct db_sql *db_scratch_sql(struct arena *arena, const char *text)
{
    struct db_sql *sql = db_sql_new(arena, &db_sqlite);
    if (sql != NULL)
        db_sql_add(sql, text);
    return sql;
}

bool db_scratch_query(struct db_scratch *scratch, const struct db_fenced_query *query,
                      struct arena *arena, struct db_answer *answer_out, struct error *err)
{
    enum db_type *types = arena_array(arena, query->column_count, sizeof *types);
    struct db_attempt attempt = {
        .connection = &scratch->connection,
        .job = scratch->job,
        .query = query,
        .arena = arena,
        .err = err,
        .answer = { .rows.column_count = query->column_count, .types = types },
        .types = types,
    };
    if (types == NULL)
        return fail_memory(err);
    if (db_sql_text(query->sql, err) == NULL || !db_scratch_seal(scratch, err))
        return false;
    bool ran = db_sqlite_answer(&attempt) || explain(scratch, err);
    *answer_out = attempt.answer;
    return ran;
}

bool db_scratch_lost_digits(const struct db_scratch *scratch)
{
    return scratch->lost_digits;
}
