/* How the content of a media row is named, and read as the caller. The media tool and the media
 * route share it. Safe in any thread; the arena owns every result. */
#ifndef CONNECTOR_MEDIA_CONTENT_H
#define CONNECTOR_MEDIA_CONTENT_H

#include "data/read.h"

/* Whether this is a media table whose key and content the caller may read. */
bool media_is_shown(const struct data_access *access, const struct table *table);

/* Whether a media table holds the bytes, rather than URLs. */
bool media_is_binary(const struct table *table);

const struct column *media_key(const struct table *table);

/* bifrost-media://TABLE/ID, or NULL without memory. */
const char *media_reference(struct arena *arena, const struct table *table, const char *id);

/* Reads the content of one row of a binary table. Content of more than `max_size` bytes, which is
 * not 0, arrives only sized. It is ERROR_NOT_FOUND if the caller has no such row, or it is empty.
 */
MUST_CHECK bool media_read(const struct data_access *access, const struct table *table,
                           const struct db_value *id, size_t max_size, struct arena *arena,
                           struct db_value *content_out, struct error *err);

/* The same for the TABLE and ID of a reference, which are outside text. Whatever keeps the content
 * from this caller, the failure is one and the same ERROR_NOT_FOUND. */
MUST_CHECK bool media_resolve(const struct data_access *access, const char *table_name,
                              const char *escaped_id, size_t max_size, struct arena *arena,
                              struct db_value *content_out, struct error *err);

#endif
