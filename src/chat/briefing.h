/* The part of the system prompt about writing SQL: advice for the dialect, then the caller's tables
 * and what they mean, or an index of them if that would be too long. No state. */
#ifndef CHAT_BRIEFING_H
#define CHAT_BRIEFING_H

#include "base/buf.h"
#include "data/data.h"

/* Adds nothing for a caller who can query no table. A lack of memory may show only in `out`.
 * `crowded_out` says that it is only an index, for want of context-tokens. */
MUST_CHECK bool briefing_add(const struct config *config, const struct data_access *access,
                             struct buf *out, bool *crowded_out, struct error *err);

/* Only the dialect of each database, with its advice, to follow a sentence. */
MUST_CHECK bool briefing_add_dialects(const struct config *config, const struct data_access *access,
                                      struct buf *out, struct error *err);

#endif
