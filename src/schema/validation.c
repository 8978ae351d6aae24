#include "schema/validation.h"

#include "schema/number.h"
#include "schema/pattern.h"

#include <string.h>

bool validation_requires(const struct column *column)
{
    return column->validation != NULL && column->validation->required;
}

size_t validation_max_length(const struct column *column)
{
    return column->validation != NULL ? column->validation->max_length : SIZE_MAX;
}

const char *validation_describe(const struct column *column)
{
    return column->validation != NULL ? column->validation->in_words : NULL;
}

static bool check_number(const struct column *column, const char *number, struct error *err)
{
    const struct validation *rules = column->validation;
    bool is_nan = strcmp(number, "NaN") == 0;
    if (rules->min != NULL && (is_nan || number_compare(number, rules->min) < 0))
        return fail(err, ERROR_INVALID_REQUEST, "%s must be at least %s.", column->tool_name,
                    rules->min);
    if (rules->max != NULL && (is_nan || number_compare(number, rules->max) > 0))
        return fail(err, ERROR_INVALID_REQUEST, "%s must be at most %s.", column->tool_name,
                    rules->max);
    return true;
}

static bool check_text(const struct column *column, const struct db_value *value, struct error *err)
{
    const struct validation *rules = column->validation;
    size_t length = text_chars(value->data, value->size);
    if (rules->required && text_is_blank(value->data))
        return fail(err, ERROR_INVALID_REQUEST, "%s is required, and cannot be blank.",
                    column->tool_name);
    if (length < rules->min_length)
        return fail(err, ERROR_INVALID_REQUEST, "%s takes at least %zu character%s.",
                    column->tool_name, rules->min_length, text_plural(rules->min_length));
    if (length > rules->max_length)
        return fail(err, ERROR_INVALID_REQUEST, "%s takes at most %zu character%s.",
                    column->tool_name, rules->max_length, text_plural(rules->max_length));
    bool found = true;
    if (rules->pattern != NULL && !pattern_search(rules->pattern, value->data, &found, err))
        return false;
    return found || fail(err, ERROR_INVALID_REQUEST, "%s must match the regular expression %s",
                         column->tool_name, rules->pattern_text);
}

bool validation_check(const struct column *column, const struct db_value *value, struct error *err)
{
    if (column->validation == NULL)
        return true;
    switch (value->type) {
    case DB_NULL:
        return !column->validation->required ||
               fail(err, ERROR_INVALID_REQUEST, "%s is required.", column->tool_name);
    case DB_INTEGER:
    case DB_DECIMAL:
    case DB_FLOAT:
        return check_number(column, value->data, err);
    case DB_TEXT:
        return check_text(column, value, err);
    default:
        return true;
    }
}
