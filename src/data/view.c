#include "data/view.h"

#include "data/scope.h"

#include <string.h>

static bool is_mapped(const struct chat_pair *chat, const struct column *column)
{
    return column == chat->conversation_id || column == chat->title || column == chat->message_id ||
           column == chat->conversation_fk || column == chat->role || column == chat->content ||
           column == chat->created_at;
}

bool view_shows(const struct data_access *access, const struct column *column)
{
    if (access->purpose == FOR_CHAT_STORE)
        return is_mapped(&data_schema(access->data)->chat, column);
    return !column->hidden;
}

bool view_may_write(const struct data_access *access, const struct table *table,
                    const struct column *column)
{
    return view_shows(access, column) && !column->db->identity && !column->db->generated &&
           column != table->tenant_column && column != table->row_scope.column;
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
