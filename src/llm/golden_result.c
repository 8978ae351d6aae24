/* Reads the shape of a result, and chooses a chart for it. */
#include "llm/golden.h"

#include "data/report.h"
#include "db/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BARS = 40,
    MOST_SERIES = 8,
    MOST_POINTS = 1000,
    WIDEST_SCALE = 10, /* a measure this many times smaller than another would lie flat beside it */
};

static const char *const periods[] = { "year", "yr", "quarter", "month", "week", "day", "hour" };

const char *golden_column_name(const struct golden_result *result, size_t column)
{
    return js_member_text(js_item(result->columns, column), "name");
}

const char *golden_cell(const struct golden_result *result, size_t row, size_t column)
{
    return json_object_get_string(js_item(js_item(result->rows, row), column));
}

static bool is_numeric(const struct golden_result *result, size_t column)
{
    return report_type_is_number(js_member_text(js_item(result->columns, column), "type"));
}

static bool is_period_name(const char *name)
{
    const char *last_word = strrchr(name, '_');
    if (strstr(name, "per_") != NULL)
        return false;
    for (size_t i = 0; i < COUNT_OF(periods); i++)
        if (text_same_nocase(name, periods[i]) ||
            (last_word != NULL && text_same_nocase(last_word + 1, periods[i])))
            return true;
    return false;
}

static bool is_key_name(const char *name)
{
    const char *ending = name + (strlen(name) > 3 ? strlen(name) - 3 : 0);
    return text_same_nocase(name, "id") || text_same_nocase(ending, "_id") ||
           (*ending != '\0' && strcmp(ending + 1, "Id") == 0);
}

static void sort_columns(struct golden_result *result)
{
    for (size_t i = 0; i < result->column_count; i++) {
        const char *name = golden_column_name(result, i);
        /* "net_revenue_this_year" is an amount, so a period counts only before every amount. */
        bool is_period =
            is_period_name(name) && result->measure_count == 0 && i + 1 < result->column_count;
        result->has_key |= is_key_name(name);
        if (is_numeric(result, i) && !is_key_name(name) && !is_period)
            result->measures[result->measure_count++] = i;
        else
            result->labels[result->label_count++] = i;
    }
}

bool golden_result_read(struct json_object *data, struct arena *arena,
                        struct golden_result *result_out)
{
    struct golden_result result = { .data = data,
                                    .columns = js_member(data, "columns", json_type_array),
                                    .rows = js_member(data, "rows", json_type_array),
                                    .truncated = js_is_true(data, "truncated") };
    result.column_count = js_count(result.columns);
    result.row_count = js_count(result.rows);
    result.labels = arena_array(arena, result.column_count, sizeof *result.labels);
    result.measures = arena_array(arena, result.column_count, sizeof *result.measures);
    if (result.labels == NULL || result.measures == NULL)
        return false;
    sort_columns(&result);
    *result_out = result;
    return true;
}

static bool same_cell(const struct golden_result *result, size_t a, size_t b, size_t column)
{
    return json_object_equal(js_item(js_item(result->rows, a), column),
                             js_item(js_item(result->rows, b), column));
}

/* How many different values the rows have in those two columns together. */
static size_t count_distinct(const struct golden_result *result, size_t one, size_t other)
{
    size_t count = 0;
    for (size_t row = 0; row < result->row_count; row++) {
        size_t earlier = 0;
        while (!same_cell(result, earlier, row, one) || !same_cell(result, earlier, row, other))
            earlier++;
        count += earlier == row;
    }
    return count;
}

/* Such as 2025, 2025-03, 2025-Q1 or 2025-03-30T02:30:00. */
static bool starts_with_year(const char *text)
{
    return strspn(text, "0123456789") == 4 && (text[4] == '\0' || text[4] == '-');
}

/* Whether the column is a time that runs forward within each series. Ranked months are not. */
static bool is_time_axis(const struct golden_result *result, size_t x, const size_t *series)
{
    bool counts = is_numeric(result, x);
    bool named = is_period_name(golden_column_name(result, x));
    for (size_t row = 0; row < result->row_count; row++) {
        const char *now = golden_cell(result, row, x);
        if (now == NULL || !(counts ? named : starts_with_year(now)))
            return false;
        size_t earlier = row;
        while (earlier > 0 && series != NULL && !same_cell(result, earlier - 1, row, *series))
            earlier--;
        const char *before = earlier > 0 ? golden_cell(result, earlier - 1, x) : NULL;
        if (before != NULL &&
            (counts ? strtod(before, NULL) > strtod(now, NULL) : strcmp(before, now) > 0))
            return false;
    }
    return true;
}

static double magnitude(const struct golden_result *result, size_t column)
{
    double largest = 0;
    for (size_t row = 0; row < result->row_count; row++) {
        const char *text = golden_cell(result, row, column);
        double value = text != NULL && db_number_is_valid(text) ? fabs(strtod(text, NULL)) : 0;
        largest = value > largest ? value : largest;
    }
    return largest;
}

/* The first measure, and up to `most` in all that can share its axis. */
static struct json_object *measures_to_draw(const struct golden_result *result, size_t most)
{
    struct json_object *names = json_object_new_array();
    double first = magnitude(result, result->measures[0]);
    for (size_t i = 0, drawn = 0; i < result->measure_count && drawn < most; i++) {
        double size = magnitude(result, result->measures[i]);
        if (size <= first * WIDEST_SCALE && first <= size * WIDEST_SCALE) {
            names = js_append(names, js_string(golden_column_name(result, result->measures[i])));
            drawn++;
        }
    }
    return names;
}

/* The type of chart for that axis, or NULL. */
static const char *chart_type(const struct golden_result *result, size_t x, const size_t *series)
{
    size_t split = series != NULL ? *series : x;
    if (count_distinct(result, x, split) < result->row_count ||
        (series != NULL && count_distinct(result, split, split) > MOST_SERIES))
        return NULL;
    size_t places = count_distinct(result, x, x);
    if (places > 2 && is_time_axis(result, x, series))
        return "line";
    return places > 1 && places <= MOST_BARS ? "bar" : NULL;
}

bool golden_chart(const struct golden_result *result, const char *title, struct arena *arena,
                  struct json_object **input_out)
{
    *input_out = NULL;
    if (result->truncated || result->has_key || result->row_count > MOST_POINTS ||
        result->measure_count == 0 || result->label_count == 0 || result->label_count > 2)
        return true;
    size_t x = result->labels[0];
    const size_t *series = result->label_count == 2 ? &result->labels[1] : NULL;
    /* Two labels of which the first tells the rows apart are a name and a remark on it. */
    if (series != NULL && count_distinct(result, x, x) == result->row_count)
        series = NULL;
    if (series != NULL && !is_time_axis(result, x, series) && is_time_axis(result, *series, &x)) {
        x = result->labels[1];
        series = &result->labels[0];
    }
    const char *type = chart_type(result, x, series);
    if (type == NULL)
        return true;
    struct json_object *input =
        js_object("resultId", json_object_get(json_object_object_get(result->data, "resultId")),
                  "type", js_string(type), "x", js_string(golden_column_name(result, x)), "y",
                  measures_to_draw(result, series != NULL ? 1 : MOST_SERIES), "title",
                  js_string(title), NULL);
    if (series != NULL)
        input = js_with(input, "series", js_string(golden_column_name(result, *series)));
    *input_out = js_own(arena, input);
    return *input_out != NULL;
}
