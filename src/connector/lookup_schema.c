#include "connector/lookup_schema.h"

#include "connector/input.h"
#include "connector/lookup.h"
#include "connector/operator.h"

static struct json_object *operand_schema(enum operand operand, const struct column *column)
{
    if (operand == OPERAND_TRUTH)
        return input_schema_of("boolean");
    struct json_object *value = input_schema_value(column);
    return operand == OPERAND_VALUE ? value : input_schema_array(value);
}

static struct json_object *column_filter_schema(const struct column *column, struct arena *arena)
{
    struct json_object *operators = json_object_new_object();
    for (size_t i = 0; i < FILTER_OPERATOR_COUNT; i++) {
        const struct filter_operator *each = &filter_operators[i];
        if (operator_suits(each, column))
            operators = js_with(operators, each->name, operand_schema(each->operand, column));
    }
    return js_with(input_schema_object(operators), "description",
                   input_describe(column, NULL, arena));
}

static struct json_object *filters_schema(const struct tablechat_offer *offer)
{
    struct json_object *columns = json_object_new_object();
    for (size_t i = 0; i < offer->table->column_count; i++) {
        const struct column *column = &offer->table->columns[i];
        if (lookup_may_compare(offer->access, offer->table, column))
            columns =
                js_with(columns, column->tool_name, column_filter_schema(column, offer->arena));
    }
    return js_with(input_schema_object(columns), "description",
                   js_string("Conditions that must all hold, as {column: {operator: value}}."));
}

static struct json_object *sort_schema(const struct tablechat_offer *offer)
{
    struct json_object *names = json_object_new_array();
    for (size_t i = 0; i < offer->table->column_count; i++) {
        const struct column *column = &offer->table->columns[i];
        if (lookup_may_compare(offer->access, offer->table, column) && lookup_can_sort(column))
            names = js_append(names, js_string(column->tool_name));
    }
    static const char *const directions[] = { "asc", "desc" };
    struct json_object *sort = input_schema_object(js_object(
        "column", js_with(input_schema_of("string"), "enum", names), "direction",
        js_with(input_schema_of("string"), "enum", js_strings(STRINGS_OF(directions))), NULL));
    return input_schema_requiring(sort, "column", NULL);
}

struct json_object *lookup_schema_properties(const struct tablechat_offer *offer)
{
    struct json_object *limit = js_with(input_schema_of("integer"), "minimum", js_int(1));
    limit = js_with(limit, "maximum", js_int(offer->config->chat.explore_row_cap));
    return js_object("filters", filters_schema(offer), "sort", sort_schema(offer), "limit", limit,
                     "offset", js_with(input_schema_of("integer"), "minimum", js_int(0)), NULL);
}
