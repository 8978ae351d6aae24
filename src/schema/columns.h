/* What loading and writing both ask about a column, so that they cannot disagree. No state. */
#ifndef SCHEMA_COLUMNS_H
#define SCHEMA_COLUMNS_H

#include "schema/schema.h"

bool key_includes(struct db_key key, size_t column);
bool column_is_in_primary_key(const struct table *table, const struct column *column);

/* A date or a timestamp. */
bool column_holds_moments(const struct db_column *column);

/* Text, an integer or a UUID. */
bool column_holds_claims(const struct db_column *column);

/* Whether no statement may give it a value. */
bool column_is_computed(const struct db_column *column);

/* Whether the database refuses an insert that leaves it out. */
bool column_needs_value(const struct db_column *column);

/* Whether the database or tablechat gives it its value, so that no caller may. */
bool column_is_filled_by_server(const struct table *table, const struct column *column);

/* Whether an insert fails unless its caller gives the column a value. */
bool column_must_be_given(const struct table *table, const struct column *column);

/* Whether it can store that many ASCII characters. */
bool column_has_room(const struct db_column *column, size_t size);

/* The key that keeps it from every caller's tools, as the admin wrote it, or NULL. */
const char *column_withheld_by(const struct column *column);

#endif
