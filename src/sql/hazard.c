#include "sql/hazard.h"

#include "sql/node.h"
#include "sql/walk.h"

#include <string.h>

/* A view's column or a generated one is an expression that we cannot see. */
static bool is_computed_by_engine(struct sql_origin origin)
{
    return origin.column != NULL &&
           (origin.source->table->db->is_view || origin.column->db->generated);
}

/* The stored column that `expr` reads, or NULL. */
static const struct db_column *stored_column(const struct sql_expr *expr)
{
    if (expr->kind != EXPR_COLUMN)
        return NULL;
    struct sql_origin origin = expr->reference->origin;
    return origin.column != NULL && !is_computed_by_engine(origin) ? origin.column->db : NULL;
}

static bool is_exact_number(enum db_type type)
{
    return type == DB_INTEGER || type == DB_DECIMAL;
}

/* What must never happen is that the engine converts the column, rather than the literal. */
static bool suits_literal(enum sql_dialect dialect, const struct db_column *column,
                          const struct sql_expr *literal)
{
    enum db_type type = column->type;
    switch (literal->kind) {
    case EXPR_NUMBER:
        return is_exact_number(type) || type == DB_FLOAT ||
               (type == DB_BOOLEAN && dialect != DIALECT_POSTGRESQL);
    case EXPR_STRING:
        return dialect == DIALECT_SQLSERVER ? type == DB_TEXT
                                            : type != DB_OTHER || (column->traits & DB_ENUM) != 0;
    case EXPR_TYPED:
        return type == DB_DATE || type == DB_TIMESTAMP || type == DB_TIMESTAMP_TZ;
    case EXPR_BOOLEAN:
        return type == DB_BOOLEAN || type == DB_INTEGER;
    default:
        return literal->kind == EXPR_NULL;
    }
}

static bool is_readable(const struct sql_expr *expr)
{
    return sql_is_literal(expr) || stored_column(expr) != NULL;
}

static bool compare_safely(enum sql_dialect dialect, const struct sql_expr *a,
                           const struct sql_expr *b)
{
    if (!is_readable(a) || !is_readable(b))
        return false;
    const struct db_column *left = stored_column(a), *right = stored_column(b);
    if (dialect == DIALECT_SQLITE) /* it compares anything with anything */
        return true;
    if (left == NULL && right == NULL)
        return a->kind == EXPR_NUMBER && b->kind == EXPR_NUMBER;
    if (left == NULL || right == NULL)
        return suits_literal(dialect, left != NULL ? left : right, left != NULL ? b : a);
    /* PostgreSQL finds that two collations conflict only when it first compares two rows. */
    if (left->type == DB_TEXT && dialect == DIALECT_POSTGRESQL)
        return left == right;
    return left->type == right->type ? left->type != DB_OTHER
                                     : is_exact_number(left->type) && is_exact_number(right->type);
}

static bool is_among(const char *words, const char *const *list, size_t count)
{
    return strings_contain((struct strings){ list, count }, words);
}

static bool is_comparison(const struct sql_expr *expr)
{
    static const char *const operators[] = { "=",  "<>", "<",      "<=",      ">",
                                             ">=", "IN", "NOT IN", "BETWEEN", "NOT BETWEEN" };
    return expr->kind == EXPR_INFIX && is_among(expr->words, operators, COUNT_OF(operators));
}

/* What the first argument of a comparison is compared with. */
static struct sql_list comparands(const struct sql_expr *expr)
{
    const struct sql_expr *second = expr->args.items[1];
    return second->kind == EXPR_ROW
               ? second->args
               : (struct sql_list){ expr->args.items + 1, expr->args.count - 1 };
}

bool sql_is_plain_comparison(enum sql_dialect dialect, const struct sql_expr *expr)
{
    if (!is_comparison(expr))
        return false;
    struct sql_list others = comparands(expr);
    for (size_t i = 0; i < others.count; i++)
        if (!compare_safely(dialect, expr->args.items[0], others.items[i]))
            return false;
    return others.count > 0;
}

/* On PostgreSQL a pattern's ending, or the column's collation, can fail once a row is tried. */
static bool is_plain_like(enum sql_dialect dialect, const struct sql_expr *expr)
{
    if (dialect == DIALECT_POSTGRESQL || expr->args.count != 2 ||
        !(sql_is_infix(expr, "LIKE") || sql_is_infix(expr, "NOT LIKE")))
        return false;
    const struct db_column *column = stored_column(expr->args.items[0]);
    return column != NULL && column->type == DB_TEXT && expr->args.items[1]->kind == EXPR_STRING;
}

struct search {
    enum sql_dialect dialect;
    enum sql_hazard stage;       /* of the part being walked */
    const struct sql_query *top; /* while walking its own clauses; NULL inside an inner query */
    enum sql_hazard found;
};

static void note(struct search *search)
{
    if (search->stage > search->found)
        search->found = search->stage;
}

static struct sql_visitor visitor_for(struct search *search);

/* The statement's own aggregates see only rows that have passed every condition. */
static bool visit_late(struct search *search, const struct sql_expr *expr)
{
    enum sql_hazard stage = search->stage;
    const struct sql_visitor visitor = visitor_for(search);
    search->stage = HAZARD_IN_OUTPUT;
    sql_walk_expr(&visitor, expr);
    search->stage = stage;
    return false;
}

static bool tests_aggregate(const struct sql_expr *expr)
{
    return is_comparison(expr) && sql_is_aggregate(sql_meaning(expr->args.items[0]));
}

static bool is_plain_membership(enum sql_dialect dialect, const struct sql_expr *expr)
{
    if (!sql_is_infix(expr, "IN") && !sql_is_infix(expr, "NOT IN"))
        return false;
    const struct sql_expr *set = expr->args.items[1];
    const struct sql_expr *item =
        set->kind == EXPR_SUBQUERY ? set->query->outputs.items[0].expr : NULL;
    return item != NULL && compare_safely(dialect, expr->args.items[0], item);
}

static bool is_safe_node(const struct search *search, const struct sql_expr *expr)
{
    switch (expr->kind) {
    case EXPR_COLUMN:
        return !is_computed_by_engine(expr->reference->origin);
    case EXPR_STAR:
        return true;
    case EXPR_PREFIX:
        return strcmp(expr->words, "NOT") == 0;
    case EXPR_POSTFIX:
        return text_starts_with(expr->words, "IS ");
    case EXPR_INFIX:
        return sql_is_infix(expr, "AND") || sql_is_infix(expr, "OR") ||
               is_plain_like(search->dialect, expr);
    case EXPR_SUBQUERY:
        return expr->words != NULL && strcmp(expr->words, "EXISTS") == 0;
    case EXPR_CALL:
        return sql_is_call(expr, "COUNT") && !expr->call->distinct && expr->call->over == NULL;
    case EXPR_OUTPUT:
        expr = sql_meaning(expr);
        return expr->kind == EXPR_COLUMN ? is_safe_node(search, expr)
                                         : search->top != NULL && sql_is_aggregate(expr);
    default:
        return sql_is_literal(expr);
    }
}

static bool visit_expr(void *context, const struct sql_expr *expr)
{
    struct search *search = context;
    if (search->top != NULL && search->stage > HAZARD_IN_OUTPUT &&
        (sql_is_aggregate(expr) || tests_aggregate(expr)))
        return visit_late(search, expr);
    if (sql_is_plain_comparison(search->dialect, expr))
        return false;
    if (is_plain_membership(search->dialect, expr)) {
        const struct sql_visitor visitor = visitor_for(search);
        sql_walk_query(&visitor, expr->args.items[1]->query);
        return false;
    }
    if (!is_safe_node(search, expr))
        note(search);
    return search->found < HAZARD_IN_FILTER;
}

static bool is_plain_count(const struct sql_expr *count)
{
    return count == NULL || (count->kind == EXPR_NUMBER && strlen(count->words) < 10 &&
                             count->words[strspn(count->words, "0123456789")] == '\0');
}

/* A set operation converts its operands, and a key needs an order that some types lack. */
static bool is_plain_query(const struct sql_query *query)
{
    return query->kind == QUERY_SELECT && !query->distinct && query->distinct_on.count == 0 &&
           query->group.count == 0 && query->order.count == 0 && is_plain_count(query->limit) &&
           is_plain_count(query->offset);
}

static void visit_clauses(struct search *search, const struct sql_query *query)
{
    const struct sql_visitor visitor = visitor_for(search);
    bool is_top = search->top != NULL;
    search->stage = HAZARD_IN_FILTER;
    for (size_t i = 0; i < query->cte_count; i++)
        sql_walk_query(&visitor, query->ctes[i].query);
    sql_walk_source(&visitor, query->from);
    sql_walk_expr(&visitor, query->where);
    sql_walk_expr(&visitor, query->having);
    sql_walk_expr(&visitor, query->limit);
    sql_walk_expr(&visitor, query->offset);

    search->stage = is_top ? HAZARD_IN_SORTING : HAZARD_IN_FILTER;
    sql_walk_list(&visitor, query->distinct_on);
    sql_walk_list(&visitor, query->group);
    sql_walk_order(&visitor, query->order);
    for (size_t i = 0; i < query->window_count; i++)
        sql_walk_window(&visitor, &query->windows[i]);

    for (size_t i = 0; i < query->outputs.count; i++) {
        const struct sql_expr *expr = query->outputs.items[i].expr;
        if (is_top)
            search->stage =
                query->distinct || sql_has_window(expr) ? HAZARD_IN_SORTING : HAZARD_IN_OUTPUT;
        sql_walk_expr(&visitor, expr);
    }
}

static bool visit_inner_query(void *context, const struct sql_query *query)
{
    struct search *search = context;
    struct search inner = { .dialect = search->dialect, .found = HAZARD_IN_FILTER };
    if (is_plain_query(query)) {
        inner.found = search->found;
        visit_clauses(&inner, query);
    }
    search->found = inner.found;
    return false;
}

static struct sql_visitor visitor_for(struct search *search)
{
    return (
        struct sql_visitor){ .query = visit_inner_query, .expr = visit_expr, .context = search };
}

enum sql_hazard sql_find_hazard(const struct sql_statement *statement)
{
    struct search search = { .dialect = statement->dialect, .top = statement->query };
    if (statement->query->kind != QUERY_SELECT)
        return HAZARD_IN_FILTER;
    visit_clauses(&search, statement->query);
    return search.found;
}

bool sql_needs_barrier(enum sql_dialect dialect, enum sql_hazard hazard, const struct table *table)
{
    if (table->tenant_column == NULL && table->tenant_via == NULL &&
        table->row_scope.column == NULL && table->soft_delete == NULL)
        return false;
    /* SQL Server may compute even the select list before it filters. */
    if (dialect == DIALECT_SQLSERVER || dialect == DIALECT_GENERIC)
        return hazard > HAZARD_NONE;
    /* A table's own conditions apply as it is read. A parent's apply in a join, and so do those of
     * a view that hides one. */
    bool scoped_in_join = table->tenant_via != NULL || table->db->is_view;
    return hazard >= (scoped_in_join ? HAZARD_IN_SORTING : HAZARD_IN_FILTER);
}
