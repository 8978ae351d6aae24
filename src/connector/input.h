/* The shapes that tool inputs share: how to describe them to the model, and how to check what it
 * sends. Failures are ERROR_INVALID_REQUEST, in words that let it try again. No state. */
#ifndef CONNECTOR_INPUT_H
#define CONNECTOR_INPUT_H

#include "base/js.h"
#include "schema/schema.h"

/* JSON Schemas, built and taken as in js.h. An object admits only its `properties`. */
struct json_object *input_schema_of(const char *type);
struct json_object *input_schema_object(struct json_object *properties);
struct json_object *input_schema_array(struct json_object *items);
struct json_object *input_schema_value(const struct column *column);
struct json_object *input_schema_nullable(struct json_object *schema);
struct json_object *input_schema_text(const char *description);
struct json_object *input_schema_choice(const char *description, struct strings choices);
struct json_object *input_schema_requiring(struct json_object *schema, ...) NULL_ENDED;

/* A JSON string of the column's real name, its type, the admin's words, and `remark` if given. */
struct json_object *input_describe(const struct column *column, const char *remark,
                                   struct arena *arena);

/* Fails if `object`, called `what` in the message, has a key that is not listed. */
MUST_CHECK bool input_check_keys(struct json_object *object, const char *what, struct strings keys,
                                 struct error *err);

/* A borrowed member of the given type, or NULL if it is absent or null. */
MUST_CHECK bool input_optional(struct json_object *object, const char *key, enum json_type type,
                               struct json_object **member_out, struct error *err);

/* Borrowed text of at most `most_chars`. Where it is optional, blank text reads as absent. */
MUST_CHECK bool input_text(struct json_object *object, const char *key, size_t most_chars,
                           const char **text_out, struct error *err);
MUST_CHECK bool input_optional_text(struct json_object *object, const char *key, size_t most_chars,
                                    const char **text_out, struct error *err);

#endif
