/* Holds a stitched query to the saved keys, and says where it joins its parts. doc/stitching.md
 * gives the rules. No I/O and no state. */
#ifndef SQL_LINKS_H
#define SQL_LINKS_H

#include "sql/key_trace.h"

struct sql_link_side {
    const char *title;
    const struct sql_source *source;
    /* Gives each row of this side: its key, and then whether it passes the conditions on it alone.
     * It shares its queries with the final statement. */
    const struct sql_statement *probe;
    bool drops;                   /* a row with no match is left out of the result */
    bool should_be_unique;        /* by the key's cardinality */
    const struct sql_expr *total; /* an aggregate that is wrong if these rows repeat, or NULL */
};

struct sql_link {
    struct sql_link_side sides[2];
    size_t key_width; /* a probe's later values are other equalities, which are counted too */
    bool multiplies;  /* false for IN and for a subquery's condition */
    bool picks_one;   /* a subquery gives each row of the first side one value of the second */
    bool picks_any;   /* and it does not say which, if there are several */
    bool is_filtered; /* a condition that is not counted may leave out some pairs of rows */
};

struct sql_links {
    const struct sql_link *items;
    size_t count;
    const struct key_match *matches;
    size_t match_count;
};

/* The arena owns the links. A refusal is as sql_gate()'s. */
MUST_CHECK bool sql_find_links(const struct sql_parts *parts, struct arena *arena,
                               struct sql_links *links_out, struct error *err);

#endif
