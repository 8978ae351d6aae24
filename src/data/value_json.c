#include "data/value_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_SAFE_INTEGER INT64_C(9007199254740991)

static struct json_object *integer_to_json(const char *digits)
{
    int64_t number;
    if (text_to_int64(digits, &number) && number >= -LARGEST_SAFE_INTEGER &&
        number <= LARGEST_SAFE_INTEGER)
        return js_int(number);
    return js_string(digits);
}

static struct json_object *float_to_json(const char *digits)
{
    double number = strtod(digits, NULL);
    return isfinite(number) ? json_object_new_double_s(number, digits) : js_string(digits);
}

struct json_object *value_to_json(const struct db_value *value)
{
    switch (value->type) {
    case DB_INTEGER:
        return integer_to_json(value->data);
    case DB_FLOAT:
        return float_to_json(value->data);
    case DB_BOOLEAN:
        return js_bool(strcmp(value->data, "true") == 0);
    case DB_BINARY:
        return js_object("bytes", js_int((int64_t)value->size), NULL);
    default:
        return js_string(value->data);
    }
}

struct json_object *row_to_json(const struct column *const *columns, size_t count,
                                const struct db_value *values)
{
    struct json_object *row = json_object_new_object();
    for (size_t i = 0; i < count; i++)
        row = js_with(row, columns[i]->tool_name, value_to_json(&values[i]));
    return row;
}

static bool parse_hex(struct arena *arena, const struct column *column, const char *text,
                      struct db_value *value_out, struct error *err)
{
    size_t size = strlen(text) / 2;
    char *bytes = arena_alloc(arena, size + 1);
    if (bytes == NULL)
        return fail_memory(err);
    size_t count = 0;
    while (text_hex_byte(text + 2 * count, &bytes[count]))
        count++;
    if (text[2 * count] != '\0')
        return fail(err, ERROR_INVALID_REQUEST, "%s takes bytes written in hexadecimal.",
                    column->tool_name);
    *value_out = (struct db_value){ DB_BINARY, bytes, size };
    return true;
}

/* json-c keeps the digits of a fraction as written, but pins a long integer to its own range. */
static bool was_clamped(struct json_object *json)
{
    return json_object_is_type(json, json_type_int) &&
           (json_object_get_int64(json) == INT64_MIN || json_object_get_uint64(json) == UINT64_MAX);
}

bool value_from_json(struct arena *arena, const struct column *column, struct json_object *json,
                     struct db_value *value_out, struct error *err)
{
    *value_out = (struct db_value){ 0 };
    if (json == NULL)
        return true;
    if (json_object_is_type(json, json_type_object) || json_object_is_type(json, json_type_array))
        return fail(err, ERROR_INVALID_REQUEST, "%s takes a single %s value.", column->tool_name,
                    db_type_name(column->db->type));
    if (was_clamped(json))
        return fail(err, ERROR_INVALID_REQUEST, "Write a number that long for %s as a string.",
                    column->tool_name);
    const char *text = json_object_get_string(json);
    if (text == NULL)
        return fail_memory(err);
    if (json_object_is_type(json, json_type_string) && js_as_text(json) == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "%s cannot hold a NUL character.",
                    column->tool_name);
    if (column->db->type == DB_BINARY)
        return parse_hex(arena, column, text, value_out, err);
    return db_value_parse(arena, column->db, text, value_out, err);
}
