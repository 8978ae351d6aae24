#include "data/write.h"

#include "data/scope.h"
#include "data/select.h"
#include "data/source.h"
#include "data/view.h"

struct batch {
    const struct data_access *access;
    const struct source *source;
    struct db_transaction *transaction;
    struct arena *arena;
    struct error *err;
};

bool data_value_fits(const struct column *column, const struct db_value *value, struct error *err)
{
    return db_value_fits(column->db, value, err);
}

static bool check_allowed(const struct batch *batch, const struct write *write)
{
    const struct table *table = write->table;
    if (source_of(batch->access->data, table) != batch->source)
        return fail(batch->err, ERROR_INVALID_REQUEST, "One batch cannot write to two databases.");
    if (table->hidden || table->tenant_shared || table->db->primary_key.count == 0)
        return fail(batch->err, ERROR_DENIED, "That table cannot be written.");
    for (size_t i = 0; i < write->field_count; i++) {
        const struct field *field = &write->fields[i];
        if (!view_may_write(batch->access, table, field->column))
            return fail(batch->err, ERROR_DENIED, "That column cannot be written.");
        if (!data_value_fits(field->column, &field->value, batch->err))
            return false;
    }
    return true;
}

static bool read_in_scope(const struct batch *batch, const struct read_intent *intent, bool lock,
                          struct db_rows *rows_out)
{
    struct db_sql *sql;
    return select_print(batch->access, intent, lock, batch->arena, &sql, batch->err) &&
           db_transaction_read(batch->transaction, sql, batch->arena, rows_out, batch->err);
}

/* A row that takes its scope from a parent must have one that the caller can see. */
static bool check_parent(const struct batch *batch, const struct write *write)
{
    const struct link *link = write->table->tenant_via;
    const struct db_value *value = NULL;
    for (size_t i = 0; link != NULL && i < write->field_count; i++)
        if (write->fields[i].column == link->column)
            value = &write->fields[i].value;
    if (link == NULL || (value == NULL && write->op != WRITE_INSERT))
        return true;

    const struct filter same_key = { link->parent_column, FILTER_EQ, value, 1 };
    const struct read_intent intent = { .table = link->parent,
                                        .columns = &link->parent_column,
                                        .column_count = 1,
                                        .filters = { &same_key, 1 },
                                        .limit = 1 };
    struct db_rows parents = { 0 };
    if (value != NULL && value->type != DB_NULL && !read_in_scope(batch, &intent, false, &parents))
        return false;
    return parents.count > 0 || fail(batch->err, ERROR_NOT_FOUND, "%s must name an existing row.",
                                     link->column->tool_name);
}

static bool insert_row(const struct batch *batch, struct write *write)
{
    const struct scope *scope;
    if (!scope_resolve(batch->access->caller, write->table, batch->arena, &scope, batch->err))
        return false;
    struct db_assignment *row =
        arena_array(batch->arena, write->field_count + scope->claim_count, sizeof *row);
    struct db_value *key =
        arena_array(batch->arena, write->table->db->primary_key.count, sizeof *key);
    if (row == NULL || key == NULL)
        return fail_memory(batch->err);

    size_t count = 0;
    for (size_t i = 0; i < write->field_count; i++)
        row[count++] =
            (struct db_assignment){ write->fields[i].column->db, write->fields[i].value };
    for (size_t i = 0; i < scope->claim_count; i++)
        row[count++] =
            (struct db_assignment){ scope->claims[i].column->db, scope->claims[i].value };
    write->key = key;
    write->affected = 1;
    return db_insert(batch->transaction, write->table->db, row, count, batch->arena, key,
                     batch->err);
}

/* The scope is applied here, once; the statements that follow go by key alone. */
static bool lock_matching_keys(const struct batch *batch, const struct write *write,
                               struct db_rows *keys_out)
{
    const struct db_key *key = &write->table->db->primary_key;
    const struct column **columns = arena_array(batch->arena, key->count, sizeof(struct column *));
    if (columns == NULL)
        return fail_memory(batch->err);
    for (size_t i = 0; i < key->count; i++)
        columns[i] = &write->table->columns[key->columns[i]];
    const struct read_intent intent = { .table = write->table,
                                        .columns = columns,
                                        .column_count = key->count,
                                        .filters = write->filters,
                                        .limit = DB_WHOLE };
    return read_in_scope(batch, &intent, true, keys_out);
}

static bool change_row(const struct batch *batch, const struct write *write,
                       const struct db_value *key)
{
    const struct db_table *table = write->table->db;
    struct db_sql *sql = db_sql_new(batch->arena, batch->source->dialect);
    if (sql == NULL)
        return fail_memory(batch->err);
    db_sql_add(sql, write->op == WRITE_UPDATE ? "UPDATE " : "DELETE FROM ");
    db_sql_table(sql, table, NULL);
    for (size_t i = 0; i < write->field_count; i++) {
        const struct field *field = &write->fields[i];
        db_sql_add(sql, i == 0 ? " SET " : ", ");
        db_sql_column(sql, NULL, field->column->db);
        db_sql_add(sql, " = ");
        db_sql_value(sql, field->column->db, &field->value);
    }
    for (size_t i = 0; i < table->primary_key.count; i++) {
        db_sql_add(sql, i == 0 ? " WHERE " : " AND ");
        db_sql_compare(sql, NULL, &table->columns[table->primary_key.columns[i]], DB_EQ, &key[i]);
    }
    size_t matched;
    if (!db_execute(batch->transaction, sql, &matched, batch->err))
        return false;
    return matched == 1 || fail(batch->err, ERROR_INTERNAL,
                                "The database did not change exactly the row asked for.");
}

static bool apply(const struct batch *batch, struct write *write)
{
    if (!check_parent(batch, write))
        return false;
    if (write->op == WRITE_INSERT)
        return insert_row(batch, write);

    struct db_rows keys;
    if (!lock_matching_keys(batch, write, &keys))
        return false;
    if (keys.count == 0 && !write->may_match_none)
        return fail(batch->err, ERROR_NOT_FOUND, "There is no such row.");
    for (size_t row = 0; write->op != WRITE_HOLD && row < keys.count; row++)
        if (!change_row(batch, write, &keys.values[row * keys.column_count]))
            return false;
    write->affected = keys.count;
    return true;
}

bool data_write(const struct data_access *access, struct write *writes, size_t count,
                struct arena *arena, struct error *err)
{
    struct batch batch = { access, source_of(access->data, writes[0].table), NULL, arena, err };
    for (size_t i = 0; i < count; i++)
        if (!check_allowed(&batch, &writes[i]))
            return false;
    if (!db_begin(batch.source->pool, &batch.transaction, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!apply(&batch, &writes[i])) {
            db_rollback(batch.transaction);
            return false;
        }
    }
    return db_commit(batch.transaction, err);
}
