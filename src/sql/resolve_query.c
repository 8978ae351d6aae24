/* Resolves a query clause by clause, in the order in which names come into being. */
#include "sql/node.h"
#include "sql/resolver.h"

/* Whoever follows a column through CTEs recurses once for each. */
enum { MAX_CTES = 100 };

static bool resolve_ctes(struct resolver *resolver, const struct level *outer, struct with *with)
{
    struct sql_query *query = with->query;
    for (size_t i = 0; i < query->cte_count; i++) {
        struct sql_cte *cte = &query->ctes[i];
        if ((cte->id = ++resolver->ctes) > MAX_CTES)
            return refuse(resolver, cte->name.at, "a query may have at most %d CTEs.", MAX_CTES);
        if (!name_define(resolver, &cte->name))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (name_is(resolver, cte->name, query->ctes[earlier].name.text, MATCH_COLUMN))
                return refuse(resolver, cte->name.at, "two CTEs are named \"%.64s\". Rename one.",
                              cte->name.text);
    }
    for (; with->defined < query->cte_count; with->defined++)
        if (!resolve_query(resolver, outer, with, query->ctes[with->defined].query))
            return false;
    return true;
}

static bool resolve_ordinal(struct resolver *resolver, const struct sql_query *query,
                            struct sql_expr *expr, int64_t position)
{
    if (position < 1 || (uint64_t)position > query->outputs.count)
        return refuse(resolver, expr->at, "there is no column number %s: the select list has %zu.",
                      expr->words, query->outputs.count);
    return resolve_output(resolver, query, (size_t)position - 1, expr);
}

/* In ORDER BY a name alone is an alias first; in GROUP BY it is a column first. */
static bool resolve_key(struct resolver *resolver, const struct level *level, struct sql_expr *expr,
                        bool sorts)
{
    const struct sql_query *query = level->query;
    int64_t position;
    if (expr->kind == EXPR_NUMBER && text_to_int64(expr->words, &position))
        return resolve_ordinal(resolver, query, expr, position);

    if (sql_collates_key(resolver->dialect, expr) || (!sorts && sql_is_key_list(expr))) {
        for (size_t i = 0; i < expr->args.count; i++)
            if (!resolve_key(resolver, level, expr->args.items[i], sorts))
                return false;
        return true;
    }
    const struct field *unused;
    if (expr->kind == EXPR_COLUMN &&
        (expr->reference->table.text == NULL || query->kind != QUERY_SELECT) &&
        (sorts ||
         field_find(resolver, level, expr->reference->column, MATCH_COLUMN, &unused) == 0) &&
        !resolve_alias(resolver, query, expr))
        return false;
    return expr->kind == EXPR_OUTPUT || resolve_expr(resolver, level, expr);
}

static bool resolve_keys(struct resolver *resolver, const struct level *level, struct sql_list keys,
                         bool sorts)
{
    for (size_t i = 0; i < keys.count; i++)
        if (!resolve_key(resolver, level, keys.items[i], sorts))
            return false;
    return true;
}

static bool resolve_windows(struct resolver *resolver, const struct level *level)
{
    for (size_t i = 0; i < level->query->window_count; i++) {
        struct sql_window *window = &level->query->windows[i];
        if (!name_define(resolver, &window->name) || !resolve_window(resolver, level, window))
            return false;
        window->id = ++resolver->windows;
    }
    return true;
}

static bool resolve_outputs(struct resolver *resolver, struct level level)
{
    struct waiting_keys waiting = { 0 };
    level.waiting = &waiting;
    if (!resolve_windows(resolver, &level) || !resolve_select_list(resolver, &level))
        return false;
    level.waiting = NULL;
    level.aliases = ALIASES_AFTER_COLUMNS;
    for (size_t i = 0; i < waiting.count; i++)
        if (!resolve_window_key(resolver, &level, waiting.items[i]))
            return false;
    return true;
}

static bool resolve_select(struct resolver *resolver, struct level *level)
{
    struct sql_query *query = level->query;
    if ((query->from != NULL && !resolve_source(resolver, level, query->from)) ||
        !resolve_outputs(resolver, *level))
        return false;
    level->aliases = resolver->dialect == DIALECT_SQLITE ? ALIASES_AFTER_COLUMNS : ALIASES_NEVER;
    if (!resolve_expr(resolver, level, query->where))
        return false;
    level->aliases = ALIASES_AFTER_COLUMNS;
    if (!resolve_keys(resolver, level, query->group, false) ||
        !resolve_keys(resolver, level, query->distinct_on, true))
        return false;
    if (sql_is_mysql(resolver->dialect))
        level->aliases = ALIASES_AFTER_GROUPS;
    return resolve_expr(resolver, level, query->having);
}

static bool resolve_operands(struct resolver *resolver, const struct level *level)
{
    struct sql_query *query = level->query;
    for (size_t i = 0; i < query->operand_count; i++)
        if (!resolve_query(resolver, level->outer, level->with, query->operands[i]) ||
            (query->kind == QUERY_SET && !forbid_encrypted_outputs(resolver, query->operands[i])))
            return false;
    return resolve_set_outputs(resolver, query);
}

static bool resolve_ending(struct resolver *resolver, struct level *level)
{
    struct sql_query *query = level->query;
    level->aliases = ALIASES_AFTER_COLUMNS;
    for (size_t i = 0; i < query->order.count; i++)
        if (!resolve_key(resolver, level, query->order.items[i].expr, true))
            return false;
    const struct level bare = { .outer = level->outer, .with = level->with, .query = query };
    return resolve_expr(resolver, &bare, query->limit) &&
           resolve_expr(resolver, &bare, query->offset);
}

bool resolve_query(struct resolver *resolver, const struct level *outer, const struct with *with,
                   struct sql_query *query)
{
    struct with own = { .outer = with, .query = query };
    struct level level = { .outer = outer, .with = &own, .query = query };
    if (!resolve_ctes(resolver, outer, &own) ||
        !(query->kind == QUERY_SELECT ? resolve_select(resolver, &level)
                                      : resolve_operands(resolver, &level)) ||
        !resolve_ending(resolver, &level) || !group_by_dependents(resolver, query))
        return false;
    /* Given last, so that an id also says that the query is finished. */
    query->id = ++resolver->queries;
    return true;
}
