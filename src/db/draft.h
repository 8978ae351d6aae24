/* A catalog as flat lists in any order, which is how engines report one. Private to db/.
 * Its arena owns it, and it borrows its texts. Like a buf, it remembers failure. One thread. */
#ifndef DB_DRAFT_H
#define DB_DRAFT_H

#include "db/connection.h"

struct db_table_name {
    const char *schema, *name;
};

struct db_draft_table {
    struct db_table_name name;
    bool is_view, can_roll_back, replaces_on_conflict;
};

struct db_draft_column {
    struct db_table_name table;
    int64_t position;
    struct db_column column;
};

enum db_key_kind { DB_KEY_PRIMARY = 'p', DB_KEY_UNIQUE = 'u', DB_KEY_FOREIGN = 'f' };

/* One column of one key. */
struct db_key_part {
    struct db_table_name table;
    enum db_key_kind kind;
    const char *id;   /* tells the table's keys of this kind apart */
    const char *name; /* or NULL */
    int64_t position;
    const char *column; /* NULL for an expression, which rules the whole key out */
    struct db_table_name parent;
    const char *parent_column; /* NULL for the parent's primary key */
    bool cascades;
};

struct db_draft {
    struct arena *arena;
    const struct db_dialect *dialect;
    const char *default_schema;
    struct db_draft_table *tables;
    struct db_draft_column *columns;
    struct db_key_part *parts;
    size_t table_count, column_count, part_count;
    bool failed;
};

void db_draft_add_table(struct db_draft *draft, struct db_draft_table table);
void db_draft_add_column(struct db_draft *draft, struct db_draft_column column);
void db_draft_add_key_part(struct db_draft *draft, struct db_key_part part);

/* Builds the catalog in `arena`, leaving out tables with no columns, such as broken views, and keys
 * that name anything absent. NULL without memory. */
const struct db_catalog *db_draft_finish(struct db_draft *draft, struct arena *arena);

#endif
