/* Turns outside text into a tree in which every name is something that the caller may see.
 * No I/O and no state. */
#ifndef SQL_GATE_H
#define SQL_GATE_H

#include "base/error.h"
#include "sql/tree.h"

/* For an arena that serves one call of the gate. */
#define GATE_MEMORY_LIMIT (64 * MIB)

/* One database as one caller sees it. What is not here does not exist. */
struct sql_view {
    struct sql_language language;
    const char *default_schema;
    const struct table *const *tables;
    size_t table_count;
    bool (*shows)(const void *context, const struct column *column);
    const void *context;
};

struct sql_statement {
    enum sql_dialect dialect;
    const char *text; /* as it was written */
    const struct sql_query *query;
    size_t source_count; /* every source's id is below this */
    size_t query_count;  /* and every query's below this */
};

/* Parses and resolves. The arena owns the statement, which borrows `text` and the schema.
 * A refusal is ERROR_INVALID_REQUEST, with a message that the model can act on. */
MUST_CHECK bool sql_gate(const struct sql_view *view, const char *text, struct arena *arena,
                         const struct sql_statement **statement_out, struct error *err);

#endif
