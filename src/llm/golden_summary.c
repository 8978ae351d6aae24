/* Words for a result. They claim nothing about rows that were cut off. */
#include "llm/golden.h"

#include "base/markdown.h"
#include "db/number.h"

#include <string.h>

enum { MOST_FIGURES = 8, MOST_LABELS = 3, VALUE_CHARS = 80 };

static void add_value(struct buf *out, const char *value)
{
    if (value == NULL) {
        buf_add(out, "no value");
        return;
    }
    size_t size = text_prefix_size(value, strlen(value), VALUE_CHARS);
    const char *start = arena_copy(out->arena, value, size);
    out->failed |= start == NULL;
    markdown_add_text(out, start != NULL ? start : "");
    if (value[size] != '\0')
        buf_add(out, "...");
}

static void add_name(struct buf *out, const struct golden_result *result, size_t column)
{
    char *name = arena_strdup(out->arena, golden_column_name(result, column));
    out->failed |= name == NULL;
    for (char *c = name; c != NULL && *c != '\0'; c++)
        if (*c == '_')
            *c = ' ';
    add_value(out, name);
}

static void add_figures(struct buf *out, const struct golden_result *result)
{
    for (size_t column = 0; column < result->column_count && column < MOST_FIGURES; column++) {
        buf_add(out, column == 0 ? "The answer is one row, with " : "; ");
        add_name(out, result, column);
        buf_add(out, ": ");
        add_value(out, golden_cell(result, 0, column));
    }
    buf_add(out, result->column_count > MOST_FIGURES ? "; and more in the table." : ".");
}

/* Compares two spelled decimals by their digits, which a double could not tell apart. */
static int compare_decimals(const char *a, const char *b)
{
    if ((*a == '-') != (*b == '-'))
        return *a == '-' ? -1 : 1;
    int sign = *a == '-' ? -1 : 1;
    size_t whole_a = strcspn(a, ".");
    size_t whole_b = strcspn(b, ".");
    if (whole_a != whole_b)
        return whole_a < whole_b ? -sign : sign;
    while (*a != '\0' || *b != '\0') {
        a += *a == '.';
        b += *b == '.';
        int digit_a = *a != '\0' ? *a++ : '0';
        int digit_b = *b != '\0' ? *b++ : '0';
        if (digit_a != digit_b)
            return digit_a < digit_b ? -sign : sign;
    }
    return 0;
}

struct extreme {
    const char *decimal; /* NULL until a row has a number */
    size_t row;          /* the first that has it */
    size_t ties;         /* the other rows that have it */
};

static void consider(struct extreme *extreme, int direction, const char *decimal, size_t row)
{
    int order =
        extreme->decimal != NULL ? direction * compare_decimals(decimal, extreme->decimal) : 1;
    if (order > 0)
        *extreme = (struct extreme){ decimal, row, 0 };
    extreme->ties += order == 0;
}

static void add_extreme(struct buf *out, const struct golden_result *result,
                        const struct extreme *extreme)
{
    add_value(out, golden_cell(result, extreme->row, result->measures[0]));
    for (size_t i = 0; i < result->label_count && i < MOST_LABELS; i++) {
        buf_add(out, i == 0 ? " (" : ", ");
        add_value(out, golden_cell(result, extreme->row, result->labels[i]));
    }
    if (result->label_count > 0 && extreme->ties > 0)
        buf_printf(out, ", and %zu more", extreme->ties);
    if (result->label_count > 0)
        buf_add_char(out, ')');
}

static void add_range(struct buf *out, const struct golden_result *result)
{
    struct extreme highest = { 0 };
    struct extreme lowest = { 0 };
    for (size_t row = 0; row < result->row_count; row++) {
        const char *text = golden_cell(result, row, result->measures[0]);
        struct buf decimal = { .arena = out->arena };
        if (text == NULL)
            continue;
        if (!db_number_spell_decimal(&decimal, text, 0) || decimal.failed)
            return; /* Infinity, NaN and text have no place in the order. */
        consider(&highest, 1, decimal.bytes, row);
        consider(&lowest, -1, decimal.bytes, row);
    }
    if (highest.row == lowest.row)
        return;
    buf_add(out, " Among them, ");
    add_name(out, result, result->measures[0]);
    buf_add(out, " is highest at ");
    add_extreme(out, result, &highest);
    buf_add(out, " and lowest at ");
    add_extreme(out, result, &lowest);
    buf_add_char(out, '.');
}

static void add_warnings(struct buf *out, const struct golden_result *result)
{
    struct json_object *warnings = js_member(result->data, "warnings", json_type_array);
    for (size_t i = 0; i < js_count(warnings); i++) {
        const char *message = js_member_text(js_item(warnings, i), "message");
        buf_add(out, "\n\nWarning: ");
        markdown_add_text(out, message != NULL ? message : "");
    }
}

void golden_summary(struct buf *out, const struct golden_result *result)
{
    size_t count = result->row_count;
    if (result->truncated)
        buf_printf(out, "The result is incomplete: it was cut off after %zu row%s.", count,
                   text_plural(count));
    else if (count == 0)
        buf_add(out, "No rows matched.");
    else if (count == 1)
        add_figures(out, result);
    else
        buf_printf(out, "The answer has %zu row%s.", count, text_plural(count));
    if (!result->truncated && !result->has_key && result->measure_count > 0)
        add_range(out, result);
    add_warnings(out, result);
}
