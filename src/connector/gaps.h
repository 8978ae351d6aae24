/* What a plug-in's reads left out. The model and the user are told, whether or not the plug-in
 * passes it on. For this folder alone, and for one thread. */
#ifndef CONNECTOR_GAPS_H
#define CONNECTOR_GAPS_H

#include "connector/connector.h"

/* Starts zeroed. */
struct gaps {
    bool masked;
    struct unread *unread;
};

/* Notes a read of `table` that has succeeded. One that goes on where a capped one stopped closes
 * that gap. The arena owns what is noted. False without memory. */
MUST_CHECK bool gaps_note(struct gaps *gaps, const struct table *table,
                          const struct tablechat_call *read, struct arena *arena);

/* Adds to the call's result and summary. False without memory. */
MUST_CHECK bool gaps_report(const struct gaps *gaps, struct tablechat_call *call);

#endif
