/* plan_<operation>_<table>: proposes a write, for the user to approve. */
#include "connector/connector.h"

#include "connector/input.h"
#include "connector/proposal.h"
#include "schema/validation.h"

static const struct operation {
    enum write_op op;
    const char *wish;
    const char *rows;
} operations[] = {
    { WRITE_INSERT, "add rows to", "Leave out a column to give it its default." },
    { WRITE_UPDATE, "change rows of", "Give each row's key, and only the columns that change." },
    { WRITE_DELETE, "delete rows from", "Give each row's key alone." },
};

static struct json_object *column_schema(const struct tablechat_offer *offer,
                                         const struct column *column, enum proposal_use use)
{
    bool is_key = use == USE_KEY || use == USE_OPTIONAL_KEY;
    struct json_object *schema = input_schema_value(column);
    if (!is_key && column->db->nullable && !validation_requires(column))
        schema = input_schema_nullable(schema);
    const char *remark =
        is_key ? "Picks the row, and does not change." : validation_describe(column);
    return js_with(schema, "description", input_describe(column, remark, offer->arena));
}

static struct json_object *input_schema(const struct tablechat_offer *offer, enum write_op op)
{
    struct json_object *columns = json_object_new_object();
    struct json_object *required = json_object_new_array();
    for (size_t i = 0; i < offer->table->column_count; i++) {
        const struct column *column = &offer->table->columns[i];
        enum proposal_use use = proposal_use_of(offer->access, offer->table, op, column);
        if (use != USE_NONE)
            columns = js_with(columns, column->tool_name, column_schema(offer, column, use));
        if (use == USE_KEY || use == USE_VALUE)
            required = js_append(required, js_string(column->tool_name));
    }
    struct json_object *rows =
        input_schema_array(js_with(input_schema_object(columns), "required", required));
    rows = js_with(rows, "minItems", js_int(1));
    rows = js_with(rows, "maxItems", js_int(offer->config->chat.plan_row_cap));
    return input_schema_requiring(input_schema_object(js_object("rows", rows, NULL)), "rows", NULL);
}

static bool define(struct tablechat_offer *offer)
{
    const struct table *table = offer->table;
    for (const struct operation *each = operations; each < operations + COUNT_OF(operations);
         each++) {
        if (!proposal_is_possible(offer->access, table, each->op))
            continue;
        const char *name =
            arena_printf(offer->arena, "plan_%s_%s", write_op_name(each->op), table->tool_name);
        const char *description = arena_printf(
            offer->arena,
            "Call this when the user asks you to %s the table \"%s\". It shows them the rows for "
            "approval, so do not ask first. All the rows are written or none, and the result says "
            "which. %s%s%s",
            each->wish, table->db->name, each->rows, table->description != NULL ? " " : "",
            table->description != NULL ? table->description : "");
        if (!offer_tool(offer, name, description, input_schema(offer, each->op), each))
            return false;
    }
    return true;
}

static bool run(struct tablechat_call *call)
{
    static const char *const keys[] = { "rows" };
    const struct operation *operation = call->tool->detail;
    return input_check_keys(call->input, "The input", STRINGS_OF(keys), call->err) &&
           proposal_make(call, call->tool->table, operation->op,
                         json_object_object_get(call->input, "rows"));
}

const struct tablechat_connector plan_connector = {
    .version = TABLECHAT_CONNECTOR_VERSION,
    .priority = 30,
    .define_for_table = define,
    .run = run,
};
