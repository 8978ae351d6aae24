#include "data/change.h"

#include "data/cipher.h"
#include "data/scope.h"
#include "data/value.h"
#include "schema/columns.h"

static struct db_value *assign(struct change *change, const struct column *column)
{
    change->assignments[change->count].column = column->db;
    return &change->assignments[change->count++].value;
}

static bool stamp_scope(const struct batch *batch, struct change *change)
{
    const struct scope *scope;
    if (!scope_resolve(batch->access->caller, change->write->table, batch->arena, &scope,
                       batch->err))
        return false;
    for (size_t i = 0; i < scope->claim_count; i++)
        *assign(change, scope->claims[i].column) = scope->claims[i].value;
    return true;
}

/* The place of the column among the assignments, or their count if it is not there. */
static size_t position(const struct change *change, const struct db_column *column)
{
    size_t at = 0;
    while (at < change->count && change->assignments[at].column != column)
        at++;
    return at;
}

static bool populate(const struct batch *batch, struct change *change, const struct column *column)
{
    enum write_op op = change->write->op;
    enum populate kind = column->populate;
    if (position(change, column->db) < change->count)
        return true;
    if (kind == POPULATE_UPDATED_ON || (kind == POPULATE_CREATED_ON && op == WRITE_INSERT) ||
        (column == change->write->table->soft_delete && op == WRITE_DELETE))
        return value_of_now(batch->arena, column->db, assign(change, column), batch->err);
    if (kind == POPULATE_UPDATED_BY || (kind == POPULATE_CREATED_BY && op == WRITE_INSERT))
        return scope_convert_claim(batch->access->caller, "user_id", column->db, batch->arena,
                                   assign(change, column), batch->err);
    return true;
}

bool change_build(const struct batch *batch, const struct write *write, struct change *change_out)
{
    const struct table *table = write->table;
    *change_out = (struct change){ .write = write };
    if (write->op == WRITE_DELETE && table->soft_delete == NULL)
        return true;
    change_out->assignments =
        arena_array(batch->arena, table->column_count + 1, sizeof(struct db_assignment));
    if (change_out->assignments == NULL)
        return fail_memory(batch->err);
    for (size_t i = 0; i < write->field_count; i++) {
        struct db_value *value = assign(change_out, write->fields[i].column);
        *value = write->fields[i].value;
        if (!cipher_seal(table, write->fields[i].column, value, batch->arena, batch->err))
            return false;
    }
    if (write->op == WRITE_INSERT && !stamp_scope(batch, change_out))
        return false;
    for (size_t i = 0; i < table->column_count; i++)
        if (!populate(batch, change_out, &table->columns[i]))
            return false;
    return true;
}

/* The first of the reference's columns that the write has a field for, or NULL. */
static const struct column *given_part(const struct change *change,
                                       const struct reference *reference)
{
    for (size_t i = 0; i < reference->key.count; i++) {
        const struct column *column = &change->write->table->columns[reference->key.columns[i]];
        if (position(change, column->db) < change->write->field_count)
            return column;
    }
    return NULL;
}

static bool has_defaulted_part(const struct change *change, const struct reference *reference)
{
    for (size_t i = 0; change->write->op == WRITE_INSERT && i < reference->key.count; i++) {
        const struct db_column *column =
            &change->write->table->db->columns[reference->key.columns[i]];
        if (position(change, column) == change->count &&
            (column->has_default || column_is_computed(column)))
            return true;
    }
    return false;
}

bool change_sets_reference(const struct change *change)
{
    for (size_t i = 0; i < change->write->table->reference_count; i++)
        if (given_part(change, &change->write->table->references[i]) != NULL)
            return true;
    return false;
}

bool change_defaults_reference(const struct change *change)
{
    for (size_t i = 0; i < change->write->table->reference_count; i++)
        if (has_defaulted_part(change, &change->write->table->references[i]))
            return true;
    return false;
}

static bool check_reference(const struct batch *batch, const struct change *change,
                            const struct reference *reference, const struct db_value *row)
{
    const struct table *table = change->write->table;
    struct db_value *values = arena_array(batch->arena, reference->key.count, sizeof *values);
    if (values == NULL)
        return fail_memory(batch->err);
    for (size_t i = 0; i < reference->key.count; i++) {
        size_t index = reference->key.columns[i];
        size_t at = position(change, table->columns[index].db);
        if (at < change->count)
            values[i] = change->assignments[at].value;
        else if (row != NULL)
            values[i] = row[index];
        if (values[i].type == DB_NULL)
            return true; /* it points at nothing */
    }
    bool found;
    if (!batch_finds(batch, reference->parent, reference->parent_key, values, &found))
        return false;
    const struct column *given = given_part(change, reference);
    return found || fail(batch->err, ERROR_NOT_FOUND, "%s points at a row that does not exist.",
                         given != NULL ? given->tool_name : "A column's default");
}

bool change_check_references(const struct batch *batch, const struct change *change,
                             const struct db_value *row)
{
    const struct table *table = change->write->table;
    for (size_t i = 0; i < table->reference_count; i++) {
        const struct reference *reference = &table->references[i];
        /* A preview cannot see the rows that come earlier in its own batch. */
        if (batch->transaction == NULL && reference->parent == table)
            continue;
        if ((given_part(change, reference) != NULL || has_defaulted_part(change, reference)) &&
            !check_reference(batch, change, reference, row))
            return false;
    }
    return true;
}
