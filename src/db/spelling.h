/* Turns what an engine says into the spellings of value.h. No state. */
#ifndef DB_SPELLING_H
#define DB_SPELLING_H

#include "db/catalog.h"

enum { DB_UUID_BYTES = 16, DB_UUID_TEXT_SIZE = 37 };

/* Reads 32 hexadecimal digits in either case, with all of the usual hyphens or none. */
MUST_CHECK bool db_uuid_read(const char *text, unsigned char bytes[DB_UUID_BYTES]);
void db_uuid_spell(const unsigned char bytes[DB_UUID_BYTES], char text[DB_UUID_TEXT_SIZE]);

/* Reads the ways in which engines and SQLite's users write a boolean. */
MUST_CHECK bool db_boolean_read(const char *bytes, size_t size, bool *truth_out);

/* Converts `size` bytes and a NUL from a column that is not binary. Text is cut to `max_chars`.
 * The arena owns the value. False without memory. */
MUST_CHECK bool db_spell(struct arena *arena, const struct db_column *column, const char *bytes,
                         size_t size, size_t max_chars, struct db_value *value_out);

#endif
