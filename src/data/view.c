#include "data/view.h"

#include "data/scope.h"
#include "schema/columns.h"

#include <string.h>

static bool is_mapped(const struct chat_pair *chat, const struct column *column)
{
    return column == chat->conversation_id || column == chat->title || column == chat->message_id ||
           column == chat->conversation_fk || column == chat->role || column == chat->content ||
           column == chat->created_at || column == chat->artifacts;
}

bool view_allows(const struct table *table, enum action action)
{
    return !table->hidden && (table->actions & action) != 0 &&
           (action == ACTION_READ || !table->tenant_shared);
}

bool view_shows(const struct data_access *access, const struct column *column)
{
    if (access->purpose == FOR_CHAT_STORE)
        return is_mapped(&data_schema(access->data)->chat, column);
    return !column->hidden && (!column->read_denied ||
                               strings_overlap(column->read_exempt_roles, access->caller->roles));
}

bool view_shows_table(const struct data_access *access, const struct table *table)
{
    for (size_t i = 0; view_allows(table, ACTION_READ) && i < table->column_count; i++)
        if (view_shows(access, &table->columns[i]))
            return true;
    return false;
}

bool view_may_compare(const struct data_access *access, const struct column *column)
{
    return view_shows(access, column) && column->encryption == NULL;
}

bool view_masks(const struct data_access *access, const struct column *column)
{
    if (column->encryption == NULL || is_mapped(&data_schema(access->data)->chat, column))
        return false;
    const char *role = column->encryption->unmask_role;
    return role == NULL || !strings_contain(access->caller->roles, role);
}

bool view_may_write(const struct data_access *access, const struct table *table,
                    const struct column *column)
{
    return view_shows(access, column) && !column->write_denied &&
           !column_is_filled_by_server(table, column);
}

bool view_previews(const struct data_access *access, const struct table *table,
                   const struct column *column)
{
    return view_shows(access, column) &&
           (view_allows(table, ACTION_READ) || column_is_in_primary_key(table, column));
}

bool view_shows_join_key(const struct data_access *access, const struct stitch_key *key)
{
    for (size_t i = 0; i < key->column_count; i++)
        if (!view_shows(access, key->from.columns[i]) || !view_shows(access, key->to.columns[i]))
            return false;
    return view_shows_table(access, key->from.table) && view_shows_table(access, key->to.table);
}

bool view_find_column(const struct data_access *access, const struct table *table,
                      const char *tool_name, const struct column **column_out, struct error *err)
{
    struct text_nearest nearest = { .typed = tool_name };
    for (size_t i = 0; i < table->column_count; i++) {
        *column_out = &table->columns[i];
        if (view_shows(access, *column_out) && strcmp((*column_out)->tool_name, tool_name) == 0)
            return true;
    }
    for (size_t i = 0; i < table->column_count; i++)
        if (view_shows(access, &table->columns[i]))
            text_nearest_offer(&nearest, table->columns[i].tool_name);
    if (nearest.best != NULL)
        return fail(err, ERROR_INVALID_REQUEST, "%s has no column \"%.80s\". Did you mean \"%s\"?",
                    table->tool_name, tool_name, nearest.best);
    return fail(err, ERROR_INVALID_REQUEST, "%s has no column \"%.80s\".", table->tool_name,
                tool_name);
}

bool view_check_claims(const struct data_access *access, const struct table *table,
                       struct arena *arena, struct error *err)
{
    const struct scope *scope;
    return scope_resolve(access->caller, table, arena, &scope, err);
}
