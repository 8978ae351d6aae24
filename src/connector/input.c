#include "connector/input.h"

#include "base/buf.h"

#include <string.h>

struct json_object *input_schema_of(const char *type)
{
    return js_object("type", js_string(type), NULL);
}

struct json_object *input_schema_object(struct json_object *properties)
{
    return js_object("type", js_string("object"), "properties", properties, "additionalProperties",
                     js_bool(false), NULL);
}

struct json_object *input_schema_array(struct json_object *items)
{
    return js_with(input_schema_of("array"), "items", items);
}

struct json_object *input_schema_value(const struct column *column)
{
    switch (column->db->type) {
    case DB_INTEGER:
        return input_schema_of("integer");
    case DB_DECIMAL:
    case DB_FLOAT:
        return input_schema_of("number");
    case DB_BOOLEAN:
        return input_schema_of("boolean");
    default:
        return input_schema_of("string");
    }
}

struct json_object *input_schema_nullable(struct json_object *schema)
{
    struct json_object *type = json_object_get(js_member(schema, "type", json_type_string));
    return js_with(schema, "type",
                   js_append(js_append(json_object_new_array(), type), js_string("null")));
}

struct json_object *input_schema_text(const char *description)
{
    return js_with(input_schema_of("string"), "description", js_string(description));
}

struct json_object *input_schema_choice(const char *description, struct strings choices)
{
    return js_with(input_schema_text(description), "enum", js_strings(choices));
}

struct json_object *input_schema_requiring(struct json_object *schema, ...)
{
    struct json_object *keys = json_object_new_array();
    va_list args;
    va_start(args, schema);
    for (const char *key; (key = va_arg(args, const char *)) != NULL;)
        keys = js_append(keys, js_string(key));
    va_end(args);
    return js_with(schema, "required", keys);
}

struct json_object *input_describe(const struct column *column, const char *remark,
                                   struct arena *arena)
{
    struct buf text = { .arena = arena };
    if (strcmp(column->tool_name, column->db->name) != 0)
        buf_printf(&text, "The column \"%s\", ", column->db->name);
    buf_printf(&text, "%s.", db_type_name(column->db->type));
    if (column->description != NULL)
        buf_printf(&text, " %s", column->description);
    if (remark != NULL)
        buf_printf(&text, " %s", remark);
    return js_built_string(buf_text(&text));
}

bool input_check_keys(struct json_object *object, const char *what, struct strings keys,
                      struct error *err)
{
    struct json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        if (strings_contain(keys, member.key))
            continue;
        error_set(err, ERROR_INVALID_REQUEST, "%s has no \"%.80s\". It takes", what, member.key);
        for (size_t i = 0; i < keys.count; i++)
            error_set(err, err->code, "%s \"%s\"%s", err->message, keys.items[i],
                      i + 1 < keys.count ? "," : ".");
        return false;
    }
    return true;
}

bool input_optional(struct json_object *object, const char *key, enum json_type type,
                    struct json_object **member_out, struct error *err)
{
    *member_out = json_object_object_get(object, key);
    if (*member_out == NULL || json_object_is_type(*member_out, type))
        return true;
    return fail(err, ERROR_INVALID_REQUEST, "\"%s\" must be a JSON %s.", key,
                type == json_type_int ? "integer" : json_type_to_name(type));
}

bool input_optional_text(struct json_object *object, const char *key, size_t most_chars,
                         const char **text_out, struct error *err)
{
    struct json_object *member;
    if (!input_optional(object, key, json_type_string, &member, err))
        return false;
    const char *text = js_as_text(member);
    if (member != NULL && text == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "\"%s\" cannot hold a NUL character.", key);
    *text_out = text == NULL || text_is_blank(text) ? NULL : text;
    return text == NULL || text_chars(text, strlen(text)) <= most_chars ||
           fail(err, ERROR_INVALID_REQUEST, "\"%s\" takes at most %zu characters.", key,
                most_chars);
}

bool input_text(struct json_object *object, const char *key, size_t most_chars,
                const char **text_out, struct error *err)
{
    return input_optional_text(object, key, most_chars, text_out, err) &&
           (*text_out != NULL ||
            fail(err, ERROR_INVALID_REQUEST, "\"%s\" is required, and cannot be blank.", key));
}
