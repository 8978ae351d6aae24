/* What is stored where a query looked for a text and found none. Safe in any thread. */
#ifndef DATA_NEAREST_H
#define DATA_NEAREST_H

#include "base/buf.h"
#include "data/query.h"

/* Appends a sentence for each of the first few texts that match nothing in their column. Every
 * look-up passes the gate, with the query's own access. One that fails just ends the advice. */
void nearest_explain(const struct query *query, struct buf *message);

#endif
