/* The parts of the query connector. Its tools exist for a caller who has a table to query. */
#ifndef CONNECTOR_QUERY_H
#define CONNECTOR_QUERY_H

#include "connector/connector.h"

/* run_sql, in query.c; make_chart, in chart.c; ask_user, in ask_user.c; describe_schema, in
 * describe.c. */
struct query_tool {
    const char *name;
    const char *description;
    struct json_object *(*new_schema)(struct strings connections);
    bool (*run)(struct tablechat_call *call);
};

extern const struct query_tool chart_tool, ask_user_tool, describe_tool;

#endif
