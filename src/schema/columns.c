#include "schema/columns.h"

bool key_includes(struct db_key key, size_t column)
{
    for (size_t i = 0; i < key.count; i++)
        if (key.columns[i] == column)
            return true;
    return false;
}

bool column_is_in_primary_key(const struct draft *draft, const struct column *column)
{
    return key_includes(draft->table.db->primary_key, (size_t)(column - draft->columns));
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
