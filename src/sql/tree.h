/* One SELECT as a tree. The parser builds it, the resolver fills the fields marked "resolved", and
 * from then on it is only read. One arena owns all of it.
 *
 * Every `words` and `lead` is text of our own, from the parser's tables and digits, and is printed
 * as it is. No name and no string of the model's ever goes there. Keywords are in upper case.
 * Every `at` is a byte offset into the text that was parsed. */
#ifndef SQL_TREE_H
#define SQL_TREE_H

#include "schema/schema.h"
#include "sql/function.h"

/* Depth counts every nested expression, source and query, so a chain of `a + b + ...` is deep. */
enum { GATE_MAX_BYTES = 32768, GATE_MAX_DEPTH = 150 };

struct sql_name {
    const char *text; /* without quotes, in the case that it was typed in; NULL if absent */
    bool quoted;
    size_t at;
};

struct sql_names {
    struct sql_name *items;
    size_t count;
};

struct sql_list {
    struct sql_expr **items;
    size_t count;
};

struct sql_sort {
    struct sql_expr *expr;
    bool descending;
    const char *words; /* "NULLS FIRST", "NULLS LAST" or NULL */
};

struct sql_order {
    struct sql_sort *items;
    size_t count;
};

struct sql_bound {
    struct sql_expr *offset; /* or NULL */
    const char *words;       /* "PRECEDING" after an offset, or the whole bound: "CURRENT ROW" */
};

struct sql_window {
    struct sql_name name; /* in a WINDOW clause */
    struct sql_name base; /* OVER w, and OVER (w ...) */
    struct sql_list partition;
    struct sql_order order;
    const char *frame_words;     /* "ROWS", "RANGE", "GROUPS", or NULL for no frame */
    struct sql_bound start, end; /* end.words is NULL without BETWEEN */
    const char *exclusion_words; /* "EXCLUDE TIES" and its kin, or NULL */

    const struct sql_window *base_window; /* resolved */
    size_t id;                            /* resolved, in a WINDOW clause */
};

struct sql_call {
    const struct sql_function *function;
    bool distinct;
    struct sql_order order;     /* inside the parentheses */
    struct sql_expr *separator; /* GROUP_CONCAT's: a string, or NULL */
    struct sql_order within_group;
    struct sql_expr *filter; /* or NULL */
    const char *nulls_words; /* "IGNORE NULLS", "RESPECT NULLS" or NULL */
    struct sql_window *over; /* or NULL */
};

/* The stored column that a value is a plain copy of. All is NULL for a computed value. */
struct sql_origin {
    const struct sql_source *source; /* a SOURCE_TABLE, perhaps of an inner query or a CTE */
    const struct column *column;
};

struct sql_reference {
    struct sql_name schema, table, column; /* a star has no column */

    /* Resolved */
    struct sql_source *source; /* never a join */
    size_t index;              /* into its table's columns, or else into its `columns` */
    bool correlated;           /* the source belongs to an enclosing query */
    bool from_any_row;         /* of its group, which is not grouped by it but agrees on it */
    struct sql_origin origin;
};

/* With how each is printed, where `a`, `b` and `c` are its `args`. An argument's `lead` takes the
 * place of the comma or operator before it. Parentheses that only group leave no node. */
enum sql_expr_kind {
    EXPR_NULL,
    EXPR_BOOLEAN,   /* words: TRUE or FALSE */
    EXPR_NUMBER,    /* words: decimal, perhaps with a point, an exponent, or a minus sign */
    EXPR_STRING,    /* string: its value, valid UTF-8 with no NUL */
    EXPR_BYTES,     /* words: an even number of hexadecimal digits */
    EXPR_WORDS,     /* words: CURRENT_DATE, a unit such as YEAR, a type such as DECIMAL(12,2) */
    EXPR_TYPED,     /* words a: DATE '2024-03-01' */
    EXPR_INTERVAL,  /* INTERVAL a words, where words is a unit or NULL */
    EXPR_COLUMN,    /* reference */
    EXPR_STAR,      /* reference: a whole select item, which the resolver expands; or COUNT(*) */
    EXPR_PREFIX,    /* (words a): NOT, -, +, ~ */
    EXPR_POSTFIX,   /* (a words): IS NULL, IS NOT TRUE, COLLATE NOCASE */
    EXPR_INFIX,     /* (a words b c): see below */
    EXPR_ROW,       /* (a, b, ...): a row, an IN list, or a grouping set, which may be empty */
    EXPR_CASE,      /* CASE a b ... END, with the leads WHEN, THEN and ELSE */
    EXPR_CALL,      /* name(a, b, ...) and the rest of `call`: see below */
    EXPR_SUBQUERY,  /* words (query): words is EXISTS, ANY, ALL, ARRAY or NULL */
    EXPR_ARRAY,     /* ARRAY[a, b, ...] */
    EXPR_SUBSCRIPT, /* (a)[b], or (a)[b:c] */
    EXPR_OUTPUT,    /* made by the resolver from an alias or an ordinal: output */
};

/* An infix operator has one spelling: = <> < <= > >= AND OR IN, NOT IN, LIKE, NOT LIKE, BETWEEN,
 * IS DISTINCT FROM, AT TIME ZONE, and so on. AND and OR hold their whole chain. The others have two
 * arguments, or a third with the lead AND (for BETWEEN) or ESCAPE. IN takes an EXPR_ROW, even of
 * one value, or an EXPR_SUBQUERY.
 *
 * Calls also stand for syntax that looks like one, through leads and EXPR_WORDS arguments:
 * CAST(a AS type), which `a::type` becomes; EXTRACT(unit FROM b); TRIM(BOTH a FROM b);
 * DATEADD(unit, b, c); ANY(a); ROLLUP(a, b); GROUPING SETS(a, b). */
struct sql_expr {
    enum sql_expr_kind kind;
    size_t at, end; /* the text that it was parsed from */
    const char *words;
    const char *lead; /* or NULL */
    struct sql_list args;
    union {
        const char *string;
        struct sql_reference *reference;
        struct sql_call *call;
        struct sql_query *query;
        struct {
            const struct sql_query *query;
            size_t index; /* into its outputs */
        } output;
    };
};

/* One column of a query, or of a source that is not a table. */
struct sql_output {
    struct sql_name name;     /* its alias; the resolver names every other */
    struct sql_expr *expr;    /* NULL for a set operation's, and for a table function's */
    struct sql_origin origin; /* resolved */
};

struct sql_outputs {
    struct sql_output *items;
    size_t count;
};

enum sql_source_kind { SOURCE_TABLE, SOURCE_CTE, SOURCE_QUERY, SOURCE_FUNCTION, SOURCE_JOIN };

/* Joins nest as the dialect groups them. A comma's right side is never another comma. */
enum sql_join {
    JOIN_COMMA,
    JOIN_CROSS,
    JOIN_INNER, /* may lack a condition where the dialect allows that */
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_CROSS_APPLY,
    JOIN_OUTER_APPLY,
};

struct sql_source {
    enum sql_source_kind kind; /* the parser gives SOURCE_TABLE for a CTE too */
    size_t at;
    struct sql_name schema, name; /* of a table or a CTE */
    struct sql_name alias;
    struct sql_names column_aliases;
    struct sql_query *query; /* SOURCE_QUERY */
    struct sql_expr *call;   /* SOURCE_FUNCTION */
    bool lateral, with_ordinality;

    /* SOURCE_JOIN. The resolver turns NATURAL and USING into `on`. */
    enum sql_join join;
    struct sql_source *left, *right;
    struct sql_expr *on;
    struct sql_names using;
    bool natural;

    /* Resolved, for all but joins */
    size_t id;                  /* unique in the statement */
    const struct table *table;  /* SOURCE_TABLE */
    bool *used;                 /* for each of the table's columns, whether anything reads it */
    const struct sql_cte *cte;  /* SOURCE_CTE */
    struct sql_outputs columns; /* where there is no table */
};

struct sql_cte {
    struct sql_name name;
    struct sql_names column_aliases;
    struct sql_query *query;
    const char *words; /* "MATERIALIZED", "NOT MATERIALIZED" or NULL */

    bool recursive; /* resolved: it reads itself */
    size_t id;      /* resolved */
};

/* VALUES becomes a UNION ALL of selects whose outputs are named column1, column2 and so on. */
enum sql_query_kind {
    QUERY_SELECT,
    QUERY_SET,    /* two operands or more, joined from the left by one operator */
    QUERY_NESTED, /* one operand, in parentheses, that has clauses of its own as well as these */
};

struct sql_query {
    enum sql_query_kind kind;
    size_t at;
    struct sql_cte *ctes;
    size_t cte_count;
    bool with_recursive;

    /* For a select these are its items. The resolver fills them for the other kinds. */
    struct sql_outputs outputs;

    /* QUERY_SELECT */
    bool distinct;
    struct sql_list distinct_on; /* `distinct` is then false */
    struct sql_source *from;     /* this and the next two may be NULL */
    struct sql_expr *where, *having;
    struct sql_list group;
    bool with_rollup;
    struct sql_window *windows;
    size_t window_count;

    /* QUERY_SET and QUERY_NESTED. Sets nest as the dialect groups them. */
    const char *words; /* "UNION", "UNION ALL", "INTERSECT", "EXCEPT ALL" and so on */
    struct sql_query **operands;
    size_t operand_count;

    struct sql_order order;
    struct sql_expr *limit, *offset; /* from LIMIT, FETCH or TOP; NULL for none, and for ALL */
    bool with_ties, percent;
    const char *option_words; /* SQL Server's "OPTION (MAXRECURSION 0)" on a statement, or NULL */

    size_t id; /* resolved; 0 for the statement itself */
};

#endif
