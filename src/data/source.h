/* The databases behind a `struct data`. For this folder alone. */
#ifndef DATA_SOURCE_H
#define DATA_SOURCE_H

#include "data/data.h"
#include "db/pool.h"

struct source {
    struct db_options options;
    struct db_pool *pool;
    const struct db_dialect *dialect;
    const char *default_schema;
    bool was_down; /* at load, so its catalog is the cached one */
};

const struct config *data_config(const struct data *data);

const struct source *source_at(const struct data *data, size_t connection);
const struct source *source_of(const struct data *data, const struct table *table);

#endif
