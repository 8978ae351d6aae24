/* The catalogs and the metadata, joined into one validated description.
 * The loading arena owns it. Nothing changes after loading, so any thread may read it. */
#ifndef SCHEMA_SCHEMA_H
#define SCHEMA_SCHEMA_H

#include "config/config.h"
#include "db/catalog.h"

/* With the longest tool prefix, "plan_insert_", this makes the 64 bytes that providers take. */
enum { TOOL_TABLE_NAME_MAX = 52, TOOL_COLUMN_NAME_MAX = 64 };

enum connector_kind { CONNECTOR_EXPLORE = 1 };

struct column {
    const struct db_column *db;
    const char *tool_name;   /* db->name where providers accept it; unique in its table */
    const char *description; /* or NULL */
    bool hidden;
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
    const char *tool_name;        /* unique among connector tables, even ignoring case */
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
};

/* Both tables have a single integer primary key that the engine numbers. */
struct chat_pair {
    const struct table *conversations, *messages;
    const struct column *conversation_id, *title; /* the title may be NULL */
    const struct column *message_id, *conversation_fk, *role, *content, *created_at;
};

struct schema {
    const struct table *const *tables; /* those that metadata names, in a stable order */
    size_t table_count;
    struct chat_pair chat;
};

/* Takes one catalog for each of the config's connections; a NULL one could not be read, which the
 * caller has reported. Borrows both for the life of the result. Adds every problem that it finds,
 * and returns NULL if it found an error or lacked a catalog. */
const struct schema *schema_build(struct arena *arena, const struct config *config,
                                  const struct db_catalog *const *catalogs,
                                  struct problems *problems);

#endif
