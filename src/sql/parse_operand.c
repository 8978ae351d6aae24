/* What operators work on: one term, with its casts and subscripts. */
#include "sql/grammar.h"

struct sql_expr *parse_subquery(struct parser *p, size_t at, const char *words)
{
    struct sql_query *query = parse_enclosed_query(p);
    struct sql_expr *expr = parse_node(p, EXPR_SUBQUERY, at, words);
    expr->query = query;
    return expr;
}

static struct sql_expr *parse_parenthesised(struct parser *p)
{
    size_t at = p->next->at;
    if (token_opens_query(p->next))
        return parse_subquery(p, at, NULL);
    bool named_row = parse_takes(p, "ROW");
    parse_needs(p, "(");
    struct sql_expr *first = parse_expr(p);
    if (!named_row && !parse_sees(p, ",")) {
        parse_needs(p, ")");
        return first;
    }
    parse_needs(p, ",");
    struct sql_expr *row = parse_node(p, EXPR_ROW, at, NULL);
    parse_add(p, row, NULL, first);
    parse_list(p, &row->args);
    return parse_close(p, row, ")");
}

static struct sql_expr *parse_case(struct parser *p, size_t at)
{
    struct sql_expr *expr = parse_node(p, EXPR_CASE, at, NULL);
    if (!parse_sees(p, "WHEN"))
        parse_add(p, expr, NULL, parse_expr(p));
    parse_needs(p, "WHEN");
    do {
        parse_add(p, expr, "WHEN", parse_expr(p));
        parse_needs(p, "THEN");
        parse_add(p, expr, "THEN", parse_expr(p));
    } while (parse_takes(p, "WHEN"));
    if (parse_takes(p, "ELSE"))
        parse_add(p, expr, "ELSE", parse_expr(p));
    return parse_close(p, expr, "END");
}

static struct sql_expr *parse_array(struct parser *p, size_t at)
{
    parse_enter(p);
    parse_needs(p, "[");
    struct sql_expr *array = parse_node(p, EXPR_ARRAY, at, NULL);
    if (!parse_sees(p, "]")) {
        do
            parse_add(p, array, NULL,
                      parse_sees(p, "[") ? parse_array(p, p->next->at) : parse_expr(p));
        while (parse_takes(p, ","));
    }
    parse_leave(p);
    return parse_close(p, array, "]");
}

static struct sql_expr *parse_term(struct parser *p)
{
    size_t at = p->next->at;
    if (parse_sees(p, "(") || (parse_on(p, ON_STANDARD | ON_MYSQLS) && parse_sees(p, "ROW (")))
        return parse_parenthesised(p);
    if (parse_takes(p, "CASE"))
        return parse_case(p, at);
    if (parse_sees(p, "EXISTS (")) {
        p->next++;
        return parse_subquery(p, at, "EXISTS");
    }
    if (parse_takes_on(p, ON_POSTGRESQL, "ARRAY"))
        return parse_sees(p, "(") ? parse_subquery(p, at, "ARRAY") : parse_array(p, at);
    struct sql_expr *expr = parse_literal(p);
    if (expr != NULL)
        return expr;
    if (parse_sees_call(p)) {
        expr = parse_call(p);
        if (expr->call->function->kind == FUNCTION_TABLE && !parse_on(p, ON_POSTGRESQL))
            parse_refuse(p, at, "%s gives rows, so it belongs in FROM.",
                         expr->call->function->name);
        return expr;
    }
    expr = parse_reference(p);
    if (expr->kind == EXPR_STAR)
        parse_refuse(p, at,
                     "A star stands only as a whole select item, or in COUNT(*). To count the rows "
                     "of one table in an outer join, count its key.");
    return expr;
}

static struct sql_expr *parse_subscript(struct parser *p, size_t at, struct sql_expr *array)
{
    struct sql_expr *expr = parse_node(p, EXPR_SUBSCRIPT, at, NULL);
    parse_add(p, expr, NULL, array);
    if (parse_sees(p, ":"))
        parse_refuse(p, p->next->at, "Give both ends of the slice.");
    parse_add(p, expr, NULL, parse_expr(p));
    if (parse_takes(p, ":"))
        parse_add(p, expr, NULL, parse_expr(p));
    /* a[1:2][1:2] is one slice of two dimensions, which a slice of a slice is not. */
    if (array->kind == EXPR_SUBSCRIPT && (array->args.count > 2 || expr->args.count > 2))
        parse_refuse(p, at, "A slice cannot be combined with another subscript. Use a subquery.");
    return parse_close(p, expr, "]");
}

struct sql_expr *parse_operand(struct parser *p)
{
    size_t at = p->next->at;
    struct sql_expr *expr = parse_term(p);
    for (;;) {
        if (parse_takes_on(p, ON_POSTGRESQL, "::"))
            expr = parse_cast_node(p, at, expr, parse_type(p));
        else if (parse_takes_on(p, ON_POSTGRESQL, "["))
            expr = parse_subscript(p, at, expr);
        else
            return expr;
    }
}
