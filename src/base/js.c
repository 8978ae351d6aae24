#include "base/js.h"

#include "base/text.h"

#include <errno.h>
#include <json-c/json_visit.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static max_align_t null_marker;
struct json_object *const JS_NULL = (struct json_object *)&null_marker;

static void drop(void *value)
{
    if (value != JS_NULL)
        json_object_put(value);
}

static struct json_object *for_json_c(struct json_object *value)
{
    return value == JS_NULL ? NULL : value;
}

struct json_object *js_string(const char *text)
{
    return text != NULL ? json_object_new_string(text) : JS_NULL;
}

struct json_object *js_built_string(const char *text)
{
    return text != NULL ? json_object_new_string(text) : NULL;
}

struct json_object *js_int(int64_t number)
{
    return json_object_new_int64(number);
}

struct json_object *js_bool(bool truth)
{
    return json_object_new_boolean(truth);
}

struct json_object *js_strings(struct strings list)
{
    struct json_object *array = json_object_new_array();
    for (size_t i = 0; i < list.count; i++)
        array = js_append(array, js_string(list.items[i]));
    return array;
}

struct json_object *js_verbatim(const char *json)
{
    char *copy = json != NULL ? strdup(json) : NULL;
    struct json_object *value = copy != NULL ? json_object_new_boolean(false) : NULL;
    if (value != NULL)
        json_object_set_serializer(value, json_object_userdata_to_json_string, copy,
                                   json_object_free_userdata);
    else
        free(copy);
    return value;
}

struct json_object *js_with(struct json_object *object, const char *key, struct json_object *value)
{
    if (object != NULL && value != NULL &&
        json_object_object_add(object, key, for_json_c(value)) == 0)
        return object;
    drop(object);
    drop(value);
    return NULL;
}

bool js_push(struct json_object *array, struct json_object *value)
{
    if (array != NULL && value != NULL && json_object_array_add(array, for_json_c(value)) == 0)
        return true;
    drop(value);
    return false;
}

struct json_object *js_append(struct json_object *array, struct json_object *value)
{
    if (js_push(array, value))
        return array;
    drop(array);
    return NULL;
}

struct json_object *js_object(const char *key, ...)
{
    struct json_object *object = json_object_new_object();
    va_list args;
    va_start(args, key);
    for (; key != NULL; key = va_arg(args, const char *))
        object = js_with(object, key, va_arg(args, struct json_object *));
    va_end(args);
    return object;
}

struct json_object *js_own(struct arena *arena, struct json_object *value)
{
    return arena_own(arena, value, drop);
}

const char *js_text(struct json_object *value)
{
    if (value == NULL)
        return NULL;
    /* json-c leaves out a piece for which it has no memory, and only errno tells. A malloc() that
     * succeeds may set errno too, but then a second try finds the buffer large enough. */
    for (int tries = 0; tries < 2; tries++) {
        errno = 0;
        const char *text = json_object_to_json_string_ext(
            for_json_c(value), JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
        if (errno != ENOMEM)
            return text;
    }
    return NULL;
}

const char *js_print(struct arena *arena, struct json_object *value)
{
    const char *text = js_text(value);
    const char *copy = text != NULL ? arena_strdup(arena, text) : NULL;
    drop(value);
    return copy;
}

static bool skip_digits(const char **at)
{
    size_t count = strspn(*at, TEXT_DIGITS);
    *at += count;
    return count > 0;
}

static bool is_number(const char *at)
{
    at += *at == '-';
    if (*at == '0')
        at++;
    else if (!skip_digits(&at))
        return false;
    if (*at == '.') {
        at++;
        if (!skip_digits(&at))
            return false;
    }
    if (*at != 'e' && *at != 'E')
        return *at == '\0';
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    return skip_digits(&at) && *at == '\0';
}

/* Even when strict, json-c reads NaN, `1.` and `02.5`, and would print them back as they were. */
static int refuse_lax_number(struct json_object *value, int flags, struct json_object *parent,
                             const char *key, size_t *index, void *unused)
{
    (void)flags, (void)parent, (void)key, (void)index, (void)unused;
    if (!json_object_is_type(value, json_type_double))
        return JSON_C_VISIT_RETURN_CONTINUE;
    const char *text = json_object_get_string(value);
    return text != NULL && is_number(text) ? JSON_C_VISIT_RETURN_CONTINUE
                                           : JSON_C_VISIT_RETURN_ERROR;
}

/* The place of the quote that ends a string, or a place past the text. */
static size_t end_of_string(const char *bytes, size_t size, size_t start)
{
    size_t at = start + 1;
    while (at < size && bytes[at] != bytes[start])
        at += bytes[at] == '\\' ? 2 : 1;
    return at;
}

size_t js_values_in(const char *bytes, size_t size)
{
    size_t count = 1;
    bool just_opened = false;
    for (size_t at = 0; at < size; at++) {
        char c = bytes[at];
        if ((unsigned char)c <= ' ')
            continue;
        count += c == ',' || (just_opened && c != ']' && c != '}');
        just_opened = c == '[' || c == '{';
        /* Even when strict, json-c takes a key in single quotes. */
        if (c == '"' || c == '\'')
            at = end_of_string(bytes, size, at);
    }
    return count;
}

static bool check_value_count(const char *what, const char *bytes, size_t size, struct error *err)
{
    return size < JS_MAX_VALUES || js_values_in(bytes, size) <= JS_MAX_VALUES ||
           fail(err, ERROR_INVALID_REQUEST, "%s holds more than %d values.", what, JS_MAX_VALUES);
}

static bool parse(struct arena *arena, const char *what, const char *bytes, size_t size,
                  bool takes_array, struct json_object **object_out, struct error *err)
{
    if (size > INT_MAX)
        return fail(err, ERROR_INVALID_REQUEST, "%s is too long.", what);
    if (memchr(bytes, '\0', size) != NULL)
        return fail(err, ERROR_INVALID_REQUEST, "%s holds a NUL byte.", what);
    if (text_valid_prefix(bytes, size) != size)
        return fail(err, ERROR_INVALID_REQUEST, "%s is not valid UTF-8.", what);

    struct json_tokener *tokener = json_tokener_new_ex(JS_MAX_DEPTH);
    if (tokener == NULL)
        return fail_memory(err);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    struct json_object *value = json_tokener_parse_ex(tokener, bytes, (int)size);
    enum json_tokener_error cause = json_tokener_get_error(tokener);
    json_tokener_free(tokener);
    if (value != NULL && js_own(arena, value) == NULL)
        return fail_memory(err);

    if (cause == json_tokener_error_depth)
        return fail(err, ERROR_INVALID_REQUEST, "%s is nested more than %d levels deep.", what,
                    JS_MAX_DEPTH);
    if (cause != json_tokener_success && cause != json_tokener_continue)
        return fail(err, ERROR_INVALID_REQUEST, "%s is not valid JSON: %s.", what,
                    json_tokener_error_desc(cause));
    if (!json_object_is_type(value, json_type_object) &&
        !(takes_array && json_object_is_type(value, json_type_array)))
        return fail(err, ERROR_INVALID_REQUEST, "%s is not a complete JSON object.", what);
    if (json_c_visit(value, 0, refuse_lax_number, NULL) != 0)
        return fail(err, ERROR_INVALID_REQUEST, "%s holds a number that JSON does not allow.",
                    what);
    *object_out = value;
    return true;
}

bool js_parse_object(struct arena *arena, const char *what, const char *bytes, size_t size,
                     struct json_object **object_out, struct error *err)
{
    return check_value_count(what, bytes, size, err) &&
           parse(arena, what, bytes, size, false, object_out, err);
}

bool js_parse_container(struct arena *arena, const char *what, const char *bytes, size_t size,
                        struct json_object **value_out, struct error *err)
{
    return check_value_count(what, bytes, size, err) &&
           parse(arena, what, bytes, size, true, value_out, err);
}

bool js_parse_large(struct arena *arena, const char *what, const char *bytes, size_t size,
                    struct json_object **object_out, struct error *err)
{
    return parse(arena, what, bytes, size, false, object_out, err);
}

struct json_object *js_member(struct json_object *object, const char *key, enum json_type type)
{
    struct json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return json_object_is_type(member, type) ? member : NULL;
}

struct json_object *js_at_path(struct json_object *object, const char *path)
{
    struct json_object *found = NULL;
    if (!json_object_is_type(object, json_type_object) ||
        json_object_object_get_ex(object, path, &found))
        return found;
    struct json_object_iterator at = json_object_iter_begin(object);
    const struct json_object_iterator end = json_object_iter_end(object);
    for (; found == NULL && !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *name = json_object_iter_peek_name(&at);
        if (text_starts_with(path, name) && path[strlen(name)] == '.')
            found = js_at_path(json_object_iter_peek_value(&at), path + strlen(name) + 1);
    }
    return found;
}

bool js_is_true(struct json_object *object, const char *key)
{
    return json_object_get_boolean(js_member(object, key, json_type_boolean));
}

bool js_member_is(struct json_object *object, const char *key, const char *text)
{
    const char *member = js_member_text(object, key);
    return member != NULL && strcmp(member, text) == 0;
}

int64_t js_member_int(struct json_object *object, const char *key)
{
    return json_object_get_int64(js_member(object, key, json_type_int));
}

size_t js_count(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

struct json_object *js_item(struct json_object *array, size_t index)
{
    return index < js_count(array) ? json_object_array_get_idx(array, index) : NULL;
}

struct json_object *js_shallow_copy(struct json_object *object)
{
    struct json_object *copy = json_object_new_object();
    struct json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        copy =
            js_with(copy, member.key, member.val != NULL ? json_object_get(member.val) : JS_NULL);
    }
    return copy;
}

const char *js_as_text(struct json_object *value)
{
    if (!json_object_is_type(value, json_type_string))
        return NULL;
    const char *text = json_object_get_string(value);
    return strlen(text) == (size_t)json_object_get_string_len(value) ? text : NULL;
}

const char *js_member_text(struct json_object *object, const char *key)
{
    return js_as_text(js_member(object, key, json_type_string));
}
