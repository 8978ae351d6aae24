/* Walks through all that a value is computed from, on into derived tables and CTEs. Those can be
 * read many times over, so a trace gives up after a fixed number of steps. One thread at a time. */
#ifndef SQL_TRACE_H
#define SQL_TRACE_H

#include "sql/tree.h"

/* Start with `visit` and `context`. The steps add up over every call. */
struct sql_trace {
    bool (*visit)(void *context, const struct sql_expr *expr); /* false skips what is inside */
    void *context;
    size_t steps, depth;
    bool gave_up;
};
void sql_trace_output(struct sql_trace *trace, const struct sql_query *query, size_t index);

#endif
