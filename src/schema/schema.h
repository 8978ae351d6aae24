/* The catalogs and the metadata, joined into one validated description.
 * The loading arena owns it. Nothing changes after loading, so any thread may read it. */
#ifndef SCHEMA_SCHEMA_H
#define SCHEMA_SCHEMA_H

#include "config/config.h"
#include "db/catalog.h"
#include "schema/semantics.h"

/* With the longest tool prefix, "plan_insert_", this makes the 64 bytes that providers take. */
enum { TOOL_TABLE_NAME_MAX = 52, TOOL_COLUMN_NAME_MAX = 64 };

enum connector_kind {
    CONNECTOR_EXPLORE = 1,
    CONNECTOR_MEDIA = 2,
    CONNECTOR_PLAN = 4,
    CONNECTOR_QUERY = 8,
};

/* The last three are also the operations of plan, history and emit-events. */
enum action { ACTION_READ = 1, ACTION_INSERT = 2, ACTION_UPDATE = 4, ACTION_DELETE = 8 };
#define ACTION_WRITES ((unsigned)(ACTION_INSERT | ACTION_UPDATE | ACTION_DELETE))

enum mask { MASK_REDACT, MASK_LAST4, MASK_EMAIL };

/* Only a text column that is in no key, link or scope, and is not populated. */
struct encryption {
    const struct config_key *key; /* for writing; reading uses the key that a value names */
    enum mask mask;
    const char *unmask_role; /* or NULL */
};

/* The "on" columns are dates or timestamps, and the "by" ones text, integer or UUID. */
enum populate {
    POPULATE_NOTHING,
    POPULATE_CREATED_ON,
    POPULATE_CREATED_BY,
    POPULATE_UPDATED_ON,
    POPULATE_UPDATED_BY,
};

struct column {
    const struct db_column *db;
    const char *tool_name;   /* db->name where providers accept it; unique in its table */
    const char *description; /* or NULL */
    bool hidden;
    bool read_denied, write_denied;
    struct strings read_exempt_roles;
    const struct encryption *encryption; /* or NULL */
    const struct validation *validation; /* or NULL; see validation.h */
    enum populate populate;
};

/* A foreign key, or a join to one row, whose parent metadata names. */
struct reference {
    struct db_key key;
    const struct table *parent;
    struct db_key parent_key;
};

enum history_column {
    HISTORY_ENTITY,
    HISTORY_ENTITY_ID,
    HISTORY_OP,
    HISTORY_ACTOR,
    HISTORY_CHANGED_AT,
    HISTORY_BEFORE,
    HISTORY_AFTER,
    HISTORY_CHANGED_COLUMNS,
    HISTORY_COLUMN_COUNT
};

enum outbox_column {
    OUTBOX_AGGREGATE,
    OUTBOX_OP,
    OUTBOX_PAYLOAD,
    OUTBOX_TENANT,
    OUTBOX_CREATED_AT,
    OUTBOX_COLUMN_COUNT
};

/* Where a table's changes are recorded: a table of the same connection, which can roll back and
 * whose `id` the engine fills. */
struct trail {
    unsigned actions; /* 0 if none are recorded */
    const struct db_table *target;
    const struct db_column *const *columns; /* by enum history_column or enum outbox_column */
};

/* The table has a primary key of one column, which is not binary. */
struct media {
    const struct column *column;  /* binary, or text for URLs; never encrypted */
    const struct column *caption; /* text, or NULL */
    bool vision;
};

/* Rows of one table that each point at no more than one row of another. */
struct link {
    const struct column *column;
    const struct table *parent;
    const struct column *parent_column;
};

struct row_scope {
    const struct column *column; /* NULL for no row scope; else text, integer or UUID */
    const char *claim;
    struct strings exempt_roles;
};

struct table {
    const struct db_table *db;
    size_t connection;            /* an index into the config's connections */
    const char *tool_name;        /* unique among tables with tools, even ignoring case */
    const char *description;      /* or NULL */
    const char *tool_description; /* or NULL */
    const struct column *columns; /* one for each of db->columns, in the same order */
    size_t column_count;
    bool hidden;
    unsigned connectors; /* of enum connector_kind */

    /* At most one of these three is set. A chain of tenant_via has no loop, and ends in a table
     * with a tenant column or a row scope. */
    const struct column *tenant_column; /* text, integer or UUID */
    const struct link *tenant_via;
    bool tenant_shared;
    struct row_scope row_scope;

    const char *title;                /* its name, with its schema unless that is the default */
    unsigned actions;                 /* what policy allows anyone */
    const struct column *soft_delete; /* a nullable date or timestamp, or NULL */
    struct media media;               /* with CONNECTOR_MEDIA */

    /* These are filled only for tables that can be written: the chat pair, and those with plan. */
    unsigned plan_actions;              /* those listed that policy allows */
    const struct reference *references; /* tenant_via among them */
    size_t reference_count;
    struct strings cascades; /* titles of the tables that a delete can reach, however indirectly */
    struct trail history, outbox;
    struct db_key history_columns; /* those that history records; all, unless metadata lists some */
};

/* Both tables have a single integer primary key that the engine numbers. */
struct chat_pair {
    const struct table *conversations, *messages;
    const struct column *conversation_id, *title; /* the title may be NULL */
    const struct column *message_id, *conversation_fk, *role, *content, *created_at;
    const struct column *artifacts; /* text, or NULL */
};

struct schema {
    const struct table *const *tables; /* those that metadata names, in a stable order */
    size_t table_count;
    struct chat_pair chat;
    const struct semantics *semantics; /* one for each of the config's connections */
};

/* Takes one catalog for each of the config's connections; a NULL one could not be read, which the
 * caller has reported. Borrows both for the life of the result. Adds every problem that it finds,
 * and returns NULL if it found an error or lacked a catalog. */
const struct schema *schema_build(struct arena *arena, const struct config *config,
                                  const struct db_catalog *const *catalogs,
                                  struct problems *problems);

#endif
