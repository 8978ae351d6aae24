/* What a database says of its tables. An arena owns it; once read, any thread may read it. */
#ifndef DB_CATALOG_H
#define DB_CATALOG_H

#include "base/text.h"
#include "db/value.h"

struct db_dialect;

struct db_column {
    const char *name;
    enum db_type type;
    const char *type_name; /* the engine's own */
    size_t max_chars;      /* 0 for no limit */
    size_t max_bytes;      /* 0 for no limit */
    bool nullable;
    bool has_default;
    bool identity;  /* the engine numbers it */
    bool generated; /* computed, so never written */
};

/* Columns of one table, as indexes into its `columns`, in the key's own order. */
struct db_key {
    const size_t *columns;
    size_t count;
};

struct db_foreign_key {
    const char *name; /* NULL where the engine keeps none */
    struct db_key key;
    const struct db_table *parent; /* in the same catalog; keys that leave it are not listed */
    struct db_key parent_key;
    bool cascades; /* deleting the parent deletes or changes this row */
};

struct db_table {
    const char *schema; /* "main" on SQLite, the database on MySQL, "" if there is none */
    const char *name;
    bool is_view;
    bool can_roll_back; /* false for MyISAM and its kind */
    const struct db_column *columns;
    size_t column_count;
    struct db_key primary_key;        /* with a count of 0 if there is none */
    const struct db_key *unique_keys; /* the others, over whole columns and all rows */
    size_t unique_key_count;
    const struct db_foreign_key *foreign_keys;
    size_t foreign_key_count;
};

struct db_catalog {
    const struct db_dialect *dialect;
    const char *default_schema;
    const struct db_table *tables; /* users' tables and views, by schema and then name */
    size_t table_count;
};

#endif
