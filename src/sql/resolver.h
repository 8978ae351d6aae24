/* The resolver's state, and the steps that its files share. Private to sql/.
 * Each step that returns false has filled the error. */
#ifndef SQL_RESOLVER_H
#define SQL_RESOLVER_H

#include "sql/gate.h"
#include "sql/refusal.h"

struct resolver {
    const struct sql_view *view;
    enum sql_dialect dialect;
    const char *text;
    struct arena *arena;
    struct error *err;
    size_t queries, sources, ctes, windows; /* the ids given so far */
    size_t columns;                         /* brought into reach so far */
};

#define refuse(resolver, at, ...) sql_refuse((resolver)->err, (resolver)->text, at, __VA_ARGS__)

/* A column that can be named without its table. */
struct field {
    const char *name;
    struct sql_source *source;
    size_t index;
    const struct field *fallback; /* after FULL JOIN ... USING: its value where this is NULL */
};

/* The WITH clauses in force, innermost first. */
struct with {
    const struct with *outer;
    struct sql_query *query;
    size_t defined; /* how many of its CTEs are complete */
};

/* How a clause treats the aliases of its own select list. */
enum aliases { ALIASES_NEVER, ALIASES_AFTER_COLUMNS, ALIASES_AFTER_GROUPS };

/* Keys of windows that may name an item of a select list that is still being resolved. */
struct waiting_keys {
    struct window_key {
        struct sql_expr *expr;
        bool sorts;
    } * items;
    size_t count;
};

/* What names mean at one place in one query. Sources and fields before `first_` are out of reach.
 */
struct level {
    const struct level *outer;
    const struct with *with;
    struct sql_query *query;
    struct sql_source **sources;
    size_t first_source, source_count;
    struct field *fields;
    size_t first_field, field_count;
    enum aliases aliases;
    struct waiting_keys *waiting; /* NULL once the select list is complete */
};

/* PostgreSQL and MySQL mind case in places. A name is sought their way first, and then loosely. */
enum match { MATCH_COLUMN, MATCH_TABLE, MATCH_LOOSELY };

/* resolve_name.c */
bool name_is(const struct resolver *resolver, struct sql_name typed, const char *actual,
             enum match match);
MUST_CHECK bool name_define(struct resolver *resolver, struct sql_name *name);
MUST_CHECK bool name_find_table(struct resolver *resolver, const struct with *with,
                                struct sql_source *source);
MUST_CHECK bool name_find_source(struct resolver *resolver, const struct level *level,
                                 const struct sql_reference *reference,
                                 struct sql_source **source_out, bool *correlated_out);

/* resolve_column.c */
size_t source_width(const struct sql_source *source);
/* The name is NULL if the caller cannot see the column. */
struct field source_field(const struct resolver *resolver, struct sql_source *source, size_t index);
/* Counts the fields of this level alone that have the name, and gives one of them. */
size_t field_find(const struct resolver *resolver, const struct level *level, struct sql_name name,
                  enum match match, const struct field **field_out);
/* Makes `expr` read the field, keeping its place in the text and its lead. */
MUST_CHECK bool field_read(struct resolver *resolver, const struct field *field, bool correlated,
                           struct sql_expr *expr);
MUST_CHECK bool resolve_column(struct resolver *resolver, const struct level *level,
                               struct sql_expr *expr);
/* Succeeds without changing `expr` if no output of the query has its name. */
MUST_CHECK bool resolve_alias(struct resolver *resolver, const struct sql_query *query,
                              struct sql_expr *expr);
MUST_CHECK bool resolve_output(struct resolver *resolver, const struct sql_query *query,
                               size_t index, struct sql_expr *expr);

/* resolve_expr.c */
/* A new node, or NULL, with room for `arg_count` empty arguments. */
struct sql_expr *expr_new(struct resolver *resolver, enum sql_expr_kind kind, size_t at,
                          size_t arg_count);
MUST_CHECK bool forbid_encrypted(struct resolver *resolver, struct sql_origin origin, size_t at);
MUST_CHECK bool forbid_encrypted_outputs(struct resolver *resolver, const struct sql_query *query);
MUST_CHECK bool resolve_expr(struct resolver *resolver, const struct level *level,
                             struct sql_expr *expr);
MUST_CHECK bool resolve_window_key(struct resolver *resolver, const struct level *level,
                                   struct window_key key);
MUST_CHECK bool resolve_window(struct resolver *resolver, const struct level *level,
                               struct sql_window *window);

/* resolve_source.c: brings the source into the level's reach. */
MUST_CHECK bool resolve_source(struct resolver *resolver, struct level *level,
                               struct sql_source *source);
MUST_CHECK bool count_columns(struct resolver *resolver, size_t count, size_t at);

/* resolve_outputs.c */
MUST_CHECK bool resolve_select_list(struct resolver *resolver, const struct level *level);
MUST_CHECK bool resolve_set_outputs(struct resolver *resolver, struct sql_query *query);

/* resolve_grouping.c */
bool is_grouped_by(const struct sql_query *query, struct sql_source *source, size_t index);
MUST_CHECK bool group_by_dependents(struct resolver *resolver, struct sql_query *query);

/* resolve_query.c */
MUST_CHECK bool resolve_query(struct resolver *resolver, const struct level *outer,
                              const struct with *with, struct sql_query *query);

#endif
