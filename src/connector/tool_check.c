#include "connector/tool_check.h"

#include "base/text.h"

#include <string.h>

#define NAME_CHARACTERS TEXT_ALPHANUMERIC "_-"

enum { LONGEST_NAME = 64 };

static bool is_name(const char *name, const char *characters)
{
    size_t size = name != NULL ? strlen(name) : 0;
    return size > 0 && size <= LONGEST_NAME && strspn(name, characters) == size;
}

bool tool_check_name(const char *name, struct error *err)
{
    return is_name(name, NAME_CHARACTERS) ||
           fail(err, ERROR_CONFIGURATION, "Its name must be 1 to %d of A-Z, a-z, 0-9, _ and -.",
                LONGEST_NAME);
}

/* Each of these gives the innermost key whose value is wrong, or NULL. `value` is that of `key`. */
static const char *fault_in_schema(const char *key, struct json_object *value);

static const char *fault_in_items(const char *key, struct json_object *value,
                                  const char *(*fault_in)(const char *, struct json_object *))
{
    if (!json_object_is_type(value, json_type_array))
        return key;
    const char *fault = NULL;
    for (size_t i = 0; fault == NULL && i < js_count(value); i++)
        fault = fault_in(key, js_item(value, i));
    return fault;
}

static const char *fault_in_text(const char *key, struct json_object *value)
{
    return js_as_text(value) != NULL ? NULL : key;
}

static const char *fault_in_texts(const char *key, struct json_object *value)
{
    return fault_in_items(key, value, fault_in_text);
}

static const char *fault_in_list(const char *key, struct json_object *value)
{
    return json_object_is_type(value, json_type_array) ? NULL : key;
}

static const char *fault_in_type(const char *key, struct json_object *value)
{
    static const char *const types[] = { "object",  "array",   "string", "number",
                                         "integer", "boolean", "null" };
    const char *name = js_as_text(value);
    bool known = name != NULL && strings_contain(STRINGS_OF(types), name);
    return known ? NULL : key;
}

static const char *fault_in_types(const char *key, struct json_object *value)
{
    return js_as_text(value) != NULL ? fault_in_type(key, value)
                                     : fault_in_items(key, value, fault_in_type);
}

static const char *fault_in_schemas(const char *key, struct json_object *value)
{
    return fault_in_items(key, value, fault_in_schema);
}

static const char *fault_in_named_schemas(const char *key, struct json_object *value)
{
    struct json_object_iter member;
    if (!json_object_is_type(value, json_type_object))
        return key;
    json_object_object_foreachC(value, member)
    {
        const char *fault = is_name(member.key, NAME_CHARACTERS ".")
                                ? fault_in_schema(member.key, member.val)
                                : member.key;
        if (fault != NULL)
            return fault;
    }
    return NULL;
}

static const char *fault_in_schema(const char *key, struct json_object *value)
{
    static const struct {
        const char *key;
        const char *(*fault_in)(const char *, struct json_object *);
    } keywords[] = {
        { "type", fault_in_types },
        { "description", fault_in_text },
        { "enum", fault_in_list },
        { "required", fault_in_texts },
        { "properties", fault_in_named_schemas },
        { "$defs", fault_in_named_schemas },
        { "additionalProperties", fault_in_schema },
        { "items", fault_in_schema },
        { "not", fault_in_schema },
        { "prefixItems", fault_in_schemas },
        { "allOf", fault_in_schemas },
        { "anyOf", fault_in_schemas },
        { "oneOf", fault_in_schemas },
    };
    if (!json_object_is_type(value, json_type_object))
        return json_object_is_type(value, json_type_boolean) ? NULL : key;
    const char *fault = NULL;
    for (size_t i = 0; fault == NULL && i < COUNT_OF(keywords); i++) {
        struct json_object *member;
        if (json_object_object_get_ex(value, keywords[i].key, &member))
            fault = keywords[i].fault_in(keywords[i].key, member);
    }
    return fault;
}

bool tool_check_schema(struct json_object *schema, struct error *err)
{
    static const char *const combiners[] = { "allOf", "anyOf", "oneOf" };
    if (!js_member_is(schema, "type", "object"))
        return fail(err, ERROR_CONFIGURATION, "Its input schema needs \"type\": \"object\".");
    for (size_t i = 0; i < COUNT_OF(combiners); i++)
        if (json_object_object_get_ex(schema, combiners[i], NULL))
            return fail(err, ERROR_CONFIGURATION, "Its input schema cannot have %s at the top.",
                        combiners[i]);
    const char *fault = fault_in_schema("", schema);
    return fault == NULL ||
           fail(err, ERROR_CONFIGURATION,
                "Its input schema is wrong at \"%.80s\": it must be JSON Schema 2020-12, with "
                "property names of 1 to %d of A-Z, a-z, 0-9, _, - and the dot.",
                fault, LONGEST_NAME);
}
