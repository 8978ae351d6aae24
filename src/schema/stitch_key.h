/* Between a join key by name, as it is typed or saved, and the columns that it means. For loading
 * and for the admin command: messages name what is hidden. The arena owns results. One thread. */
#ifndef SCHEMA_STITCH_KEY_H
#define SCHEMA_STITCH_KEY_H

#include "config/keys_file.h"
#include "schema/schema.h"

/* Of the schema, these read only the stitch's children and the semantics. */
struct stitch_context {
    struct arena *arena;
    const struct config *config;
    const struct schema *schema;
};

/* Takes two sides, each CONNECTION.TABLE.COLUMN[,COLUMN...]. Fails unless they are usable columns
 * of two children, with types that compare. Touches no database. */
MUST_CHECK bool stitch_key_parse(const struct stitch_context *context, const char *from,
                                 const char *to, enum cardinality cardinality,
                                 struct stitch_key *key_out, struct error *err);

/* The key's claim, with its databases, and no record of a check. */
MUST_CHECK bool stitch_key_to_claim(const struct stitch_context *context,
                                    const struct stitch_key *key, struct claim *claim_out,
                                    struct error *err);

/* Fails as stitch_key_parse() does, and unless the claim is as it was checked, against the
 * databases that its connections lead to now. */
MUST_CHECK bool stitch_key_from_claim(const struct stitch_context *context,
                                      const struct claim *claim, struct stitch_key *key_out,
                                      struct error *err);

/* The table whose tenant column scopes this one: itself, an ancestor, or NULL. */
const struct table *stitch_tenant_table(const struct table *table);

/* Whether the cardinality says that no value repeats on that side of the key. */
bool stitch_side_is_unique(const struct stitch_key *key, const struct stitch_side *side);

#endif
