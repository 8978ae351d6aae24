/* Values to and from JSON, with no digit lost either way. No state. */
#ifndef DATA_VALUE_JSON_H
#define DATA_VALUE_JSON_H

#include "base/js.h"
#include "schema/schema.h"

/* A new value for the js_ builders. What JavaScript cannot hold exactly becomes a string, and a
 * binary value becomes {"bytes": size}. */
struct json_object *value_to_json(const struct db_value *value);

/* The same for a row: an object keyed by the columns' tool names. */
struct json_object *row_to_json(const struct column *const *columns, size_t count,
                                const struct db_value *values);

/* Converts a borrowed JSON value to the column's type; null gives DB_NULL, and a binary column
 * takes hexadecimal. The arena owns the value. Failure is ERROR_INVALID_REQUEST. */
MUST_CHECK bool value_from_json(struct arena *arena, const struct column *column,
                                struct json_object *json, struct db_value *value_out,
                                struct error *err);

#endif
