/* What differs between engines. Private to db/. A NULL member means "nothing to do", unless its
 * comment says otherwise. */
#ifndef DB_DIALECT_TABLE_H
#define DB_DIALECT_TABLE_H

#include "db/dialect.h"
#include "db/fault.h"
#include "db/pool.h"

struct db_connection;
struct db_draft;
struct db_fence;

/* A column as a statement names it. */
struct db_operand {
    const char *alias;
    const struct db_column *column;
};

/* What a column is compared with. There are several values only for DB_EQ, and never none. */
struct db_test {
    enum db_comparison comparison;
    const struct db_value *values;
    size_t count;
};

struct db_insertion {
    const struct db_table *table;
    const struct db_assignment *assignments;
    size_t count;
};

typedef void db_value_printer(struct db_sql *sql, const struct db_column *column,
                              const struct db_value *value);

struct db_dialect {
    const char *name;

    /* Statements. */
    const char *ping;
    char quote;
    bool has_infinity, has_nan;
    const char *before_alias;
    const char *byte_length; /* sizes the binary value @ */
    const char *lock_hint;   /* follows the table whose rows are locked */
    /* An expression that the driver passes on exactly: bytes for a binary column, or else text, of
     * which `max_chars` suffice. */
    void (*select)(struct db_sql *sql, struct db_operand operand, size_t max_chars);
    db_value_printer *store;
    void (*compare)(struct db_sql *sql, struct db_operand operand, struct db_test test);
    /* Narrows the equality of texts to the same bytes. */
    void (*same_bytes)(struct db_sql *sql, struct db_operand operand, const struct db_value *value);
    void (*contains)(struct db_sql *sql, struct db_operand operand, const char *text);
    void (*order)(struct db_sql *sql, struct db_operand operand, const char *direction);
    /* False, or NULL, to leave paging to whoever fetches the rows. */
    bool (*page)(struct db_sql *sql, int64_t count, int64_t offset);
    void (*lock)(struct db_sql *sql);
    /* A query that has a row if this account may share a lock on the table's rows. */
    void (*may_hold)(struct db_sql *sql, const struct db_table *table);

    /* Writes. */
    const char *begin;     /* NULL if the dialect only reads */
    const char *no_values; /* ends an INSERT that assigns nothing */
    const char *last_id;   /* selects the number that the last INSERT generated */
    /* An INSERT whose result is the primary key. */
    void (*insert_returning)(struct db_sql *sql, const struct db_insertion *insertion);

    bool (*read_catalog)(struct db_connection *connection, struct job *job, struct db_draft *draft,
                         struct error *err);
    /* Selects the schema, table, column and text of each comment; no column for a table's own. */
    const char *comments;

    /* Sessions. These follow the engine that answers, whichever dialect prints the statements. */
    bool (*set_up)(struct db_connection *connection, struct error *err);
    /* Takes the name of a time zone, or an offset such as +01:00. */
    bool (*set_zone)(struct db_connection *connection, const char *zone, struct error *err);
    bool binds_offsets; /* so a parameter is exact even in the hour that a named zone repeats */
    const struct db_fence *fence;
    /* Stops the running statement from another thread. NULL for SQLCancel(). */
    void (*interrupt)(struct db_connection *connection);
    const struct db_fault_rule *faults; /* ended by a zeroed rule */
    bool has_one_writer;                /* a transaction locks the whole database */
    bool needs_query_timeout;           /* set_up() has no way to bound statements */
};

extern const struct db_dialect db_sqlite, db_postgresql, db_mariadb, db_mysql, db_sqlserver,
    db_generic;

static inline bool db_is_mysql_family(const struct db_dialect *dialect)
{
    return dialect == &db_mariadb || dialect == &db_mysql;
}

/* Describes a column by the name that pg_type has for its type. */
void db_postgresql_describe(struct db_column *column, const char *type_name);

#endif
