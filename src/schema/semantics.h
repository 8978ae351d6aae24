/* What a connection's tables mean to the people who ask about them. Part of the schema, and as
 * constant. SQL is kept as it was written: whoever uses it gates it for the caller at hand, and
 * leaves it out if that fails, so that nobody learns of what is hidden from them. */
#ifndef SCHEMA_SEMANTICS_H
#define SCHEMA_SEMANTICS_H

#include "config/config.h"
#include "db/catalog.h"

/* A declared join or a foreign key between two `query` tables. */
struct join {
    const struct table *from, *to;
    struct db_key from_key, to_key; /* of the same length */
    enum cardinality cardinality;
};

/* The line break ends a comment in the expression. */
#define METRIC_BEFORE "SELECT "
#define METRIC_AFTER "\nFROM "

struct metric {
    const char *name;
    const char *description; /* or NULL */
    const struct table *table;
    const char *expression;
    const char *query; /* METRIC_BEFORE, the expression, METRIC_AFTER and the table */
};

/* A metric, a table, or a column with its table. */
struct meaning {
    const char *name; /* as the model and the user should read it */
    const struct metric *metric;
    const struct table *table;
    const struct column *column;
};

struct synonym {
    const char *term;
    const struct meaning *meanings; /* more than one makes it ambiguous */
    size_t meaning_count;
};

struct golden {
    const char *question;
    const char *sql;
};

struct semantics {
    const struct table *const *tables; /* those with `query` that are not hidden */
    size_t table_count;
    const struct join *joins;
    size_t join_count;
    const struct metric *metrics;
    size_t metric_count;
    const struct synonym *synonyms;
    size_t synonym_count;
    const struct golden *goldens;
    size_t golden_count;
};

#endif
