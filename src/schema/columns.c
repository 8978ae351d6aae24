#include "schema/columns.h"

#include "schema/validation.h"

bool key_includes(struct db_key key, size_t column)
{
    for (size_t i = 0; i < key.count; i++)
        if (key.columns[i] == column)
            return true;
    return false;
}

bool column_is_in_primary_key(const struct table *table, const struct column *column)
{
    return key_includes(table->db->primary_key, (size_t)(column - table->columns));
}

bool column_holds_moments(const struct db_column *column)
{
    return column->type == DB_DATE || column->type == DB_TIMESTAMP ||
           column->type == DB_TIMESTAMP_TZ;
}

bool column_holds_claims(const struct db_column *column)
{
    return column->type == DB_TEXT || column->type == DB_INTEGER || column->type == DB_UUID;
}

bool column_is_computed(const struct db_column *column)
{
    return column->identity || column->generated;
}

bool column_needs_value(const struct db_column *column)
{
    return !column->nullable && !column->has_default && !column_is_computed(column);
}

bool column_is_filled_by_server(const struct table *table, const struct column *column)
{
    return column_is_computed(column->db) || column->populate != POPULATE_NOTHING ||
           column == table->tenant_column || column == table->row_scope.column ||
           column == table->soft_delete;
}

bool column_must_be_given(const struct table *table, const struct column *column)
{
    if (column_is_filled_by_server(table, column))
        return false;
    /* SQLite lets a key column be NULL, but such a row could never be named again. */
    bool takes_null = column->db->nullable && !column_is_in_primary_key(table, column);
    return validation_requires(column) || (!takes_null && !column->db->has_default) ||
           (table->tenant_via != NULL && column == table->tenant_via->column);
}

bool column_has_room(const struct db_column *column, size_t size)
{
    return (column->max_chars == 0 || column->max_chars >= size) &&
           (column->max_bytes == 0 || column->max_bytes >= size);
}

const char *column_withheld_by(const struct column *column)
{
    if (column->hidden)
        return "visibility = hidden";
    return column->read_denied && column->read_exempt_roles.count == 0 ? "policy-read-deny" : NULL;
}
