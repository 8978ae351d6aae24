#include "connector/lookup.h"

#include "connector/input.h"
#include "connector/operator.h"
#include "data/value_json.h"
#include "data/view.h"

enum { DATE_SIZE = sizeof "2025-03-30" - 1, LONGEST_CHARACTER = 4 };

struct parser {
    struct tablechat_call *call;
    struct lookup *lookup;
    struct filter *filters;
    size_t filter_count;
    size_t value_count;
};

bool lookup_may_compare(const struct data_access *access, const struct table *table,
                        const struct column *column)
{
    return view_may_compare(access, column) && column != table->media.column;
}

bool lookup_can_sort(const struct column *column)
{
    return column->db->type != DB_BINARY;
}

/* "Up to the 31st" silently loses that day's rows when the column has times. */
static void doubt_bare_date(struct parser *parser, const struct filter *filter,
                            struct json_object *operand)
{
    enum db_type type = filter->column->db->type;
    bool has_time = type == DB_TIMESTAMP || type == DB_TIMESTAMP_TZ;
    if (has_time && json_object_get_string_len(operand) == DATE_SIZE &&
        (filter->op == FILTER_EQ || filter->op == FILTER_LTE || filter->op == FILTER_GT))
        buf_printf(&parser->lookup->doubts,
                   "%s has times, so %s meant the midnight that starts that day. "
                   "For whole days use _gte and _lt. ",
                   filter->column->tool_name, json_object_get_string(operand));
}

static bool add_filter(struct parser *parser, struct filter filter)
{
    parser->filters =
        arena_extend(parser->call->arena, parser->filters, parser->filter_count, sizeof filter);
    if (parser->filters == NULL)
        return fail_memory(parser->call->err);
    parser->filters[parser->filter_count++] = filter;
    return true;
}

static bool parse_value(struct parser *parser, const struct column *column,
                        struct json_object *json, struct db_value *value_out)
{
    struct error *err = parser->call->err;
    if (json == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "To match NULL in %s, use {\"_null\": true}.",
                    column->tool_name);
    if (++parser->value_count > LOOKUP_MAX_VALUES)
        return fail(err, ERROR_INVALID_REQUEST, "The filters may hold at most %d values in all.",
                    LOOKUP_MAX_VALUES);
    return value_from_json(parser->call->arena, column, json, value_out, err);
}

static bool add_comparison(struct parser *parser, const struct column *column, enum filter_op op,
                           struct json_object *operand)
{
    struct db_value *value = arena_alloc(parser->call->arena, sizeof *value);
    if (value == NULL)
        return fail_memory(parser->call->err);
    if (!parse_value(parser, column, operand, value))
        return false;
    const struct filter filter = { column, op, value, 1 };
    doubt_bare_date(parser, &filter, operand);
    return add_filter(parser, filter);
}

static bool add_list(struct parser *parser, const struct column *column, struct json_object *list,
                     size_t count)
{
    struct db_value *values = arena_array(parser->call->arena, count, sizeof *values);
    if (values == NULL)
        return fail_memory(parser->call->err);
    for (size_t i = 0; i < count; i++)
        if (!parse_value(parser, column, js_item(list, i), &values[i]))
            return false;
    return add_filter(parser, (struct filter){ column, FILTER_IN, values, count });
}

static bool parse_operand(struct parser *parser, const struct column *column,
                          const struct filter_operator *chosen, struct json_object *operand)
{
    size_t count = js_count(operand);
    const char *expected = NULL;
    switch (chosen->operand) {
    case OPERAND_VALUE:
        return add_comparison(parser, column, chosen->op, operand);
    case OPERAND_LIST:
        if (count > 0)
            return add_list(parser, column, operand, count);
        expected = "a list of one value or more";
        break;
    case OPERAND_RANGE:
        if (count == 2)
            return add_comparison(parser, column, FILTER_GTE, js_item(operand, 0)) &&
                   add_comparison(parser, column, FILTER_LTE, js_item(operand, 1));
        expected = "a list of two values, [lowest, highest]";
        break;
    case OPERAND_TRUTH:
        if (json_object_is_type(operand, json_type_boolean)) {
            enum filter_op op = json_object_get_boolean(operand) ? FILTER_NULL : FILTER_NOT_NULL;
            return add_filter(parser, (struct filter){ .column = column, .op = op });
        }
        expected = "true or false";
        break;
    }
    return fail(parser->call->err, ERROR_INVALID_REQUEST, "%s on %s takes %s.", chosen->name,
                column->tool_name, expected);
}

static bool parse_column_filters(struct parser *parser, const struct column *column,
                                 struct json_object *operators)
{
    struct error *err = parser->call->err;
    if (!json_object_is_type(operators, json_type_object) ||
        json_object_object_length(operators) == 0)
        return fail(err, ERROR_INVALID_REQUEST,
                    "The filter on %s needs an operator, such as {\"_eq\": value}.",
                    column->tool_name);

    const char *suitable[FILTER_OPERATOR_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < FILTER_OPERATOR_COUNT; i++) {
        const struct filter_operator *each = &filter_operators[i];
        struct json_object *operand;
        if (!operator_suits(each, column))
            continue;
        suitable[count++] = each->name;
        if (json_object_object_get_ex(operators, each->name, &operand) &&
            !parse_operand(parser, column, each, operand))
            return false;
    }
    return input_check_keys(operators, column->tool_name, (struct strings){ suitable, count }, err);
}

static bool find_comparable(struct tablechat_call *call, const struct table *table,
                            const char *name, const struct column **column_out)
{
    if (!view_find_column(call->access, table, name, column_out, call->err))
        return false;
    return lookup_may_compare(call->access, table, *column_out) ||
           fail(call->err, ERROR_INVALID_REQUEST, "Rows cannot be filtered or sorted by %s.", name);
}

static bool parse_filters(struct tablechat_call *call, struct lookup *lookup)
{
    struct json_object *filters;
    if (!input_optional(call->input, "filters", json_type_object, &filters, call->err))
        return false;
    if (filters == NULL)
        return true;
    struct parser parser = { .call = call, .lookup = lookup };
    struct json_object_iter member;
    json_object_object_foreachC(filters, member)
    {
        const struct column *column;
        if (!find_comparable(call, call->tool->table, member.key, &column) ||
            !parse_column_filters(&parser, column, member.val))
            return false;
    }
    lookup->intent.filters = (struct filters){ parser.filters, parser.filter_count };
    return true;
}

static bool parse_sort(struct tablechat_call *call, struct ordering *order)
{
    static const char *const keys[] = { "column", "direction" };
    struct json_object *sort;
    if (!input_optional(call->input, "sort", json_type_object, &sort, call->err))
        return false;
    if (sort == NULL)
        return true;
    if (!input_check_keys(sort, "sort", STRINGS_OF(keys), call->err))
        return false;

    const char *name = js_member_text(sort, "column");
    struct json_object *given = json_object_object_get(sort, "direction");
    const char *direction = given != NULL ? js_as_text(given) : "asc";
    order->descending = direction != NULL && text_same_nocase(direction, "desc");
    if (name == NULL || direction == NULL ||
        (!order->descending && !text_same_nocase(direction, "asc")))
        return fail(call->err, ERROR_INVALID_REQUEST,
                    "sort takes {\"column\": name, \"direction\": \"asc\" or \"desc\"}.");
    if (!find_comparable(call, call->tool->table, name, &order->column))
        return false;
    return lookup_can_sort(order->column) ||
           fail(call->err, ERROR_INVALID_REQUEST, "Rows cannot be sorted by %s.", name);
}

static bool parse_count(struct tablechat_call *call, const char *key, int lowest, size_t *count)
{
    struct json_object *number;
    if (!input_optional(call->input, key, json_type_int, &number, call->err))
        return false;
    if (number == NULL)
        return true;
    if (json_object_get_int64(number) < lowest || json_object_get_int64(number) > INT32_MAX)
        return fail(call->err, ERROR_INVALID_REQUEST, "\"%s\" must be from %d to %d.", key, lowest,
                    INT32_MAX);
    *count = (size_t)json_object_get_int(number);
    return true;
}

bool lookup_parse(struct tablechat_call *call, struct lookup *lookup_out)
{
    size_t row_cap = (size_t)call->config->chat.explore_row_cap;
    size_t char_cap = call_cap(call);
    *lookup_out = (struct lookup){
        /* Whatever these two sizes cut could not have fitted in the result anyway. */
        .intent = { .table = call->tool->table,
                    .limit = row_cap,
                    .unreadable = &lookup_out->unreadable,
                    .max_value_size = char_cap,
                    .byte_budget = char_cap * LONGEST_CHARACTER },
        .doubts = { .arena = call->arena },
    };
    struct read_intent *intent = &lookup_out->intent;
    if (!parse_filters(call, lookup_out) || !parse_sort(call, &intent->order) ||
        !parse_count(call, "limit", 1, &intent->limit) ||
        !parse_count(call, "offset", 0, &intent->offset))
        return false;
    if (intent->limit > row_cap)
        intent->limit = row_cap;
    return true;
}
