/* Two to five connections that one question may span, and the checked keys that join them. Part of
 * the schema, and as constant. */
#ifndef SCHEMA_STITCH_H
#define SCHEMA_STITCH_H

#include "base/error.h"
#include "config/config.h"

enum { STITCH_MAX_KEY_COLUMNS = 8 }; /* on one side */

struct stitch_child {
    size_t connection;           /* an index into the config's connections */
    const char *name;            /* the connection's */
    const char *role, *use_when; /* NULL only in a skeleton */
};

/* Columns of a `query` table in a child. None is hidden or encrypted, but policy may deny one, or
 * the table, to the caller at hand. */
struct stitch_side {
    size_t connection;
    const struct table *table;
    const struct column *const *columns; /* column_count of them, paired by position */
};

/* The sides are in different children. Two values match when their `data` is the same bytes, so the
 * integer 7 matches the text "7" but not "007". The cardinality held within each tenant. */
struct stitch_key {
    struct stitch_side from, to;
    size_t column_count;
    enum cardinality cardinality; /* read from `from` to `to` */
};

struct stitch {
    const char *name, *description;      /* NULL only in a skeleton */
    const struct stitch_child *children; /* every connection with `query` tables is among them */
    size_t child_count;
    const struct stitch_key *keys;
    size_t key_count;
    struct strings missing; /* what a skeleton lacks, each in words for the admin */
    struct strings refused; /* likewise, why each saved key that is not among `keys` is not */
};

/* ERROR_STITCH_INCOMPLETE for a skeleton, which no model may be set to work on. Accepts NULL. */
MUST_CHECK bool stitch_check_complete(const struct stitch *stitch, struct error *err);

#endif
