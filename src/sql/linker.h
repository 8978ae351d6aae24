/* The state of sql_find_links(), and the steps that its files share. Private to sql/. */
#ifndef SQL_LINKER_H
#define SQL_LINKER_H

#include "sql/lineage.h"
#include "sql/links.h"

/* Each is counted on the actual rows. */
enum { MOST_LINKS = 32 };

/* One of the conditions that AND joins in a select's ON clauses and its WHERE. */
struct condition {
    const struct sql_expr *expr;
    const struct sql_source *outer_join; /* whose ON it stands in, or NULL */
};

struct select_facts {
    const struct sql_query *select;
    struct condition *conditions; /* inner joins first, and WHERE last */
    size_t condition_count;
    bool is_required; /* it is an EXISTS that is itself a condition */
    bool is_list;     /* it stands after IN */
    bool is_value;    /* it is a subquery that stands for one value */
};

/* Where a select joins two sources on a key. */
struct joint {
    const struct sql_query *select;
    struct key_pairs pairs; /* of expressions: the key's, and then other equalities beside it */
    size_t key_width;
    const struct sql_source *sources[2];
    bool drops[2], unique[2];
    bool multiplies, picks_one;
};

struct linker {
    const struct sql_parts *parts;
    struct arena *arena;
    struct error *err;
    bool failed; /* and `err` says why */
    struct lineages lineages;
    struct key_tracer tracer;

    struct select_facts *selects;    /* by the query's id */
    const struct sql_query **owners; /* by the source's id: the select that reads it */
    size_t *groups;                  /* by the source's id: another that it is joined to */
    size_t *partners;                /* the same, by saved keys alone, and across selects */
    bool has_loose_join;             /* a select of several parts also joins one to itself */
    struct sql_list accepted;        /* the equalities that are on keys, or beside them */
    struct joint joints[MOST_LINKS];
    size_t joint_count;
    const struct sql_source *unjoined; /* the first source that no key ties to its neighbours */
};

/* Each fails the linker, unless it has failed already. */
void linker_refuse(struct linker *linker, size_t at, const char *reason);
void linker_refuse_comparison(struct linker *linker, size_t at, unsigned parts);
void linker_out_of_memory(struct linker *linker);

/* Adds the pairs of two values, rows or subqueries that set one part against another, and returns
 * their parts. */
unsigned linker_pair_up(struct linker *linker, const struct sql_expr *left,
                        const struct sql_expr *right, struct key_pairs *pairs);

/* Finds a select's joints, accepts their equalities, and notes a source that is left unjoined. */
void linker_join_select(struct linker *linker, const struct sql_query *select);

/* Notes that a saved key pairs the rows of two sources, and tells whether any chain of keys does.
 */
void linker_pair_sources(struct linker *linker, const struct sql_source *a,
                         const struct sql_source *b);
bool linker_are_partners(const struct linker *linker, const struct sql_source *a,
                         const struct sql_source *b);

/* Whether saved keys have paired all the rows that `expr` reads, so that it can only filter them.
 * Every select must have been joined first. */
bool linker_is_paired(struct linker *linker, const struct sql_expr *expr);

/* The one source whose columns `expr` reads, or NULL. */
const struct sql_source *linker_sole_source(const struct sql_expr *expr);

/* Whether `source` is, or is joined within, `from`. */
bool linker_holds(const struct sql_source *from, const struct sql_source *source);

/* Turns the joints into links. */
MUST_CHECK bool linker_describe(struct linker *linker, struct sql_links *links_out);

#endif
