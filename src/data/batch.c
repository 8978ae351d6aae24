#include "data/batch.h"

#include "base/buf.h"
#include "data/select.h"
#include "data/view.h"
#include "schema/columns.h"
#include "schema/envelope.h"
#include "schema/validation.h"

bool data_value_fits(const struct column *column, const struct db_value *value, struct error *err)
{
    size_t max_length = validation_max_length(column);
    if (value->type == DB_TEXT && text_chars(value->data, value->size) > max_length)
        return fail(err, ERROR_INVALID_REQUEST, "%s takes at most %zu characters.",
                    column->tool_name, max_length);
    if (column->encryption == NULL || value->type == DB_NULL)
        return db_value_fits(column->db, value, err);
    size_t size = envelope_size(column->encryption->key, value->size);
    if (!column_has_room(column->db, size))
        return fail(err, ERROR_INVALID_REQUEST, "%s has no room for that much text once encrypted.",
                    column->tool_name);
    return true;
}

static bool check_field(const struct batch *batch, const struct table *table,
                        const struct field *field)
{
    const struct column *column = field->column;
    if (!view_may_write(batch->access, table, column))
        return fail(batch->err, ERROR_DENIED, "%s cannot be written.", column->tool_name);
    bool places_row = column_is_in_primary_key(table, column) ||
                      (table->tenant_via != NULL && column == table->tenant_via->column);
    if (field->value.type == DB_NULL && (!column->db->nullable || places_row))
        return fail(batch->err, ERROR_INVALID_REQUEST, "%s cannot be null.", column->tool_name);
    return validation_check(column, &field->value, batch->err) &&
           data_value_fits(column, &field->value, batch->err);
}

static bool gives(const struct write *write, const struct column *column)
{
    for (size_t i = 0; i < write->field_count; i++)
        if (write->fields[i].column == column)
            return true;
    return false;
}

static bool check_complete(const struct batch *batch, const struct write *write)
{
    const struct table *table = write->table;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!column_must_be_given(table, column) || gives(write, column))
            continue;
        if (!view_may_write(batch->access, table, column))
            return fail(batch->err, ERROR_DENIED, "Rows cannot be added to %s.", table->title);
        return fail(batch->err, ERROR_INVALID_REQUEST, "%s is required.", column->tool_name);
    }
    return true;
}

bool batch_check(const struct batch *batch, const struct write *write)
{
    const struct table *table = write->table;
    if (source_of(batch->access->data, table) != batch->source)
        return fail(batch->err, ERROR_INVALID_REQUEST, "One batch cannot write to two databases.");
    if (!view_allows(table, (enum action)write->op) || table->db->primary_key.count == 0)
        return fail(batch->err, ERROR_DENIED, "That is not allowed on %s.", table->title);
    for (size_t i = 0; i < write->filters.count; i++)
        if (!view_may_compare(batch->access, write->filters.items[i].column))
            return fail(batch->err, ERROR_DENIED, "Rows cannot be chosen by that column.");
    for (size_t i = 0; i < write->field_count; i++)
        if (!check_field(batch, table, &write->fields[i]))
            return false;
    return write->op != WRITE_INSERT || check_complete(batch, write);
}

bool batch_blame(const struct batch *batch, size_t index, size_t count)
{
    if (count > 1 && batch->access->purpose == FOR_MODEL)
        error_prefix(batch->err, "Row %zu: ", index + 1);
    return false;
}

/* A preview locks nothing. */
static bool read_stored(const struct batch *batch, const struct read_intent *intent,
                        enum row_lock lock, struct db_rows *rows_out)
{
    struct db_sql *sql;
    if (batch->transaction == NULL)
        lock = LOCK_NONE;
    if (!select_print(batch->access, intent, lock, batch->arena, &sql, batch->err))
        return false;
    if (batch->transaction == NULL)
        return db_read(batch->source->pool, batch->access->job, sql, batch->arena, rows_out,
                       batch->err);
    return db_transaction_read(batch->transaction, sql, batch->arena, rows_out, batch->err);
}

/* Selects the columns of `key`, or all of them for a NULL one. */
static bool choose_columns(const struct batch *batch, const struct db_key *key,
                           struct read_intent *intent)
{
    size_t count = key != NULL ? key->count : intent->table->column_count;
    const struct column **columns = arena_array(batch->arena, count, sizeof(struct column *));
    if (columns == NULL)
        return fail_memory(batch->err);
    for (size_t i = 0; i < count; i++)
        columns[i] = &intent->table->columns[key != NULL ? key->columns[i] : i];
    intent->columns = columns;
    intent->column_count = count;
    return true;
}

static bool choose_row(const struct batch *batch, struct db_key key, const struct db_value *values,
                       struct read_intent *intent)
{
    struct filter *filters = arena_array(batch->arena, key.count, sizeof *filters);
    if (filters == NULL)
        return fail_memory(batch->err);
    for (size_t i = 0; i < key.count; i++)
        filters[i] =
            (struct filter){ &intent->table->columns[key.columns[i]], FILTER_EQ, &values[i], 1 };
    intent->filters = (struct filters){ filters, key.count };
    intent->limit = 1;
    return true;
}

bool batch_match(const struct batch *batch, const struct write *write, struct db_rows *keys_out)
{
    struct read_intent intent = { .table = write->table,
                                  .filters = write->filters,
                                  .limit = DB_WHOLE };
    if (!choose_columns(batch, &write->table->db->primary_key, &intent) ||
        !read_stored(batch, &intent, LOCK_EXCLUSIVE, keys_out))
        return false;
    return keys_out->count > 0 || write->may_match_none ||
           fail(batch->err, ERROR_NOT_FOUND, "There is no row with that key.");
}

bool batch_finds(const struct batch *batch, const struct table *table, struct db_key columns,
                 const struct db_value *values, bool *found_out)
{
    struct read_intent intent = { .table = table };
    struct db_rows rows;
    bool holds = false;
    if (batch->transaction != NULL &&
        !db_can_hold(batch->transaction, table->db, batch->arena, &holds, batch->err))
        return false;
    if (!choose_columns(batch, &columns, &intent) || !choose_row(batch, columns, values, &intent) ||
        !read_stored(batch, &intent, holds ? LOCK_SHARED : LOCK_NONE, &rows))
        return false;
    *found_out = rows.count > 0;
    return true;
}

bool batch_read_row(const struct batch *batch, const struct table *table,
                    const struct db_value *key, struct db_value **row_out)
{
    struct read_intent intent = { .table = table };
    struct db_rows rows;
    /* On MySQL only a locking read is sure to see the latest version, not the snapshot's. */
    if (!choose_columns(batch, NULL, &intent) ||
        !choose_row(batch, table->db->primary_key, key, &intent) ||
        !read_stored(batch, &intent, LOCK_EXCLUSIVE, &rows))
        return false;
    *row_out = rows.values;
    return rows.count > 0 || fail(batch->err, ERROR_NOT_FOUND,
                                  "The row is not, or would not be, one that you can see.");
}

bool batch_digest_row(const struct batch *batch, const struct table *table,
                      const struct db_value *row, char digest[CRYPTO_DIGEST_TEXT_SIZE])
{
    struct buf digests = { .arena = batch->arena };
    for (size_t i = 0; i < table->column_count; i++) {
        if (row[i].type == DB_NULL || !view_previews(batch->access, table, &table->columns[i]))
            buf_add(&digests, "-");
        else if (row[i].data == NULL)
            buf_printf(&digests, "(%zu bytes)", row[i].size);
        else if (crypto_digest(row[i].data, row[i].size, digest))
            buf_add(&digests, digest);
        else
            return fail_memory(batch->err);
    }
    return (!digests.failed && crypto_digest(digests.bytes, digests.size, digest)) ||
           fail_memory(batch->err);
}
