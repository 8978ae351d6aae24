/* make_chart: has the client draw a result, once it is known that the chart would be a true one. */
#include "connector/query.h"

#include "connector/input.h"
#include "data/report.h"
#include "db/number.h"

#include <stdlib.h>
#include <string.h>

enum { TITLE_CHARS = 200, MOST_SERIES = 20, MOST_SLICES = 50 };

static const char *const types[] = { "bar", "line", "area", "pie", "scatter" };

struct chart {
    struct tablechat_call *call;
    const char *result_id, *type, *title, *x_name, *series_name;
    struct json_object *y_names;
    struct json_object *result, *columns, *rows;
    size_t x, series;
};

static struct json_object *new_schema(struct strings connections)
{
    (void)connections;
    struct json_object *properties = js_object(
        "resultId", input_schema_text("Of a result in this conversation."), "type",
        input_schema_choice("bar to compare, line or area over time, pie for shares of a whole, "
                            "scatter for two measures.",
                            STRINGS_OF(types)),
        "x", input_schema_text("The column of labels; for scatter, of numbers."), "y",
        input_schema_array(input_schema_text("A column of numbers.")), "series",
        input_schema_text("A column whose values each get their own line or colour; with one y."),
        "title", input_schema_text("What the chart shows."), NULL);
    return input_schema_requiring(input_schema_object(properties), "resultId", "type", "x", "y",
                                  "title", NULL);
}

static bool is_type(const struct chart *chart, const char *type)
{
    return strcmp(chart->type, type) == 0;
}

static bool read_input(struct chart *chart, struct json_object *input, struct error *err)
{
    static const char *const keys[] = { "resultId", "type", "x", "y", "series", "title" };
    if (!input_check_keys(input, "The input", STRINGS_OF(keys), err) ||
        !input_text(input, "resultId", SIZE_MAX, &chart->result_id, err) ||
        !input_text(input, "type", SIZE_MAX, &chart->type, err) ||
        !input_text(input, "x", SIZE_MAX, &chart->x_name, err) ||
        !input_optional(input, "y", json_type_array, &chart->y_names, err) ||
        !input_optional_text(input, "series", SIZE_MAX, &chart->series_name, err) ||
        !input_text(input, "title", TITLE_CHARS, &chart->title, err))
        return false;
    size_t y_count = js_count(chart->y_names);
    if (!strings_contain(STRINGS_OF(types), chart->type))
        return fail(err, ERROR_INVALID_REQUEST, "\"type\" is bar, line, area, pie or scatter.");
    if (y_count == 0 || y_count > MOST_SERIES)
        return fail(err, ERROR_INVALID_REQUEST, "\"y\" takes a list of 1 to %d column names.",
                    MOST_SERIES);
    if (is_type(chart, "pie") && (y_count > 1 || chart->series_name != NULL))
        return fail(err, ERROR_INVALID_REQUEST,
                    "A pie takes one \"y\" and no \"series\". Use a bar chart for more.");
    if (chart->series_name != NULL && y_count > 1)
        return fail(err, ERROR_INVALID_REQUEST,
                    "With \"series\", give one \"y\". Several \"y\" are already a series each.");
    return true;
}

static bool find_result(struct chart *chart, struct error *err)
{
    const struct tablechat_call *call = chart->call;
    if (call->results.find != NULL &&
        !call->results.find(call->results.context, chart->result_id, &chart->result, err))
        return false;
    if (chart->result == NULL)
        return fail(err, ERROR_INVALID_REQUEST,
                    "There is no result \"%.40s\". Use the resultId that run_sql returned, or run "
                    "the query again.",
                    chart->result_id);
    chart->columns = js_member(chart->result, "columns", json_type_array);
    chart->rows = js_member(chart->result, "rows", json_type_array);
    int64_t row_count = js_member_int(chart->result, "rowCount");
    if ((int64_t)js_count(chart->rows) < row_count)
        return fail(err, ERROR_INVALID_REQUEST,
                    "That result's rows were not all kept. Run the query again, and draw that.");
    return js_count(chart->rows) > 0 ||
           fail(err, ERROR_INVALID_REQUEST, "That result has no rows to draw.");
}

static const char *column_text(const struct chart *chart, size_t column, const char *key)
{
    return js_member_text(js_item(chart->columns, column), key);
}

static struct json_object *value_at(const struct chart *chart, size_t row, size_t column)
{
    return js_item(js_item(chart->rows, row), column);
}

static bool find_column(const struct chart *chart, const char *name, size_t *column_out,
                        struct error *err)
{
    size_t count = js_count(chart->columns);
    for (*column_out = 0; *column_out < count; ++*column_out)
        if (strcmp(column_text(chart, *column_out, "name"), name) == 0)
            return strcmp(column_text(chart, *column_out, "type"), "binary") != 0 ||
                   fail(err, ERROR_INVALID_REQUEST, "\"%s\" is binary, and cannot be drawn.", name);
    error_set(err, ERROR_INVALID_REQUEST, "The result has no column \"%.80s\". It has", name);
    for (size_t i = 0; i < count; i++)
        error_set(err, err->code, "%s \"%s\"%s", err->message, column_text(chart, i, "name"),
                  i + 1 < count ? "," : ".");
    return false;
}

/* Decimals and long integers are strings, so the column's type must vouch for those. */
static bool check_numbers(const struct chart *chart, size_t column, struct error *err)
{
    const char *name = column_text(chart, column, "name");
    bool typed_as_number = report_type_is_number(column_text(chart, column, "type"));
    bool has_value = false, has_slice = false;
    for (size_t row = 0; row < js_count(chart->rows); row++) {
        struct json_object *value = value_at(chart, row, column);
        if (value == NULL)
            continue;
        const char *text = json_object_get_string(value);
        if (text == NULL)
            return fail_memory(err);
        if (!db_number_is_valid(text) || (js_as_text(value) != NULL && !typed_as_number))
            return fail(err, ERROR_INVALID_REQUEST,
                        "\"%s\" must hold finite numbers, and row %zu does not. Choose a numeric "
                        "column, or compute one in the query.",
                        name, row + 1);
        double number = strtod(text, NULL);
        if (is_type(chart, "pie") && number < 0)
            return fail(err, ERROR_INVALID_REQUEST,
                        "A pie cannot show the negative values of \"%s\". Use a bar chart.", name);
        has_value = true;
        has_slice |= number > 0;
    }
    return (is_type(chart, "pie") ? has_slice : has_value) ||
           fail(err, ERROR_INVALID_REQUEST, "\"%s\" has no value to draw.", name);
}

static bool check_y(const struct chart *chart, size_t index, struct error *err)
{
    const char *name = js_as_text(js_item(chart->y_names, index));
    size_t column;
    if (name == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "\"y\" takes a list of column names.");
    if (!find_column(chart, name, &column, err))
        return false;
    bool repeated = column == chart->x || (chart->series_name != NULL && column == chart->series);
    for (size_t i = 0; i < index; i++)
        repeated |= strcmp(js_as_text(js_item(chart->y_names, i)), name) == 0;
    if (repeated)
        return fail(err, ERROR_INVALID_REQUEST, "\"%s\" is used twice. Give each column one role.",
                    name);
    return check_numbers(chart, column, err);
}

static bool check_columns(struct chart *chart, struct error *err)
{
    if (!find_column(chart, chart->x_name, &chart->x, err) ||
        (chart->series_name != NULL &&
         !find_column(chart, chart->series_name, &chart->series, err)))
        return false;
    if (chart->series_name != NULL && chart->series == chart->x)
        return fail(err, ERROR_INVALID_REQUEST, "\"series\" must be another column than \"x\".");
    for (size_t i = 0; i < js_count(chart->y_names); i++)
        if (!check_y(chart, i, err))
            return false;
    return !is_type(chart, "scatter") || check_numbers(chart, chart->x, err);
}

/* How many different pairs of values two columns hold. They may be the same column. */
static bool count_distinct(const struct chart *chart, size_t first, size_t second,
                           size_t *count_out, struct error *err)
{
    struct json_object *seen = json_object_new_object();
    for (size_t row = 0; seen != NULL && row < js_count(chart->rows); row++) {
        const char *key = arena_printf(chart->call->arena, "%s,%s",
                                       json_object_to_json_string(value_at(chart, row, first)),
                                       json_object_to_json_string(value_at(chart, row, second)));
        seen = js_with(seen, key, key != NULL ? JS_NULL : NULL);
    }
    if (js_own(chart->call->arena, seen) == NULL)
        return fail_memory(err);
    *count_out = (size_t)json_object_object_length(seen);
    return true;
}

static bool check_shape(const struct chart *chart, struct error *err)
{
    bool has_series = chart->series_name != NULL;
    size_t row_count = js_count(chart->rows);
    size_t series = 1, points;
    if ((has_series && !count_distinct(chart, chart->series, chart->series, &series, err)) ||
        !count_distinct(chart, chart->x, has_series ? chart->series : chart->x, &points, err))
        return false;
    if (series > MOST_SERIES)
        return fail(err, ERROR_INVALID_REQUEST,
                    "\"%s\" has %zu values, and a chart tells at most %d series apart. Keep the "
                    "largest in the query, or group the rest.",
                    chart->series_name, series, MOST_SERIES);
    if (is_type(chart, "pie") && row_count > MOST_SLICES)
        return fail(err, ERROR_INVALID_REQUEST,
                    "A pie has at most %d slices. Group the rest in the query, or use a bar chart.",
                    MOST_SLICES);
    if (points < row_count && !is_type(chart, "scatter"))
        return fail(err, ERROR_INVALID_REQUEST,
                    "Several rows have the same \"%s\"%s, so they would share one point. Aggregate "
                    "them in the query%s.",
                    chart->x_name, has_series ? " in one series" : "",
                    has_series ? "" : ", or tell them apart by their label or by \"series\"");
    return true;
}

static struct json_object *chart_to_json(const struct chart *chart)
{
    struct json_object *data =
        js_object("resultId", js_string(chart->result_id), "type", js_string(chart->type), "x",
                  js_string(chart->x_name), "y", json_object_get(chart->y_names), NULL);
    if (chart->series_name != NULL)
        data = js_with(data, "series", js_string(chart->series_name));
    return js_with(data, "title", js_string(chart->title));
}

static bool run(struct tablechat_call *call)
{
    struct chart chart = { .call = call };
    if (!read_input(&chart, call->input, call->err) || !find_result(&chart, call->err) ||
        !check_columns(&chart, call->err) || !check_shape(&chart, call->err))
        return false;
    bool partial = js_is_true(chart.result, "truncated");
    call->event = (struct call_event){ "chart", js_own(call->arena, chart_to_json(&chart)) };
    call->summary = partial ? "Drawn from a truncated result" : "Drawn";
    call->result = partial ? "{\"shown\":true,\"note\":\"Its result is truncated, so say that the "
                             "chart is partial.\"}"
                           : "{\"shown\":true}";
    return call->event.data != NULL || fail_memory(call->err);
}

const struct query_tool chart_tool = {
    .name = "make_chart",
    .description =
        "Call this after run_sql when the user asks for a chart, or when a trend or a "
        "comparison is clearer as one. It draws a result's rows as they are and in their "
        "order, so aggregate and sort in the query.",
    .new_schema = new_schema,
    .run = run,
};
