/* The tool run_stitched_sql. No state. */
#ifndef CONNECTOR_STITCHED_H
#define CONNECTOR_STITCHED_H

#include "connector/query.h"
#include "data/query.h"

extern const struct query_tool stitched_tool;

/* As stitched_check(), for the `parts` and `sql` of the tool's input or of a stored `sql` event,
 * which the query borrows. */
MUST_CHECK bool stitched_check_json(const struct data_access *access, struct json_object *object,
                                    struct arena *arena, struct query *query_out,
                                    struct error *err);

#endif
