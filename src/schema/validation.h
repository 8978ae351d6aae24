/* The rules that a column's written values must keep. Any thread may use a loaded one. */
#ifndef SCHEMA_VALIDATION_H
#define SCHEMA_VALIDATION_H

#include "schema/schema.h"

struct validation {
    bool required;
    const char *min, *max;         /* plain numbers, or NULL */
    size_t min_length, max_length; /* in characters; 0 and SIZE_MAX for no rule */
    const struct pattern *pattern; /* or NULL */
    const char *pattern_text;
    const char *in_words; /* or NULL */
};

/* Whether the column has `required`. */
bool validation_requires(const struct column *column);

/* The column's max-length in characters, or SIZE_MAX. */
size_t validation_max_length(const struct column *column);

/* Checks a plaintext value of the column's type; NULL breaks only `required`. Failure is
 * ERROR_INVALID_REQUEST, with a message that names the column by its tool name and states the
 * rule, and does not quote the value. */
MUST_CHECK bool validation_check(const struct column *column, const struct db_value *value,
                                 struct error *err);

/* The rules in words for the model, such as "From 1 to 99."; NULL if there are none. */
const char *validation_describe(const struct column *column);

#endif
