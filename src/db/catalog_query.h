/* Reads a catalog with a few of an engine's own queries, however many tables it has.
 * Private to db/. No state. */
#ifndef DB_CATALOG_QUERY_H
#define DB_CATALOG_QUERY_H

#include "db/draft.h"

/* What an engine says of a column's type. A number that it does not give is 0. */
struct db_type_facts {
    const char *base; /* its name, without sizes or domains */
    int64_t size;     /* characters, bytes or digits */
    int64_t scale;
    const char *more; /* whatever else the dialect's `describe` needs */
};

/* Each query gives the columns listed. A flag is 1 when it is set. */
struct db_catalog_queries {
    const char *default_schema;
    /* schema, table, is a view, can roll back, replaces on conflict */
    const char *tables;
    /* schema, table, position, name, type name, nullable, has a default, identity, generated, and
     * the four db_type_facts */
    const char *columns;
    /* schema, table, db_key_kind, id, position, column; and for foreign keys also the key's name,
     * the parent's schema, table and column, and whether it cascades */
    const char *keys, *foreign_keys;
    /* Sets the type of a column, and what goes with it. */
    void (*describe)(struct db_column *column, const struct db_type_facts *facts);
};

MUST_CHECK bool db_catalog_query(struct db_connection *connection, struct job *job,
                                 const struct db_catalog_queries *queries, struct db_draft *draft,
                                 struct error *err);

/* A list of these ends with a NULL name, whose row serves for every other type. */
struct db_type_rule {
    const char *name;
    enum db_type type;
    unsigned bits, traits;
};

/* Describes a column by the rule for the facts' base type, and gives it their sizes. */
void db_describe(struct db_column *column, const struct db_type_rule *rules,
                 const struct db_type_facts *facts);

/* Reads a type as it was declared, such as "DECIMAL(10, 2)", into facts that borrow `base`: the
 * words before any bracket, in lower case. */
struct db_type_facts db_declared_type(const char *declared, char *base, size_t base_size);

/* A value from a catalog query as text or as a number, with "" and 0 for NULL. */
const char *db_text_of(const struct db_value *value);
int64_t db_number_of(const struct db_value *value);

#endif
