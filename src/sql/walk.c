#include "sql/walk.h"

void sql_walk_list(const struct sql_visitor *visitor, struct sql_list list)
{
    for (size_t i = 0; i < list.count; i++)
        sql_walk_expr(visitor, list.items[i]);
}

void sql_walk_order(const struct sql_visitor *visitor, struct sql_order order)
{
    for (size_t i = 0; i < order.count; i++)
        sql_walk_expr(visitor, order.items[i].expr);
}

void sql_walk_window(const struct sql_visitor *visitor, const struct sql_window *window)
{
    if (window == NULL)
        return;
    sql_walk_list(visitor, window->partition);
    sql_walk_order(visitor, window->order);
    sql_walk_expr(visitor, window->start.offset);
    sql_walk_expr(visitor, window->end.offset);
}

void sql_walk_expr(const struct sql_visitor *visitor, const struct sql_expr *expr)
{
    if (expr == NULL || (visitor->expr != NULL && !visitor->expr(visitor->context, expr)))
        return;
    sql_walk_list(visitor, expr->args);
    if (expr->kind == EXPR_SUBQUERY)
        sql_walk_query(visitor, expr->query);
    if (expr->kind == EXPR_CALL) {
        sql_walk_order(visitor, expr->call->order);
        sql_walk_expr(visitor, expr->call->separator);
        sql_walk_order(visitor, expr->call->within_group);
        sql_walk_expr(visitor, expr->call->filter);
        sql_walk_window(visitor, expr->call->over);
    }
}

void sql_walk_source(const struct sql_visitor *visitor, const struct sql_source *source)
{
    if (source == NULL || (visitor->source != NULL && !visitor->source(visitor->context, source)))
        return;
    sql_walk_query(visitor, source->query);
    sql_walk_expr(visitor, source->call);
    sql_walk_source(visitor, source->left);
    sql_walk_source(visitor, source->right);
    sql_walk_expr(visitor, source->on);
}

void sql_walk_query(const struct sql_visitor *visitor, const struct sql_query *query)
{
    if (query == NULL || (visitor->query != NULL && !visitor->query(visitor->context, query)))
        return;
    for (size_t i = 0; i < query->cte_count; i++)
        sql_walk_query(visitor, query->ctes[i].query);
    for (size_t i = 0; i < query->operand_count; i++)
        sql_walk_query(visitor, query->operands[i]);
    sql_walk_list(visitor, query->distinct_on);
    for (size_t i = 0; i < query->outputs.count; i++)
        sql_walk_expr(visitor, query->outputs.items[i].expr);
    sql_walk_source(visitor, query->from);
    sql_walk_expr(visitor, query->where);
    sql_walk_list(visitor, query->group);
    sql_walk_expr(visitor, query->having);
    for (size_t i = 0; i < query->window_count; i++)
        sql_walk_window(visitor, &query->windows[i]);
    sql_walk_order(visitor, query->order);
    sql_walk_expr(visitor, query->limit);
    sql_walk_expr(visitor, query->offset);
}
