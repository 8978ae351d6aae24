/* The schema while it is being built: every table with its merged settings, and the way to report
 * on them. Private to this folder. The loading arena owns everything; one thread. */
#ifndef SCHEMA_DRAFT_H
#define SCHEMA_DRAFT_H

#include "schema/schema.h"

struct setting {
    struct setting *next;
    enum metadata_key key;
    struct strings values;
    const struct rule *rule; /* the last one to set the key */
};

/* What the rules say of one table or one column. */
struct settings {
    struct setting *first;
};

struct draft;

struct draft_column {
    struct draft *draft;
    size_t index;
};

/* A declared join, by which each row of a table has at most one parent if the metadata is right. */
struct draft_join {
    struct draft_join *next;
    struct db_key key, parent_key;
    struct draft *parent;
    bool is_return; /* the way back along a one-to-one join */
};

/* A foreign key, as its parent sees it. */
struct dependent {
    struct dependent *next;
    struct draft *draft;
    const struct db_foreign_key *key;
};

enum trail_kind { TRAIL_HISTORY, TRAIL_OUTBOX, TRAIL_KIND_COUNT };

/* One for each table of a catalog, whether or not metadata names it. */
struct draft {
    struct table table;
    struct source *source;
    struct column *columns;           /* table.columns, writable; NULL until metadata names it */
    struct settings *column_settings; /* likewise, one for each column */
    struct settings settings;
    const struct rule *section; /* the first section that named it, or NULL */
    struct draft_join *joins;
    bool *joined; /* for each column, whether any declared join has it; NULL if none does */
    struct dependent *dependents;
    const struct draft *cascade_start; /* the last table whose delete was followed to here */
    struct draft *cascade_next;        /* and the table that was reached after this one */
    struct draft *tenant_parent;       /* the far end of table.tenant_via */
    const struct draft *reached_from;  /* the first table whose chain of parents came this way */
    const struct column *parentless_column; /* tenant-via names it, but it leads nowhere */
    const char *reserved_by; /* "history-table" or "outbox-table" if one names it, or NULL */
    const struct db_column *const *trail_columns[TRAIL_KIND_COUNT]; /* once judged as a target */
    bool has_unknown_column; /* a key names a column that is not there */

    /* Keys that a faulty rule was probably meant to set here. That fault has been reported, so
     * nothing that follows from the lack of these keys is. */
    bool lost[KEY_COUNT];
};

/* The tables of one database schema, by name without regard to case. */
struct table_group {
    const char *schema;
    struct draft **drafts;
    size_t count;
};

/* One connection. With no catalog it has no drafts. */
struct source {
    struct build *build;
    const struct config_connection *connection;
    const struct db_catalog *catalog;
    struct draft *drafts; /* in the catalog's order */
    size_t draft_count;
    struct table_group *groups;
    size_t group_count;
    struct join *declared_joins; /* between any tables, in the order of the file */
    size_t declared_join_count;
};

struct build {
    struct arena *arena;
    const struct config *config;
    struct problems *problems;
    struct source *sources; /* one for each connection */
    struct draft **named;   /* the tables that metadata names, in every connection */
    size_t named_count;
    struct draft *conversations, *messages; /* each NULL unless there is exactly one */
    struct chat_pair chat;
    struct semantics *semantics; /* one for each connection */
    struct stitch *stitch;       /* or NULL */
    bool lost[KEY_COUNT];        /* as in a draft, but wherever they were meant to go */
    bool out_of_memory;
};

/* These remember a failure in build->out_of_memory. The text is then empty, never NULL. */
void *build_array(struct build *build, size_t count, size_t size);
const char *build_text(struct build *build, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL if the key is not set. The value is the first, for a key that takes a list. */
const struct setting *settings_find(const struct settings *settings, enum metadata_key key);
const char *settings_value(const struct settings *settings, enum metadata_key key);

const char *draft_value(const struct draft *draft, enum metadata_key key);
struct strings draft_values(const struct draft *draft, enum metadata_key key);
bool draft_has(const struct draft *draft, enum metadata_key key);

/* The key is set, or would be but for a fault that has been reported. */
bool draft_may_have(const struct draft *draft, enum metadata_key key);

const struct settings *draft_column_settings(const struct draft *draft,
                                             const struct column *column);

/* Whether it is a chat table or has plan. */
bool draft_is_written(const struct draft *draft);

/* False if a reported fault leaves open which columns tablechat would fill. */
bool draft_knows_its_fillers(const struct draft *draft);

/* The draft of another table in the same catalog. */
struct draft *draft_of(const struct source *source, const struct db_table *table);

/* The table as an admin would title it; the second form adds its connection if there are several.
 */
const char *draft_title(const struct draft *draft);
const char *draft_place(const struct draft *draft);

/* Each adds an error, under a heading that says where to look. */
void report_at(const struct source *source, const char *origin, const char *format, ...)
    PRINTF_LIKE(3, 4);
void report_table(const struct draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
void report_key(const struct draft *draft, enum metadata_key key, const char *format, ...)
    PRINTF_LIKE(3, 4);
void report_column(const struct draft *draft, const struct column *column, enum metadata_key key,
                   const char *format, ...) PRINTF_LIKE(4, 5);

/* The same for a warning. */
void warn_key(const struct draft *draft, enum metadata_key key, const char *format, ...)
    PRINTF_LIKE(3, 4);
void warn_column(const struct draft *draft, const struct column *column, enum metadata_key key,
                 const char *format, ...) PRINTF_LIKE(4, 5);

#define CANNOT_ROLL_BACK                                                                           \
    "the table cannot roll back a failed write; move it to a storage engine with transactions, "   \
    "such as InnoDB"

#endif
