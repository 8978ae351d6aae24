/* One SELECT, from that word to its WINDOW clause. */
#include "sql/grammar.h"

static void parse_top(struct parser *p, struct sql_query *query)
{
    if (!parse_sees(p, "TOP"))
        return;
    if (!parse_on(p, ON_SQLSERVER)) {
        if (p->next[1].kind == TOKEN_NUMBER || parse_sees(p, "TOP ("))
            parse_refuse(p, p->next->at, "This dialect has no TOP. End the query with %s.",
                         parse_on(p, ON_GENERIC) ? "FETCH FIRST n ROWS ONLY" : "LIMIT n");
        return;
    }
    p->next++;
    if (p->next->kind != TOKEN_NUMBER && !parse_sees(p, "("))
        parse_unexpected(p, "a number");
    query->limit = parse_operand(p);
    query->percent = parse_takes(p, "PERCENT");
    query->with_ties = parse_takes(p, "WITH TIES");
}

static void parse_distinct(struct parser *p, struct sql_query *query)
{
    if (parse_sees(p, "DISTINCT ON") && !parse_on(p, ON_POSTGRESQL))
        parse_refuse(p, p->next->at, "This dialect has no DISTINCT ON. Filter on ROW_NUMBER().");
    if (parse_takes(p, "DISTINCT ON (")) {
        parse_list(p, &query->distinct_on);
        parse_needs(p, ")");
    } else if (!parse_takes(p, "ALL")) {
        query->distinct = parse_takes(p, "DISTINCT") || parse_takes_on(p, ON_MYSQLS, "DISTINCTROW");
    }
}

static bool sees_leading_alias(const struct parser *p)
{
    return parse_on(p, ON_SQLSERVER) && (p->next->kind == TOKEN_STRING || parse_sees_name(p)) &&
           token_starts(p->next + 1, "=");
}

static void parse_item(struct parser *p, struct sql_output *output)
{
    if (parse_sees_star(p)) {
        output->expr = parse_reference(p);
    } else if (sees_leading_alias(p)) {
        output->name = parse_alias(p);
        parse_needs(p, "=");
        output->expr = parse_expr(p);
    } else {
        output->expr = parse_expr(p);
        output->name = parse_alias(p);
    }
}

static struct sql_expr *parse_group_item(struct parser *p)
{
    size_t at = p->next->at;
    if (parse_takes_on(p, ON_STANDARD | ON_SQLSERVER, "( )"))
        return parse_node(p, EXPR_ROW, at, NULL);
    const char *name = parse_takes(p, "ROLLUP (")          ? "ROLLUP"
                       : parse_takes(p, "CUBE (")          ? "CUBE"
                       : parse_takes(p, "GROUPING SETS (") ? "GROUPING SETS"
                                                           : NULL;
    if (name == NULL)
        return parse_expr(p);
    if (parse_on(p, ON_SQLITE | ON_MYSQLS))
        parse_refuse(p, at, "This dialect has no %s(...). Use %s.", name,
                     parse_on(p, ON_SQLITE) ? "UNION ALL" : "GROUP BY a, b WITH ROLLUP");
    parse_enter(p);
    struct sql_expr *call = parse_call_node(p, at, name, FUNCTION_GROUPING);
    do
        parse_add(p, call, NULL, parse_group_item(p));
    while (parse_takes(p, ","));
    parse_leave(p);
    return parse_close(p, call, ")");
}

static void parse_group(struct parser *p, struct sql_query *query)
{
    parse_needs(p, "BY");
    do
        parse_append(p, &query->group, parse_group_item(p));
    while (parse_takes(p, ","));
    query->with_rollup = parse_takes_on(p, ON_MYSQLS | ON_SQLSERVER, "WITH ROLLUP");
}

static void parse_named_windows(struct parser *p, struct sql_query *query)
{
    do {
        struct sql_window *window = parse_push(p, query->windows, query->window_count);
        window->name = parse_name(p, "a name for the window");
        parse_needs(p, "AS");
        parse_window(p, window);
    } while (parse_takes(p, ","));
}

struct sql_query *parse_select(struct parser *p)
{
    struct sql_query *query = parse_query_node(p, QUERY_SELECT, p->next->at);
    parse_needs(p, "SELECT");
    parse_distinct(p, query);
    parse_top(p, query);
    do
        parse_item(p, parse_push(p, query->outputs.items, query->outputs.count));
    while (parse_takes(p, ","));
    if (parse_takes(p, "FROM"))
        query->from = parse_from(p);
    if (parse_takes(p, "WHERE"))
        query->where = parse_expr(p);
    if (parse_takes(p, "GROUP"))
        parse_group(p, query);
    if (parse_takes(p, "HAVING"))
        query->having = parse_expr(p);
    if (parse_takes(p, "WINDOW"))
        parse_named_windows(p, query);
    return query;
}
