/* The second pass: what may be wrong with a result that raised no error. It only ever warns.
 * Safe in any thread. It may run further queries, in the same scope. */
#ifndef DATA_REVIEW_H
#define DATA_REVIEW_H

#include "data/query.h"

struct query_warning {
    const char *code;    /* the public name, such as "fan-out" */
    const char *message; /* plain words, for the user and the model alike */
};

struct query_review {
    const struct query_warning *warnings;
    size_t warning_count;
    bool verified; /* its tree is that of a golden query */
};

/* `question` is what the user asked, or NULL. The arena owns the review. */
MUST_CHECK bool query_review(const struct query *query, const struct query_result *result,
                             const char *question, struct arena *arena,
                             struct query_review *review_out, struct error *err);

/* The same for the final statement of a stitched query, with those checks that need no schema. */
MUST_CHECK bool query_review_final(const struct sql_statement *statement,
                                   const struct sql_view *view, const struct query_result *result,
                                   const char *question, struct arena *arena,
                                   struct query_review *review_out, struct error *err);

#endif
