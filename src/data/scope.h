/* Which rows of a table are one caller's. For this folder alone. */
#ifndef DATA_SCOPE_H
#define DATA_SCOPE_H

#include "data/data.h"
#include "db/statement.h"

/* A column that holds one of the caller's claims. */
struct scope_claim {
    const struct column *column;
    struct db_value value;
    bool binds; /* false for a role that is exempt: its inserts are stamped, its reads are free */
};

struct scope {
    const struct table *table;
    const char *alias; /* the table's name in printed SQL */
    struct scope_claim claims[2];
    size_t claim_count;
    const struct scope *parent; /* through table->tenant_via, or NULL */
};

/* The arena owns the scope. A claim that is missing, or wrong for its column, is ERROR_DENIED. */
MUST_CHECK bool scope_resolve(const struct caller *caller, const struct table *table,
                              struct arena *arena, const struct scope **scope_out,
                              struct error *err);

/* One claim as a value for `column`, under the same rule. */
MUST_CHECK bool scope_convert_claim(const struct caller *caller, const char *name,
                                    const struct db_column *column, struct arena *arena,
                                    struct db_value *value_out, struct error *err);

/* Prints " AND condition" for each of the scope's conditions. */
void scope_print_conditions(struct db_sql *sql, const struct scope *scope);

/* For dialects that cannot compare bytes: adds each text claim's column to the select list, so
 * that rows which only the collation let through are dropped as they are fetched. */
void scope_print_expectations(struct db_sql *sql, const struct scope *scope);

#endif
