#include "db/survey.h"

#include "db/dialect_table.h"
#include "db/driver.h"
#include "db/lease.h"

#include <string.h>

struct comment_read {
    struct arena *arena;
    struct db_rows *rows_out;
};

static bool read_comments(struct db_connection *connection, struct job *job, void *argument,
                          struct error *err)
{
    const struct comment_read *read = argument;
    const char *query = connection->dialect->comments;
    return query == NULL || db_query(connection, job, query, read->arena, read->rows_out, err);
}

bool db_read_comments(struct db_pool *pool, struct job *job, struct arena *arena,
                      struct db_rows *rows_out, struct error *err)
{
    struct comment_read read = { arena, rows_out };
    *rows_out = (struct db_rows){ 0 };
    struct db_connection *connection = db_lease(pool, job, DB_ORDINARY, read_comments, &read, err);
    db_release(pool, connection);
    return connection != NULL;
}

bool db_can_read(struct db_pool *pool, struct job *job, const struct db_dialect *dialect,
                 const struct db_table *table, bool *can_out, struct error *err)
{
    struct arena *scratch = arena_new(16 * MIB);
    struct db_sql *sql = scratch != NULL ? db_sql_new(scratch, dialect) : NULL;
    if (sql == NULL) {
        arena_free(scratch);
        return fail_memory(err);
    }
    struct db_rows rows;
    db_sql_add(sql, "SELECT 1 FROM ");
    db_sql_table(sql, table, NULL);
    db_sql_add(sql, " WHERE 1 = 0");
    db_sql_end_select(sql, DB_WHOLE, 0, DB_WHOLE);
    *can_out = db_read(pool, job, sql, scratch, &rows, err);
    arena_free(scratch);
    /* Drivers do not agree on how to say "denied", so ask whether the database is still there. */
    return *can_out || db_ping(pool, job, err);
}

bool db_anchor_odbc(const struct db_options *options, struct arena *arena, const char **odbc_out,
                    struct error *err)
{
    struct db_odbc_string given, prepared;
    const struct db_dialect *engine;
    if (!db_odbc_parse(arena, options->name, options->odbc, &given, err) ||
        !db_odbc_parse(arena, options->name, options->odbc, &prepared, err) ||
        !db_driver_prepare(options, &prepared, &engine, err))
        return false;
    *odbc_out = options->odbc;
    const char *path = engine == &db_sqlite ? db_odbc_get(&given, "Database") : NULL;
    if (path == NULL || path[0] == '/' || text_starts_with(path, "file:/"))
        return !given.failed || fail_memory(err);

    const char *absolute = text_starts_with(path, "file:")
                               ? db_odbc_get(&prepared, "Database")
                               : arena_printf(arena, "%s/%s", options->folder, path);
    if (absolute == NULL)
        return fail_memory(err);
    struct buf written = { .arena = arena };
    if (strchr(absolute, ';') != NULL)
        buf_add_quoted(&written, "{}", absolute);
    else
        buf_add(&written, absolute);
    db_odbc_set(&given, "Database", buf_text(&written));
    *odbc_out = db_odbc_print(&given);
    return *odbc_out != NULL || fail_memory(err);
}
