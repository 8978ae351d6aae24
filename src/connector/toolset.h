/* The tools of one caller. Threads may share a toolset that none of them changes. */
#ifndef CONNECTOR_TOOLSET_H
#define CONNECTOR_TOOLSET_H

#include "connector/connectors.h"

struct toolset {
    struct tool *tools; /* in a stable order */
    size_t count;
};

/* Asks every connector for its tools. The arena owns them. */
MUST_CHECK bool toolset_build(const struct connectors *connectors, const struct config *config,
                              const struct data_access *access, struct arena *arena,
                              struct toolset *toolset_out, struct error *err);

/* Takes out the explore tool of each table that run_sql reads too. Gives the bytes that it saves.
 */
size_t toolset_prefer_sql(struct toolset *toolset);

/* ERROR_DENIED if the caller lacks a claim that a table behind the tools needs. */
MUST_CHECK bool toolset_check_claims(const struct toolset *toolset,
                                     const struct data_access *access, struct arena *arena,
                                     struct error *err);

/* An unknown name is ERROR_INVALID_REQUEST, with the nearest known one. */
MUST_CHECK bool toolset_find(const struct toolset *toolset, const char *name,
                             const struct tool **tool_out, struct error *err);

/* Runs call->tool. */
MUST_CHECK bool tool_run(struct tablechat_call *call);

/* About how many bytes the tool adds to every request. */
size_t tool_size(const struct tool *tool);

#endif
