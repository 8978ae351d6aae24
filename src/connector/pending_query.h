/* SQL that has passed the gate, and has not run. The turn loop shows it, holds it for approval
 * where that is required, and then runs it. No state. */
#ifndef CONNECTOR_PENDING_QUERY_H
#define CONNECTOR_PENDING_QUERY_H

#include "connector/connector.h"
#include "data/query.h"

/* The call's arena owns it. */
struct pending_query {
    struct query query;
    const char *connection, *sql;
    struct json_object *parts; /* of a stitched query, whose `connection` is the stitch; or NULL */
};

/* Takes the data of an event, and returns it with what shows the query. */
struct json_object *pending_query_show(const struct pending_query *query, struct json_object *data);

/* Finishes a call that has one. The user gets the whole report as a `result` event. The model gets
 * as much as explore-payload-char-cap and its context allow, with a note of what is left out. */
MUST_CHECK bool pending_query_run(struct tablechat_call *call, const char *result_id);

#endif
