#include "data/query.h"

#include "data/cipher.h"
#include "data/scope.h"
#include "data/source.h"
#include "data/view.h"
#include "db/dialect.h"
#include "schema/columns.h"
#include "sql/print.h"

#include <string.h>

static enum sql_dialect dialect_of(const struct source *source)
{
    static const char *const names[] = {
        [DIALECT_SQLITE] = "sqlite",       [DIALECT_POSTGRESQL] = "postgresql",
        [DIALECT_MARIADB] = "mariadb",     [DIALECT_MYSQL] = "mysql",
        [DIALECT_SQLSERVER] = "sqlserver",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(names[i], db_dialect_name(source->dialect)) == 0)
            return (enum sql_dialect)i;
    return DIALECT_GENERIC;
}

static bool shows_to_caller(const void *access, const struct column *column)
{
    return view_shows(access, column);
}

static bool shows_to_some_role(const void *unused, const struct column *column)
{
    (void)unused;
    return column_withheld_by(column) == NULL;
}

/* With no access, the view is the widest. */
static bool make_view(const struct data *data, const struct data_access *access, size_t connection,
                      struct arena *arena, struct sql_view *view_out, struct error *err)
{
    const struct semantics *semantics = &data_schema(data)->semantics[connection];
    const struct source *source = source_at(data, connection);
    const struct table **tables =
        arena_array(arena, semantics->table_count, sizeof(struct table *));
    if (tables == NULL)
        return fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < semantics->table_count; i++) {
        const struct table *table = semantics->tables[i];
        if (access != NULL ? view_shows_table(access, table) : view_allows(table, ACTION_READ))
            tables[count++] = table;
    }
    *view_out = (struct sql_view){
        .language = { dialect_of(source), data_config(data)->connections[connection].functions },
        .default_schema = source->default_schema,
        .tables = tables,
        .table_count = count,
        .shows = access != NULL ? shows_to_caller : shows_to_some_role,
        .context = access,
    };
    return true;
}

bool query_view(const struct data_access *access, size_t connection, struct arena *arena,
                struct sql_view *view_out, struct error *err)
{
    return make_view(access->data, access, connection, arena, view_out, err);
}

bool query_widest_view(const struct data *data, size_t connection, struct arena *arena,
                       struct sql_view *view_out, struct error *err)
{
    return make_view(data, NULL, connection, arena, view_out, err);
}

bool query_check(const struct data_access *access, size_t connection, const char *text,
                 struct arena *arena, struct query *query_out, struct error *err)
{
    struct sql_view view;
    *query_out = (struct query){ .access = access, .connection = connection };
    return query_view(access, connection, arena, &view, err) &&
           sql_gate(&view, text, arena, &query_out->statement, err);
}

bool query_print(const struct query *query, size_t row_cap, struct db_sql *sql, struct arena *arena,
                 struct error *err)
{
    const struct sql_piece *piece;
    if (!sql_print_scoped(query->statement, row_cap + 1, arena, &piece, err))
        return false;
    for (; piece->table != NULL; piece++) {
        const struct scope *scope;
        if (!scope_resolve(query->access->caller, piece->table, arena, &scope, err))
            return false;
        db_sql_add(sql, piece->text);
        scope_print_conditions(sql, scope);
    }
    db_sql_add(sql, piece->text);
    return true;
}

static bool has_column(const struct query_column *columns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(columns[i].name, name) == 0)
            return true;
    return false;
}

/* A chart and a spreadsheet tell columns apart by name, so a second `id` becomes `id_5`, after its
 * position. */
static const char *distinct_name(const struct query_column *columns, size_t index, const char *name,
                                 struct arena *arena)
{
    while (name != NULL && has_column(columns, index, name))
        name = arena_printf(arena, "%s_%zu", name, index + 1);
    return name;
}

struct query_column *query_name_columns(struct sql_outputs outputs, const enum db_type *types,
                                        struct arena *arena)
{
    struct query_column *columns = arena_array(arena, outputs.count, sizeof *columns);
    for (size_t i = 0; columns != NULL && i < outputs.count; i++) {
        columns[i].name = distinct_name(columns, i, outputs.items[i].name.text, arena);
        columns[i].type = types[i];
        if (columns[i].name == NULL)
            return NULL;
    }
    return columns;
}

static bool describe_result(const struct query *query, struct db_answer *answer,
                            struct arena *arena, struct query_result *result, struct error *err)
{
    struct sql_outputs outputs = query->statement->query->outputs;
    struct query_column *columns = query_name_columns(outputs, answer->types, arena);
    if (columns == NULL)
        return fail_memory(err);
    *result = (struct query_result){ columns, answer->rows, answer->hit_byte_cap, 0 };
    for (size_t i = 0; i < outputs.count; i++) {
        struct sql_origin origin = outputs.items[i].origin;
        columns[i].masked = origin.column != NULL && view_masks(query->access, origin.column);
        if (origin.column != NULL &&
            !cipher_reveal(query->access, origin.source->table, origin.column, &result->rows, i,
                           arena, &result->unreadable, err))
            return false;
    }
    return true;
}

bool query_run(const struct query *query, size_t row_cap, size_t byte_cap, struct arena *arena,
               struct query_result *result_out, struct error *err)
{
    const struct source *source = source_at(query->access->data, query->connection);
    struct sql_outputs outputs = query->statement->query->outputs;
    struct db_sql *sql = db_sql_new(arena, source->dialect);
    const struct db_column **origins =
        arena_array(arena, outputs.count, sizeof(struct db_column *));
    if (sql == NULL || origins == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < outputs.count; i++)
        if (outputs.items[i].origin.column != NULL)
            origins[i] = outputs.items[i].origin.column->db;

    const struct db_fenced_query fenced = { .sql = sql,
                                            .column_count = outputs.count,
                                            .origins = origins,
                                            .row_cap = row_cap,
                                            .byte_cap = byte_cap };
    struct db_answer answer;
    return query_print(query, row_cap, sql, arena, err) &&
           db_run_query(source->pool, query->access->job, &fenced, arena, &answer, err) &&
           describe_result(query, &answer, arena, result_out, err);
}
