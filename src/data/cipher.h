/* Encrypted columns: their stored form, and what a caller sees of them. For this folder alone.
 *
 * Version 1 of the envelope is the text `tc1:KEY:BASE64`, where KEY is the title of a `key` section
 * and BASE64 comes from crypto_seal(). Its context is the SHA-256, in hexadecimal, of the list
 * ("tc1", KEY, table, column), so a value moved to another column does not open. The schema's name
 * is left out, since on MySQL it changes whenever a database is restored under another name. */
#ifndef DATA_CIPHER_H
#define DATA_CIPHER_H

#include "data/data.h"
#include "db/pool.h"

#define CIPHER_REDACTED "[redacted]"

/* Replaces a plaintext with its envelope, in the arena. NULLs and other columns stay as they are.
 */
MUST_CHECK bool cipher_seal(const struct table *table, const struct column *column,
                            struct db_value *value, struct arena *arena, struct error *err);

/* The plaintext of a stored value that is not NULL. If it does not open, it succeeds with NULL. */
MUST_CHECK bool cipher_open(const struct data *data, const struct table *table,
                            const struct column *column, const struct db_value *stored,
                            struct arena *arena, const char **plaintext_out, struct error *err);

/* Turns one column of stored rows, at `index`, into what the caller may see. Values that do not
 * open are redacted, logged and added to *unreadable. */
MUST_CHECK bool cipher_reveal(const struct data_access *access, const struct table *table,
                              const struct column *column, struct db_rows *rows, size_t index,
                              struct arena *arena, size_t *unreadable, struct error *err);

#endif
