/* explore_<table>: filter, sort, page and project the rows of one table. */
#include "connector/connector.h"

#include "connector/input.h"
#include "connector/lookup_result.h"
#include "connector/lookup_schema.h"
#include "data/value_json.h"
#include "data/view.h"

static struct json_object *columns_schema(const struct tablechat_offer *offer)
{
    struct json_object *names = json_object_new_array();
    struct buf text = { .arena = offer->arena };
    buf_add(&text, "The columns to return; all of them if left out.");
    for (size_t i = 0; i < offer->table->column_count; i++) {
        const struct column *column = &offer->table->columns[i];
        if (!view_shows(offer->access, column))
            continue;
        names = js_append(names, js_string(column->tool_name));
        /* The filters describe all the others. */
        if (!lookup_may_compare(offer->access, offer->table, column) && column->description != NULL)
            buf_printf(&text, " %s: %s", column->tool_name, column->description);
    }
    return js_with(input_schema_array(js_with(input_schema_of("string"), "enum", names)),
                   "description", js_built_string(buf_text(&text)));
}

static bool define(struct tablechat_offer *offer)
{
    const struct table *table = offer->table;
    if ((table->connectors & CONNECTOR_EXPLORE) == 0 || !view_shows_table(offer->access, table))
        return true;
    struct buf description = { .arena = offer->arena };
    buf_printf(&description,
               "Call this whenever the answer depends on rows of the table \"%s\", rather than "
               "guessing. It filters, sorts and pages them, read-only, at most %d rows a call.",
               table->db->name, offer->config->chat.explore_row_cap);
    if (table->description != NULL)
        buf_printf(&description, " %s", table->description);
    struct json_object *properties =
        js_with(lookup_schema_properties(offer), "columns", columns_schema(offer));
    return offer_tool(offer, arena_printf(offer->arena, "explore_%s", table->tool_name),
                      buf_text(&description), input_schema_object(properties), NULL);
}

static void choose_once(const struct column **chosen, size_t *count, const struct column *column)
{
    for (size_t i = 0; i < *count; i++)
        if (chosen[i] == column)
            return;
    chosen[(*count)++] = column;
}

static bool choose_columns(struct tablechat_call *call, struct read_intent *intent)
{
    const struct table *table = intent->table;
    struct json_object *names;
    if (!input_optional(call->input, "columns", json_type_array, &names, call->err))
        return false;
    const struct column **chosen =
        arena_array(call->arena, table->column_count, sizeof(struct column *));
    if (chosen == NULL)
        return fail_memory(call->err);
    intent->columns = chosen;

    size_t name_count = js_count(names);
    for (size_t i = 0; i < name_count; i++) {
        const char *name = js_as_text(js_item(names, i));
        const struct column *column;
        if (name == NULL)
            return fail(call->err, ERROR_INVALID_REQUEST, "\"columns\" takes a list of names.");
        if (!view_find_column(call->access, table, name, &column, call->err))
            return false;
        choose_once(chosen, &intent->column_count, column);
    }
    for (size_t i = 0; name_count == 0 && i < table->column_count; i++)
        if (view_shows(call->access, &table->columns[i]))
            chosen[intent->column_count++] = &table->columns[i];
    return true;
}

static bool run(struct tablechat_call *call)
{
    static const char *const keys[] = { "filters", "sort", "limit", "offset", "columns" };
    struct lookup lookup;
    struct db_rows rows;
    if (!input_check_keys(call->input, "The input", STRINGS_OF(keys), call->err) ||
        !lookup_parse(call, &lookup) || !choose_columns(call, &lookup.intent) ||
        !data_read(call->access, &lookup.intent, call->arena, &rows, call->err))
        return false;

    struct json_object *list = json_object_new_array();
    for (size_t row = 0; row < rows.count; row++)
        list = js_append(list, row_to_json(lookup.intent.columns, rows.column_count,
                                           &rows.values[row * rows.column_count]));
    if (js_own(call->arena, list) == NULL)
        return fail_memory(call->err);
    return lookup_set_result(call, &lookup, list, rows.more);
}

const struct tablechat_connector explore_connector = {
    .version = TABLECHAT_CONNECTOR_VERSION,
    .priority = 10,
    .define_for_table = define,
    .run = run,
};
