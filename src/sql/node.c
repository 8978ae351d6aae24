#include "sql/node.h"

#include <string.h>

bool sql_is_infix(const struct sql_expr *expr, const char *words)
{
    return expr != NULL && expr->kind == EXPR_INFIX && strcmp(expr->words, words) == 0;
}

bool sql_is_call(const struct sql_expr *expr, const char *name)
{
    return expr != NULL && expr->kind == EXPR_CALL && strcmp(expr->call->function->name, name) == 0;
}

static bool is_listed(const char *list, const char *name)
{
    size_t size = strlen(name);
    for (const char *end; (end = strchr(list, ',')) != NULL; list = end + 1)
        if ((size_t)(end - list) == size && memcmp(list, name, size) == 0)
            return true;
    return false;
}

bool sql_calls_any(const struct sql_expr *expr, const char *names)
{
    return expr != NULL && expr->kind == EXPR_CALL && is_listed(names, expr->call->function->name);
}

bool sql_is_any_infix(const struct sql_expr *expr, const char *operators)
{
    return expr != NULL && expr->kind == EXPR_INFIX && is_listed(operators, expr->words);
}

bool sql_is_literal(const struct sql_expr *expr)
{
    return expr->kind == EXPR_NUMBER || expr->kind == EXPR_STRING || expr->kind == EXPR_BOOLEAN ||
           expr->kind == EXPR_NULL || expr->kind == EXPR_TYPED;
}

bool sql_is_aggregate(const struct sql_expr *expr)
{
    return expr->kind == EXPR_CALL && expr->call->function->kind == FUNCTION_AGGREGATE &&
           expr->call->over == NULL;
}

bool sql_is_key_list(const struct sql_expr *expr)
{
    return expr->kind == EXPR_ROW ||
           (expr->kind == EXPR_CALL && expr->call->function->kind == FUNCTION_GROUPING);
}

bool sql_is_collate(const struct sql_expr *expr)
{
    return expr->kind == EXPR_POSTFIX && text_starts_with(expr->words, "COLLATE");
}

bool sql_collates_key(enum sql_dialect dialect, const struct sql_expr *expr)
{
    return dialect == DIALECT_SQLITE && sql_is_collate(expr);
}

bool sql_only_chooses(const struct sql_expr *expr, size_t index)
{
    const char *lead = expr->args.items[index]->lead;
    if (expr->kind == EXPR_CASE)
        return lead == NULL || strcmp(lead, "WHEN") == 0;
    return index == 0 && sql_calls_any(expr, "IF,IIF,");
}

bool sql_has_window(const struct sql_expr *expr)
{
    for (size_t i = 0; i < expr->args.count; i++)
        if (sql_has_window(expr->args.items[i]))
            return true;
    return expr->kind == EXPR_CALL && expr->call->over != NULL;
}

const struct sql_expr *sql_meaning(const struct sql_expr *expr)
{
    const struct sql_expr *item = expr->kind == EXPR_OUTPUT
                                      ? expr->output.query->outputs.items[expr->output.index].expr
                                      : NULL;
    return item != NULL ? item : expr;
}

const struct sql_query *sql_first_select(const struct sql_query *query)
{
    while (query->kind != QUERY_SELECT)
        query = query->operands[0];
    return query;
}

bool sql_has_own_clauses(const struct sql_query *query)
{
    return query->cte_count > 0 || query->order.count > 0 || query->limit != NULL ||
           query->offset != NULL;
}
