/* Reads the input that lookup tools share: filters, sort, limit and offset. */
#ifndef CONNECTOR_LOOKUP_H
#define CONNECTOR_LOOKUP_H

#include "base/buf.h"
#include "connector/connector.h"
#include "data/read.h"

enum { LOOKUP_MAX_VALUES = 500 };

/* The call's arena owns it. */
struct lookup {
    struct read_intent intent; /* capped; the connector chooses the columns */
    size_t unreadable;
    bool has_fixed_columns; /* so the model cannot ask for fewer */
    struct buf doubts;      /* sentences for the result's note, each followed by a space */
};

/* Bad input is ERROR_INVALID_REQUEST. Other keys of the input are left to the connector. */
MUST_CHECK bool lookup_parse(struct tablechat_call *call, struct lookup *lookup_out);

/* Whether a lookup may filter by the column. Media content is never compared, by any tool. */
bool lookup_may_compare(const struct data_access *access, const struct table *table,
                        const struct column *column);

bool lookup_can_sort(const struct column *column);

#endif
