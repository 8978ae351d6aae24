#include "db/value.h"

#include "db/moment.h"
#include "db/number.h"
#include "db/spelling.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 1000 };

static const struct {
    const char *name, *form;
} types[] = {
    [DB_NULL] = { "null", "no value" },
    [DB_TEXT] = { "text", "UTF-8 text" },
    [DB_INTEGER] = { "integer", "an integer in plain digits, such as 42 or -7" },
    [DB_DECIMAL] = { "decimal", "a number, such as 12.50" },
    [DB_FLOAT] = { "floating-point number", "a number, such as 12.5" },
    [DB_BOOLEAN] = { "boolean", "true or false" },
    [DB_DATE] = { "date", "a date, such as 2025-03-30" },
    [DB_TIME] = { "time", "a time, such as 14:30:00" },
    [DB_TIMESTAMP] = { "timestamp", "a timestamp with no time zone, such as 2025-03-30T14:30:00" },
    [DB_TIMESTAMP_TZ] = { "timestamp with time zone",
                          "a timestamp, such as 2025-03-30T14:30:00+01:00" },
    [DB_UUID] = { "UUID", "a UUID, such as 123e4567-e89b-12d3-a456-426614174000" },
    [DB_BINARY] = { "binary", "bytes, which cannot be given as text" },
    [DB_OTHER] = { "other", "UTF-8 text" },
};

bool db_type_is_moment(enum db_type type)
{
    return type == DB_DATE || type == DB_TIME || type == DB_TIMESTAMP || type == DB_TIMESTAMP_TZ;
}

bool db_type_is_number(enum db_type type)
{
    return type == DB_INTEGER || type == DB_DECIMAL || type == DB_FLOAT;
}

const char *db_type_name(enum db_type type)
{
    return types[type].name;
}

static bool is_integer(const char *text)
{
    const char *digits = text + (*text == '-');
    size_t count = strspn(digits, "0123456789");
    return count > 0 && digits[count] == '\0' && (*digits != '0' || strcmp(text, "0") == 0);
}

static bool is_moment_of(enum db_type type, const char *text)
{
    struct db_moment moment;
    return db_moment_read(text, &moment) && moment.has_date == (type != DB_TIME) &&
           !(moment.has_time && type == DB_DATE) && (!moment.has_zone || type == DB_TIMESTAMP_TZ);
}

static bool has_form(enum db_type type, const char *text, size_t size)
{
    unsigned char uuid[DB_UUID_BYTES];
    switch (type) {
    case DB_TEXT:
    case DB_OTHER:
        return text_is_clean(text, size);
    case DB_INTEGER:
        return size <= LONGEST_NUMBER && is_integer(text);
    case DB_DECIMAL:
    case DB_FLOAT:
        return db_number_word(text) != NULL ||
               (size <= LONGEST_NUMBER && db_number_is_valid(text) && isfinite(strtod(text, NULL)));
    case DB_BOOLEAN:
        return strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
    case DB_UUID:
        return size == DB_UUID_TEXT_SIZE - 1 && db_uuid_read(text, uuid);
    default:
        return db_type_is_moment(type) && is_moment_of(type, text);
    }
}

bool db_value_parse(struct arena *arena, const struct db_column *column, const char *text,
                    struct db_value *value_out, struct error *err)
{
    size_t size = strlen(text);
    if (!has_form(column->type, text, size))
        return fail(err, ERROR_INVALID_REQUEST, "The column \"%s\" takes %s.", column->name,
                    types[column->type].form);
    /* The type alone, since a column's padding and width must not change what was said. */
    const struct db_column plain = { .type = column->type };
    char zoned[DB_MOMENT_TEXT_SIZE];
    struct db_moment moment;
    if (column->type == DB_TIMESTAMP_TZ && db_moment_read(text, &moment) && !moment.has_zone) {
        db_moment_assume_local(&moment);
        db_moment_spell(&moment, DB_TIMESTAMP_TZ, 'T', zoned);
        text = zoned;
        size = strlen(zoned);
    }
    return db_spell(arena, &plain, text, size, SIZE_MAX, value_out) || fail_memory(err);
}

static bool decimal_fits(const struct db_column *column, const char *text, struct error *err)
{
    struct db_digits digits = db_number_digits(text);
    if (digits.fraction <= column->scale && digits.whole + column->scale <= column->precision)
        return true;
    return fail(err, ERROR_INVALID_REQUEST,
                "The column \"%s\" holds at most %u digits, %u of them after the point.",
                column->name, column->precision, column->scale);
}

static bool integer_fits(const struct db_column *column, const char *text, struct error *err)
{
    bool is_unsigned = (column->traits & DB_UNSIGNED) != 0;
    if (db_number_fits(text, column->bits, is_unsigned))
        return true;
    unsigned long long most = (UINT64_MAX >> (64 - column->bits)) / (is_unsigned ? 1 : 2);
    return fail(err, ERROR_INVALID_REQUEST, "The column \"%s\" holds integers from %s%llu to %llu.",
                column->name, is_unsigned ? "" : "-", is_unsigned ? 0 : most + 1, most);
}

bool db_value_fits(const struct db_column *column, const struct db_value *value, struct error *err)
{
    if (value->type == DB_NULL)
        return true;
    if (value->type == DB_INTEGER && column->type == DB_INTEGER && column->bits > 0)
        return integer_fits(column, value->data, err);
    if (value->type == DB_DECIMAL && (column->traits & DB_INEXACT) != 0 &&
        !db_number_is_native(value->data))
        return fail(err, ERROR_INVALID_REQUEST,
                    "The column \"%s\" keeps only %d significant digits.", column->name, DBL_DIG);
    if (value->type == DB_DECIMAL && column->precision > 0)
        return decimal_fits(column, value->data, err);
    if (column->max_bytes > 0 && value->size > column->max_bytes)
        return fail(err, ERROR_INVALID_REQUEST, "The column \"%s\" holds at most %zu bytes.",
                    column->name, column->max_bytes);
    if (column->max_chars > 0 && value->type != DB_BINARY &&
        text_chars(value->data, value->size) > column->max_chars)
        return fail(err, ERROR_INVALID_REQUEST, "The column \"%s\" holds at most %zu characters.",
                    column->name, column->max_chars);
    return true;
}
