#include "connector/proposal.h"

#include "base/buf.h"
#include "data/value_json.h"
#include "data/view.h"
#include "schema/columns.h"

enum proposal_use proposal_use_of(const struct data_access *access, const struct table *table,
                                  enum write_op op, const struct column *column)
{
    if (op != WRITE_INSERT && column_is_in_primary_key(table, column)) {
        /* The scope already says which tenant is meant. */
        if (column == table->tenant_column)
            return view_shows(access, column) ? USE_OPTIONAL_KEY : USE_NONE;
        return USE_KEY;
    }
    if (op == WRITE_INSERT && column_must_be_given(table, column))
        return USE_VALUE;
    return op != WRITE_DELETE && view_may_write(access, table, column) ? USE_OPTIONAL_VALUE
                                                                       : USE_NONE;
}

bool proposal_is_possible(const struct data_access *access, const struct table *table,
                          enum write_op op)
{
    if (access->caller->unattended)
        return false;
    bool has_effect = op != WRITE_UPDATE;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        enum proposal_use use = proposal_use_of(access, table, op, column);
        if ((use == USE_KEY && !view_shows(access, column)) ||
            (use == USE_VALUE && !view_may_write(access, table, column)))
            return false;
        has_effect |= use == USE_OPTIONAL_VALUE;
    }
    return has_effect && (table->plan_actions & op) != 0 && view_allows(table, (enum action)op);
}

/* Holds one row while it is read. */
struct row_draft {
    struct field *fields; /* the key's values too; those come first */
    struct filter *filters;
    size_t key_count, count;
};

static bool read_member(struct tablechat_call *call, const struct column *column,
                        struct json_object *json, struct row_draft *draft)
{
    struct field *field = &draft->fields[draft->count++];
    field->column = column;
    return value_from_json(call->arena, column, json, &field->value, call->err);
}

static bool check_members(struct tablechat_call *call, const struct write *write,
                          struct json_object *row)
{
    struct json_object_iter member;
    if (!json_object_is_type(row, json_type_object))
        return fail(call->err, ERROR_INVALID_REQUEST, "A row must be a JSON object.");
    json_object_object_foreachC(row, member)
    {
        const struct column *column;
        if (!view_find_column(call->access, write->table, member.key, &column, call->err))
            return false;
        if (proposal_use_of(call->access, write->table, write->op, column) == USE_NONE)
            return fail(call->err, ERROR_INVALID_REQUEST,
                        write->op == WRITE_DELETE ? "A delete takes only the key; leave out %s."
                                                  : "%s cannot be written; leave it out.",
                        column->tool_name);
    }
    return true;
}

static bool read_key(struct tablechat_call *call, const struct write *write,
                     struct json_object *row, struct row_draft *draft)
{
    for (size_t i = 0; i < write->table->column_count; i++) {
        const struct column *column = &write->table->columns[i];
        enum proposal_use use = proposal_use_of(call->access, write->table, write->op, column);
        struct json_object *json = json_object_object_get(row, column->tool_name);
        if (use == USE_KEY && json == NULL)
            return fail(call->err, ERROR_INVALID_REQUEST,
                        "%s is missing; each row needs its whole primary key.", column->tool_name);
        if (json == NULL || (use != USE_KEY && use != USE_OPTIONAL_KEY))
            continue;
        draft->filters[draft->key_count++] =
            (struct filter){ column, FILTER_EQ, &draft->fields[draft->count].value, 1 };
        if (!read_member(call, column, json, draft))
            return false;
    }
    return true;
}

static bool read_values(struct tablechat_call *call, const struct write *write,
                        struct json_object *row, struct row_draft *draft)
{
    for (size_t i = 0; i < write->table->column_count; i++) {
        const struct column *column = &write->table->columns[i];
        enum proposal_use use = proposal_use_of(call->access, write->table, write->op, column);
        struct json_object *json;
        if ((use == USE_VALUE || use == USE_OPTIONAL_VALUE) &&
            json_object_object_get_ex(row, column->tool_name, &json) &&
            !read_member(call, column, json, draft))
            return false;
    }
    return write->op != WRITE_UPDATE || draft->count > draft->key_count ||
           fail(call->err, ERROR_INVALID_REQUEST, "It names no column to change.");
}

/* The user approves every byte that is written, so binary values are spelled out. */
static struct json_object *field_to_json(const struct field *field, struct json_object *row)
{
    if (field->value.type == DB_BINARY)
        return json_object_get(json_object_object_get(row, field->column->tool_name));
    return value_to_json(&field->value);
}

static bool read_row(struct tablechat_call *call, struct proposal *proposal,
                     struct json_object *row, struct write *write)
{
    const struct table *table = proposal->table;
    *write = (struct write){ .op = proposal->op, .table = table };
    if (!check_members(call, write, row))
        return false;
    size_t most = (size_t)json_object_object_length(row);
    struct row_draft draft = { .fields = arena_array(call->arena, most, sizeof *draft.fields),
                               .filters = arena_array(call->arena, most, sizeof *draft.filters) };
    if (draft.fields == NULL || draft.filters == NULL)
        return fail_memory(call->err);
    if (!read_key(call, write, row, &draft) || !read_values(call, write, row, &draft))
        return false;
    write->filters = (struct filters){ draft.filters, draft.key_count };
    write->fields = draft.fields + draft.key_count;
    write->field_count = draft.count - draft.key_count;

    struct json_object *shown = json_object_new_object();
    for (size_t i = 0; i < draft.count; i++)
        shown =
            js_with(shown, draft.fields[i].column->db->name, field_to_json(&draft.fields[i], row));
    return js_push(proposal->rows, shown) || fail_memory(call->err);
}

static struct json_object *before_to_json(const struct data_access *access,
                                          const struct proposal *proposal)
{
    const struct table *table = proposal->table;
    struct json_object *rows = json_object_new_array();
    for (size_t r = 0; r < proposal->count; r++) {
        struct json_object *row = json_object_new_object();
        for (size_t i = 0; i < table->column_count; i++)
            if (view_previews(access, table, &table->columns[i]))
                row = js_with(row, table->columns[i].db->name,
                              value_to_json(&proposal->writes[r].before[i]));
        rows = js_append(rows, row);
    }
    return rows;
}

static const char *summarize(const struct proposal *proposal, struct arena *arena)
{
    const struct table *table = proposal->table;
    struct buf summary = { .arena = arena };
    buf_printf(&summary,
               proposal->op == WRITE_INSERT   ? "Add %zu row%s to %s."
               : proposal->op == WRITE_UPDATE ? "Change %zu row%s in %s."
                                              : "Delete %zu row%s from %s.",
               proposal->count, text_plural(proposal->count), table->title);
    if (proposal->op != WRITE_DELETE || table->soft_delete != NULL)
        return buf_text(&summary);
    for (size_t i = 0; i < table->cascades.count; i++)
        buf_printf(&summary, "%s%s%s",
                   i == 0 ? " This also deletes or changes related rows in " : ", ",
                   table->cascades.items[i], i + 1 == table->cascades.count ? "." : "");
    return buf_text(&summary);
}

bool proposal_make(struct tablechat_call *call, const struct table *table, enum write_op op,
                   struct json_object *rows)
{
    if (call->access->caller->unattended)
        return fail(call->err, ERROR_DENIED,
                    "Nothing was changed. A change needs a person's approval, so it can be made "
                    "only in the chat.");
    size_t cap = (size_t)call->config->chat.plan_row_cap;
    size_t count = js_count(rows);
    if (!proposal_is_possible(call->access, table, op))
        return fail(call->err, ERROR_DENIED, "That is not allowed on %s.", table->title);
    if (count == 0)
        return fail(call->err, ERROR_INVALID_REQUEST,
                    "\"rows\" must be a list of one row or more.");
    if (count > cap)
        return fail(call->err, ERROR_INVALID_REQUEST,
                    "That is %zu rows, and the cap is %zu for one proposal. Split it.", count, cap);

    struct proposal *proposal = arena_alloc(call->arena, sizeof *proposal);
    struct write *writes = arena_array(call->arena, count, sizeof *writes);
    struct json_object *shown = js_own(call->arena, json_object_new_array());
    if (proposal == NULL || writes == NULL || shown == NULL)
        return fail_memory(call->err);
    *proposal = (struct proposal){ op, table, writes, count, shown, NULL, NULL };
    for (size_t i = 0; i < count; i++) {
        if (!read_row(call, proposal, js_item(rows, i), &writes[i])) {
            if (count > 1)
                error_prefix(call->err, "Row %zu: ", i + 1);
            return false;
        }
    }
    if (!data_preview(call->access, writes, count, call->arena, call->err))
        return false;
    if (op != WRITE_INSERT)
        proposal->before = js_own(call->arena, before_to_json(call->access, proposal));
    proposal->summary = summarize(proposal, call->arena);
    if (proposal->summary == NULL || (op != WRITE_INSERT && proposal->before == NULL))
        return fail_memory(call->err);
    call->proposal = proposal;
    return true;
}
