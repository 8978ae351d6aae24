#include "sql/inspect.h"

#include <string.h>

bool sql_is_equality(const struct sql_expr *expr, const struct sql_expr *sides_out[2])
{
    if (!sql_is_any_infix(expr, "=,<=>,IS,IS NOT DISTINCT FROM,IN,"))
        return false;
    sides_out[0] = expr->args.items[0];
    sides_out[1] = expr->args.items[1];
    if (!sql_is_infix(expr, "IN"))
        return true;
    if (sides_out[1]->kind != EXPR_ROW || sides_out[1]->args.count != 1)
        return false;
    sides_out[1] = sides_out[1]->args.items[0];
    return true;
}

bool sql_is_zero(const char *number)
{
    return number[0] != '\0' && number[strspn(number, "-0.")] == '\0';
}

static bool only_respells(const struct sql_expr *expr)
{
    return sql_is_collate(expr) || sql_is_call(expr, "CAST") ||
           (sql_calls_any(expr, "LOWER,UPPER,LCASE,UCASE,TRIM,LTRIM,RTRIM,") &&
            expr->args.count == 1);
}

const struct sql_expr *sql_unspelt(const struct sql_expr *expr)
{
    expr = sql_meaning(expr);
    while (only_respells(expr))
        expr = sql_meaning(expr->args.items[0]);
    return expr;
}

const struct sql_reference *sql_plain_column(const struct sql_expr *expr)
{
    expr = sql_unspelt(expr);
    return expr->kind == EXPR_COLUMN ? expr->reference : NULL;
}

static bool is_whole_key(const struct table *table, struct db_key key, const struct column *column)
{
    for (size_t i = 0; i < key.count; i++) {
        const struct column *part = &table->columns[key.columns[i]];
        if (part != column && part != table->tenant_column)
            return false;
    }
    return key.count > 0;
}

bool sql_is_key(const struct table *table, const struct column *column)
{
    for (size_t i = 0; i < table->db->unique_key_count; i++)
        if (is_whole_key(table, table->db->unique_keys[i], column))
            return true;
    return is_whole_key(table, table->db->primary_key, column);
}

const struct sql_query *sql_source_query(const struct sql_source *source)
{
    return source->kind == SOURCE_CTE ? source->cte->query : source->query;
}

const char *sql_source_title(const struct sql_source *source)
{
    if (source->kind == SOURCE_TABLE)
        return source->table->title;
    if (source->kind == SOURCE_CTE)
        return source->cte->name.text;
    if (source->kind == SOURCE_FUNCTION)
        return source->call->call->function->name;
    return source->alias.text != NULL ? source->alias.text : "a subquery";
}

struct search {
    bool (*test)(const struct sql_expr *expr);
    bool enters_subqueries;
    bool found;
};

static bool search_expr(void *context, const struct sql_expr *expr)
{
    struct search *search = context;
    search->found = search->found || search->test(expr);
    return !search->found && (search->enters_subqueries || expr->kind != EXPR_SUBQUERY);
}

bool sql_holds(const struct sql_query *query, bool (*test)(const struct sql_expr *expr))
{
    struct search search = { .test = test, .enters_subqueries = true };
    sql_walk_query(&(struct sql_visitor){ .expr = search_expr, .context = &search }, query);
    return search.found;
}

bool sql_is_grouped(const struct sql_query *query)
{
    struct search search = { .test = sql_is_aggregate,
                             .found = query->group.count > 0 || query->having != NULL };
    const struct sql_visitor visitor = { .expr = search_expr, .context = &search };
    for (size_t i = 0; i < query->outputs.count && !search.found; i++)
        sql_walk_expr(&visitor, query->outputs.items[i].expr);
    return search.found;
}

bool sql_is_one_group(const struct sql_query *query)
{
    return query->kind == QUERY_SELECT && query->group.count == 0 && sql_is_grouped(query);
}

bool sql_row_limit(const struct sql_query *query, int64_t *limit_out)
{
    return query->limit != NULL && query->limit->kind == EXPR_NUMBER && !query->percent &&
           text_to_int64(query->limit->words, limit_out) && *limit_out >= 0;
}

bool sql_is_single_row(const struct sql_query *query)
{
    int64_t limit;
    if (sql_row_limit(query, &limit) && limit <= 1)
        return true;
    return (query->kind == QUERY_SELECT && query->from == NULL) || sql_is_one_group(query);
}

void sql_each_source(const struct sql_source *from,
                     void (*visit)(void *context, const struct sql_source *source), void *context)
{
    if (from != NULL && from->kind == SOURCE_JOIN) {
        sql_each_source(from->left, visit, context);
        sql_each_source(from->right, visit, context);
    } else if (from != NULL) {
        visit(context, from);
    }
}

typedef void condition_visitor(void *context, const struct sql_expr *condition);

static void each_conjunct(const struct sql_expr *expr, condition_visitor *visit, void *context)
{
    if (sql_is_infix(expr, "AND")) {
        for (size_t i = 0; i < expr->args.count; i++)
            each_conjunct(expr->args.items[i], visit, context);
    } else if (expr != NULL) {
        visit(context, expr);
    }
}

static void each_on(const struct sql_source *from, condition_visitor *visit, void *context)
{
    if (from == NULL || from->kind != SOURCE_JOIN)
        return;
    each_on(from->left, visit, context);
    each_on(from->right, visit, context);
    each_conjunct(from->on, visit, context);
}

void sql_each_condition(const struct sql_query *select, condition_visitor *visit, void *context)
{
    each_on(select->from, visit, context);
    each_conjunct(select->where, visit, context);
}
