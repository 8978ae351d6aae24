/* A write that a connector proposes. Making one writes nothing: the turn loop shows it to the user,
 * and applies it only once they approve. */
#ifndef CONNECTOR_PROPOSAL_H
#define CONNECTOR_PROPOSAL_H

#include "connector/connector.h"
#include "data/write.h"

/* The call's arena owns it all. The JSON names columns as the database does. */
struct proposal {
    enum write_op op;
    const struct table *table;
    struct write *writes; /* one for each row, previewed */
    size_t count;
    struct json_object *rows;   /* exactly what would be written, with each row's key */
    struct json_object *before; /* each row as it is; NULL for an insert */
    const char *summary;
};

/* What a row of a proposal does with a column. */
enum proposal_use { USE_NONE, USE_OPTIONAL_KEY, USE_KEY, USE_OPTIONAL_VALUE, USE_VALUE };
enum proposal_use proposal_use_of(const struct data_access *access, const struct table *table,
                                  enum write_op op, const struct column *column);

/* Whether the table's allow-list, its policy and the caller's columns leave room for `op`. */
bool proposal_is_possible(const struct data_access *access, const struct table *table,
                          enum write_op op);

/* Checks `rows`, a borrowed and untrusted JSON value that should be a list of objects keyed by
 * tool names, and sets call->proposal. Failures go to call->err, in words for the model. */
MUST_CHECK bool proposal_make(struct tablechat_call *call, const struct table *table,
                              enum write_op op, struct json_object *rows);

#endif
