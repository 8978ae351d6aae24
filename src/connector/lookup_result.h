/* Fits the rows of a lookup into a tool result, and says what was left out. */
#ifndef CONNECTOR_LOOKUP_RESULT_H
#define CONNECTOR_LOOKUP_RESULT_H

#include "connector/lookup.h"

/* Borrows `rows`, a JSON array, and drops items from its end until {rows, note} fits the payload
 * cap. `more` says that the read itself left rows out. Sets the call's result, summary and rows. */
MUST_CHECK bool lookup_set_result(struct tablechat_call *call, const struct lookup *lookup,
                                  struct json_object *rows, bool more);

#endif
