/* A query's result, for the two who read it. No state. */
#ifndef CONNECTOR_QUERY_RESULT_H
#define CONNECTOR_QUERY_RESULT_H

#include "connector/connector.h"
#include "data/report.h"

/* Finishes a call. The user gets the whole report as a `result` event. The model gets as much as
 * explore-payload-char-cap and its context allow, with a note of what is left out. */
MUST_CHECK bool query_result_set(struct tablechat_call *call, const struct report *report,
                                 const char *result_id);

#endif
