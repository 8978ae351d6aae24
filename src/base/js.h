/* JSON through json-c, built so that failure is checked once.
 *
 * In the builders NULL means "out of memory" and spreads to the result, and JS_NULL stands for
 * JSON's null. A builder takes every value that it is given, whether or not it succeeds. json-c
 * counts references without locking, so a value stays in one thread. */
#ifndef BASE_JS_H
#define BASE_JS_H

#include "base/text.h"
#include "base/arena.h"
#include "base/error.h"

#include <json-c/json.h>

/* json-c takes most of a kilobyte for each "{}", so a limit on bytes does not bound memory. */
enum { JS_MAX_DEPTH = 64, JS_MAX_VALUES = 100000 };

extern struct json_object *const JS_NULL;

/* A JSON string, or JS_NULL for a NULL `text`. */
struct json_object *js_string(const char *text);

/* The same for text that was just allocated or built, where NULL is a lack of memory. */
struct json_object *js_built_string(const char *text);

struct json_object *js_int(int64_t number);
struct json_object *js_bool(bool truth);
struct json_object *js_strings(struct strings list);

/* A value that is good only for printing, as a copy of `json`. NULL for a NULL `json`. */
struct json_object *js_verbatim(const char *json);

/* An object of key and value pairs, ended by a NULL key. */
struct json_object *js_object(const char *key, ...);

/* Adds a member or an item, and returns the container. */
MUST_CHECK struct json_object *js_with(struct json_object *object, const char *key,
                                       struct json_object *value);
MUST_CHECK struct json_object *js_append(struct json_object *array, struct json_object *value);

/* Takes `value`, and adds it to an array that someone else owns. False without memory. */
MUST_CHECK bool js_push(struct json_object *array, struct json_object *value);

/* Takes `value` and returns it, now owned by the arena. */
struct json_object *js_own(struct arena *arena, struct json_object *value);

/* Borrows `value` and returns compact text on one line, valid until `value` changes or is printed
 * again. NULL for a NULL value or without memory. */
const char *js_text(struct json_object *value);

/* Takes `value` and returns the same text, owned by the arena. */
const char *js_print(struct arena *arena, struct json_object *value);

/* How many values parsing the text would make, containers included. It builds none. */
size_t js_values_in(const char *bytes, size_t size);

/* Parses exactly one JSON object of valid UTF-8, within JS_MAX_DEPTH and JS_MAX_VALUES. The arena
 * owns it. Failure is ERROR_INVALID_REQUEST, with a message that starts with `what`. */
MUST_CHECK bool js_parse_object(struct arena *arena, const char *what, const char *bytes,
                                size_t size, struct json_object **object_out, struct error *err);

/* The same for an object or an array. */
MUST_CHECK bool js_parse_container(struct arena *arena, const char *what, const char *bytes,
                                   size_t size, struct json_object **value_out, struct error *err);

/* The same for an object of any number of values: one that we or a plug-in wrote. */
MUST_CHECK bool js_parse_large(struct arena *arena, const char *what, const char *bytes,
                               size_t size, struct json_object **object_out, struct error *err);

/* A borrowed member. NULL if it is absent or of another type, or if `object` is not an object. */
struct json_object *js_member(struct json_object *object, const char *key, enum json_type type);

/* The borrowed value at a path such as "a.b", or NULL. A member's own name may hold dots. */
struct json_object *js_at_path(struct json_object *object, const char *path);

/* Whether that member is the boolean true, or the string `text`. */
bool js_is_true(struct json_object *object, const char *key);
bool js_member_is(struct json_object *object, const char *key, const char *text);

/* That member if it is an integer, and otherwise 0. */
int64_t js_member_int(struct json_object *object, const char *key);

/* The length of an array, and a borrowed item. 0 and NULL for any other value. */
size_t js_count(struct json_object *array);
struct json_object *js_item(struct json_object *array, size_t index);

/* A new object that shares the members of a borrowed one. */
struct json_object *js_shallow_copy(struct json_object *object);

/* The text of a string. NULL for any other value, and for a string that holds a NUL. */
const char *js_as_text(struct json_object *value);
const char *js_member_text(struct json_object *object, const char *key);

#endif
