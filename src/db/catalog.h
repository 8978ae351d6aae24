/* What a database says of its tables. An arena owns it; once read, any thread may read it. */
#ifndef DB_CATALOG_H
#define DB_CATALOG_H

#include "base/text.h"
#include "db/value.h"

struct db_dialect;

/* What db/ must know of a column, beyond its type, to read and compare it exactly. */
enum db_trait {
    DB_PADDED = 1,    /* CHAR(n): trailing spaces are no part of the value */
    DB_UNSIGNED = 2,  /* an integer that is never negative */
    DB_ENUM = 4,      /* equal by label, ordered by position */
    DB_OPAQUE = 8,    /* the engine can compare only its text */
    DB_UNTYPED = 16,  /* declared with no type on SQLite, so each value brings its own */
    DB_INEXACT = 32,  /* a decimal that SQLite keeps as a double, unless it is an integer */
    DB_RAW_BITS = 64, /* an integer that arrives as its bytes, the highest first */
    DB_INSTANT = 128, /* selected in UTC, and shown in the process's time zone */
};

enum { DB_LARGEST_PRECISION = 1000 };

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

    unsigned traits;           /* of enum db_trait */
    unsigned bits;             /* the width of an integer or a float; 0 if unknown */
    unsigned precision, scale; /* a decimal's digits, and those after its point; 0, 0 for any */
    const char *collation;     /* on MySQL, if its character set lacks some of Unicode; or NULL */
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
    bool can_roll_back;        /* false for MyISAM and its kind */
    bool replaces_on_conflict; /* a plain write would delete the row that has its unique value */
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
