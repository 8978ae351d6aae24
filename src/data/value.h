/* Values that the server makes itself. No state. */
#ifndef DATA_VALUE_H
#define DATA_VALUE_H

#include "schema/schema.h"

/* A value that borrows `text`, which is valid UTF-8; NULL gives DB_NULL. */
struct db_value value_of_text(const char *text);

/* The present in UTC, for a date or timestamp column. The arena owns the value. */
MUST_CHECK bool value_of_now(struct arena *arena, const struct db_column *column,
                             struct db_value *value_out, struct error *err);

#endif
