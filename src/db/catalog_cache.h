/* A catalog kept in a file, so that plain CGI need not ask the database on every request.
 * Safe across threads and processes. */
#ifndef DB_CATALOG_CACHE_H
#define DB_CATALOG_CACHE_H

#include "db/catalog.h"

/* Replaces the file atomically. False with errno set. */
MUST_CHECK bool db_catalog_save(const struct db_catalog *catalog, const char *path,
                                const char *stamp);

/* The saved catalog, owned by the arena. NULL if the file is absent, damaged, in another format,
 * saved with another stamp, or more than `max_age` seconds old. */
const struct db_catalog *db_catalog_load(struct arena *arena, const char *path, const char *stamp,
                                         int max_age);

#endif
