#include "data/survey.h"

#include "db/dialect.h"
#include "db/survey.h"

#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_SECONDS = 30 };

static int compare_tables(const void *left, const void *right)
{
    const struct db_table *a = left, *b = right;
    int order = strcmp(a->schema, b->schema);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static void place_comment(const struct survey *survey, const struct db_value *row)
{
    enum { SCHEMA, TABLE, COLUMN, TEXT };
    const struct db_catalog *catalog = survey->catalog;
    const struct db_table wanted = { .schema = row[SCHEMA].data, .name = row[TABLE].data };
    if (wanted.schema == NULL || wanted.name == NULL)
        return;
    const struct db_table *found =
        bsearch(&wanted, catalog->tables, catalog->table_count, sizeof wanted, compare_tables);
    if (found == NULL)
        return;
    struct survey_table *table = &survey->tables[found - catalog->tables];
    if (row[COLUMN].size == 0)
        table->comment = row[TEXT].data;
    for (size_t i = 0; row[COLUMN].size > 0 && i < found->column_count; i++)
        if (strcmp(found->columns[i].name, row[COLUMN].data) == 0)
            table->column_comments[i] = row[TEXT].data;
}

static bool ask(struct db_pool *pool, struct job *job, struct arena *arena, struct survey *survey,
                struct error *err)
{
    struct db_rows comments;
    if (!db_read_catalog(pool, job, arena, &survey->catalog, err) ||
        !db_read_comments(pool, job, arena, &comments, err))
        return false;
    const struct db_catalog *catalog = survey->catalog;
    survey->dialect = db_dialect_name(catalog->dialect);
    survey->tables = arena_array(arena, catalog->table_count, sizeof *survey->tables);
    if (survey->tables == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < catalog->table_count; i++) {
        struct survey_table *table = &survey->tables[i];
        table->db = &catalog->tables[i];
        table->column_comments = arena_array(arena, table->db->column_count, sizeof(const char *));
        if (table->column_comments == NULL)
            return fail_memory(err);
        if (!db_can_read(pool, job, catalog->dialect, table->db, &table->is_readable, err))
            return false;
    }
    for (size_t i = 0; catalog->table_count > 0 && i < comments.count; i++)
        place_comment(survey, &comments.values[i * comments.column_count]);
    return true;
}

bool survey_take(struct arena *arena, struct job *job, const char *odbc, const char *folder,
                 struct survey *survey_out, struct error *err)
{
    const struct db_options options = {
        .name = "data", .odbc = odbc, .folder = folder, .size = 1, .timeout = TIMEOUT_SECONDS
    };
    if (!db_anchor_odbc(&options, arena, &survey_out->odbc, err))
        return false;
    struct db_pool *pool = db_pool_new(&options);
    bool ok = pool != NULL ? ask(pool, job, arena, survey_out, err) : fail_memory(err);
    db_pool_free(pool);
    return ok;
}
