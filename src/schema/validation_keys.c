/* From required, min, max, min-length, max-length and pattern to a column's struct validation. */
#include "schema/steps.h"

#include "schema/columns.h"
#include "schema/names.h"
#include "schema/number.h"
#include "schema/pattern.h"
#include "schema/validation.h"
#include "schema/words.h"

enum { LONGEST_LENGTH = 1000000000 };

static bool parse_length(const char *text, size_t *length_out)
{
    int64_t number;
    if (!text_to_int64(text, &number) || number < 0 || number > LONGEST_LENGTH)
        return false;
    *length_out = (size_t)number;
    return true;
}

/* NULL for a faulty expression, with the fault in `err`, and also without memory. */
static const struct pattern *compile(struct build *build, const char *text, struct error *err)
{
    const struct pattern *pattern;
    if (pattern_compile(build->arena, text, &pattern, err))
        return pattern;
    build->out_of_memory |= err->code != ERROR_CONFIGURATION;
    return NULL;
}

void validation_keys_check_value(const struct source *source, const struct rule *rule,
                                 enum metadata_key key, const char *value)
{
    const char *name = metadata_key_name(key);
    struct error err;
    size_t length;
    if ((key == KEY_MIN || key == KEY_MAX) && !number_is_plain(value))
        report_at(source, rule->origin, "%s: \"%s\" is not a number; write one such as -12.5", name,
                  value);
    if ((key == KEY_MIN_LENGTH || key == KEY_MAX_LENGTH) && !parse_length(value, &length))
        report_at(source, rule->origin,
                  "%s: \"%s\" is not a length; write a whole number from 0 to %d", name, value,
                  LONGEST_LENGTH);
    if (key == KEY_PATTERN && compile(source->build, value, &err) == NULL)
        report_at(source, rule->origin, "pattern: %s", err.message);
}

/* The key's value, unless it is absent or wrong for the column's type, which this reports. */
static const char *fitting_value(const struct draft *draft, const struct column *column,
                                 enum metadata_key key)
{
    const char *value = settings_value(draft_column_settings(draft, column), key);
    enum db_type type = column->db->type;
    bool is_bound = key == KEY_MIN || key == KEY_MAX;
    if (value == NULL || (is_bound ? db_type_is_number(type) : type == DB_TEXT))
        return value;
    report_column(draft, column, key, "the column is %s; keep this key to %s columns%s",
                  column_type(column->db), is_bound ? "numeric" : "text",
                  type == DB_TEXT ? ", or use min-length and max-length" : "");
    return NULL;
}

static const char *read_bound(const struct draft *draft, const struct column *column,
                              enum metadata_key key)
{
    const char *value = fitting_value(draft, column, key);
    return value != NULL && number_is_plain(value) ? value : NULL;
}

static size_t read_length(const struct draft *draft, const struct column *column,
                          enum metadata_key key, size_t otherwise)
{
    const char *value = fitting_value(draft, column, key);
    size_t length;
    return value != NULL && parse_length(value, &length) ? length : otherwise;
}

static void check_satisfiable(const struct draft *draft, const struct column *column,
                              const struct validation *rules)
{
    if (rules->min != NULL && rules->max != NULL && number_compare(rules->min, rules->max) > 0)
        report_column(draft, column, KEY_MIN, "%s is more than max, %s; lower it, or raise max",
                      rules->min, rules->max);
    if (rules->min_length > rules->max_length)
        report_column(draft, column, KEY_MIN_LENGTH,
                      "%zu is more than max-length, %zu; lower it, or raise max-length",
                      rules->min_length, rules->max_length);
    else if (!column_has_room(column->db, rules->min_length))
        report_column(draft, column, KEY_MIN_LENGTH,
                      "the column cannot hold %zu characters; lower it, or widen the column",
                      rules->min_length);
}

static const char *range_in_words(struct build *build, const char *low, const char *high,
                                  const char *unit)
{
    if (low != NULL && high != NULL)
        return build_text(build, "From %s to %s%s.", low, high, unit);
    if (low == NULL && high == NULL)
        return NULL;
    return build_text(build, "At %s %s%s.", low != NULL ? "least" : "most",
                      low != NULL ? low : high, unit);
}

static const char *in_words(struct build *build, const struct validation *rules)
{
    if (rules->min != NULL || rules->max != NULL)
        return range_in_words(build, rules->min, rules->max, "");
    const char *lengths = range_in_words(
        build, rules->min_length > 0 ? build_text(build, "%zu", rules->min_length) : NULL,
        rules->max_length < SIZE_MAX ? build_text(build, "%zu", rules->max_length) : NULL,
        " characters");
    if (rules->pattern == NULL)
        return lengths;
    return build_text(build, "%s%sMust match the POSIX extended regular expression %s",
                      lengths != NULL ? lengths : "", lengths != NULL ? " " : "",
                      rules->pattern_text);
}

static void read_column(const struct draft *draft, struct column *column)
{
    struct build *build = draft->source->build;
    struct validation rules = { 0 };
    struct error reported;
    rules.required = words_value(draft_column_settings(draft, column), KEY_REQUIRED) != 0;
    rules.min = read_bound(draft, column, KEY_MIN);
    rules.max = read_bound(draft, column, KEY_MAX);
    rules.min_length = read_length(draft, column, KEY_MIN_LENGTH, 0);
    rules.max_length = read_length(draft, column, KEY_MAX_LENGTH, SIZE_MAX);
    rules.pattern_text = fitting_value(draft, column, KEY_PATTERN);
    if (rules.pattern_text != NULL)
        rules.pattern = compile(build, rules.pattern_text, &reported);
    rules.in_words = in_words(build, &rules);
    if (!rules.required && rules.in_words == NULL)
        return;
    check_satisfiable(draft, column, &rules);
    struct validation *kept = build_array(build, 1, sizeof *kept);
    if (kept != NULL)
        *kept = rules;
    column->validation = kept;
}

void validation_keys_read(struct draft *draft)
{
    for (size_t i = 0; i < draft->table.column_count; i++)
        read_column(draft, &draft->columns[i]);
}
