/* A stitch's keys-file: join keys as claims, by name, each with the record of its check.
 * The arena owns every result. Messages are for the admin, and name the file. One thread. */
#ifndef CONFIG_KEYS_FILE_H
#define CONFIG_KEYS_FILE_H

#include "base/error.h"
#include "config/config.h"

struct claim_side {
    const char *connection, *table;
    struct strings columns;
    const char *database; /* the digest of the connection's identity */
    bool per_tenant;      /* its values were counted within each tenant */
};

/* In a claim that was typed by hand, any text but the names may be NULL. */
struct claim {
    struct claim_side from, to;
    const char *cardinality;
    const char *checked_by, *checked_at;
    const char *digest;
};

struct claims {
    struct claim *items;
    size_t count;
};

/* A file that does not exist holds no claims. */
MUST_CHECK bool keys_file_read(struct arena *arena, const char *path, struct claims *claims_out,
                               struct error *err);

/* Each rewrites the file atomically, under a lock that others wait for. Putting a claim replaces
 * any over the same columns. Removing takes the sides as claim_spell_side() gives them, and fails
 * if there is no such claim. */
MUST_CHECK bool keys_file_put(struct arena *arena, const char *path, const struct claim *claim,
                              struct error *err);
MUST_CHECK bool keys_file_remove(struct arena *arena, const char *path, const char *from,
                                 const char *to, struct error *err);

/* The digest of all else in the claim. NULL without memory. */
const char *claim_digest(struct arena *arena, const struct claim *claim);

/* As the admin types it, CONNECTION.TABLE.COLUMN[,COLUMN...]. NULL without memory. */
const char *claim_spell_side(struct arena *arena, const struct claim_side *side);

#endif
