/* Resolves the names in an expression, and keeps encrypted columns out of it. */
#include "sql/node.h"
#include "sql/resolver.h"

#include <string.h>

struct sql_expr *expr_new(struct resolver *resolver, enum sql_expr_kind kind, size_t at,
                          size_t arg_count)
{
    struct sql_expr *nodes = arena_array(resolver->arena, 1 + arg_count, sizeof *nodes);
    struct sql_expr **args = arena_array(resolver->arena, arg_count, sizeof(struct sql_expr *));
    if (nodes == NULL || args == NULL) {
        (void)fail_memory(resolver->err);
        return NULL;
    }
    for (size_t i = 0; i < arg_count; i++) {
        args[i] = &nodes[1 + i];
        args[i]->at = args[i]->end = at;
    }
    *nodes = (struct sql_expr){ .kind = kind, .at = at, .end = at, .args = { args, arg_count } };
    return nodes;
}

bool forbid_encrypted(struct resolver *resolver, struct sql_origin origin, size_t at)
{
    return origin.column == NULL || origin.column->encryption == NULL ||
           refuse(resolver, at,
                  "\"%s\" is encrypted, so it can only be selected as it is. It cannot be "
                  "compared, computed with, joined on, grouped, sorted, or put under DISTINCT or "
                  "UNION.",
                  origin.column->db->name);
}

bool forbid_encrypted_outputs(struct resolver *resolver, const struct sql_query *query)
{
    for (size_t i = 0; i < query->outputs.count; i++) {
        const struct sql_output *output = &query->outputs.items[i];
        if (!forbid_encrypted(resolver, output->origin,
                              output->expr != NULL ? output->expr->at : query->at))
            return false;
    }
    return true;
}

static bool resolve_list(struct resolver *resolver, const struct level *level, struct sql_list list)
{
    for (size_t i = 0; i < list.count; i++)
        if (!resolve_expr(resolver, level, list.items[i]))
            return false;
    return true;
}

static bool resolve_order(struct resolver *resolver, const struct level *level,
                          struct sql_order order)
{
    for (size_t i = 0; i < order.count; i++)
        if (!resolve_expr(resolver, level, order.items[i].expr))
            return false;
    return true;
}

static bool find_base_window(struct resolver *resolver, const struct sql_query *query,
                             struct sql_window *window)
{
    /* A window with no id yet is this one or a later one. */
    for (size_t i = 0; i < query->window_count && query->windows[i].id != 0; i++) {
        if (name_is(resolver, window->base, query->windows[i].name.text, MATCH_COLUMN)) {
            window->base_window = &query->windows[i];
            return true;
        }
    }
    return refuse(resolver, window->base.at,
                  "there is no window \"%.64s\". Define it in this SELECT's WINDOW clause.",
                  window->base.text);
}

static bool postpone(struct resolver *resolver, struct waiting_keys *waiting, struct window_key key)
{
    struct window_key *items =
        arena_extend(resolver->arena, waiting->items, waiting->count, sizeof key);
    if (items == NULL)
        return fail_memory(resolver->err);
    items[waiting->count++] = key;
    waiting->items = items;
    return true;
}

/* MariaDB reads a name alone in a window's ORDER BY as in the query's own, where an alias comes
 * first, and in PARTITION BY as in GROUP BY. */
bool resolve_window_key(struct resolver *resolver, const struct level *level, struct window_key key)
{
    struct sql_expr *expr = key.expr;
    if (resolver->dialect != DIALECT_MARIADB || expr->kind != EXPR_COLUMN ||
        expr->reference->table.text != NULL)
        return resolve_expr(resolver, level, expr);
    if (level->waiting != NULL)
        return postpone(resolver, level->waiting, key);
    if (level->aliases == ALIASES_NEVER)
        return resolve_expr(resolver, level, expr);
    if ((key.sorts && !resolve_alias(resolver, level->query, expr)) ||
        !resolve_expr(resolver, level, expr))
        return false;
    return !sql_has_window(sql_meaning(expr)) ||
           refuse(resolver, expr->at,
                  "this names a window function, which no window can use. Select from a subquery, "
                  "or put its table before a column of that name.");
}

bool resolve_window(struct resolver *resolver, const struct level *level, struct sql_window *window)
{
    if (window == NULL)
        return true;
    if (window->base.text != NULL && !find_base_window(resolver, level->query, window))
        return false;
    for (size_t i = 0; i < window->partition.count; i++)
        if (!resolve_window_key(resolver, level,
                                (struct window_key){ window->partition.items[i], false }))
            return false;
    for (size_t i = 0; i < window->order.count; i++)
        if (!resolve_window_key(resolver, level,
                                (struct window_key){ window->order.items[i].expr, true }))
            return false;
    return resolve_expr(resolver, level, window->start.offset) &&
           resolve_expr(resolver, level, window->end.offset);
}

static bool is_bare_star(const struct sql_expr *expr)
{
    return expr->kind == EXPR_STAR &&
           (expr->reference == NULL || expr->reference->table.text == NULL);
}

static bool resolve_call(struct resolver *resolver, const struct level *level,
                         struct sql_expr *expr)
{
    const struct sql_call *call = expr->call;
    struct level inside = *level;
    if (inside.aliases == ALIASES_AFTER_GROUPS && sql_is_aggregate(expr))
        inside.aliases = ALIASES_AFTER_COLUMNS;
    bool counts_rows = expr->args.count == 1 && is_bare_star(expr->args.items[0]) &&
                       text_starts_with(call->function->name, "COUNT");
    return (counts_rows || resolve_list(resolver, &inside, expr->args)) &&
           resolve_order(resolver, &inside, call->order) &&
           resolve_order(resolver, &inside, call->within_group) &&
           resolve_expr(resolver, &inside, call->filter) &&
           resolve_window(resolver, level, call->over);
}

static bool resolve_subquery(struct resolver *resolver, const struct level *level,
                             struct sql_expr *expr)
{
    bool ignores_values = expr->words != NULL && strcmp(expr->words, "EXISTS") == 0;
    return resolve_query(resolver, level, level->with, expr->query) &&
           (ignores_values || forbid_encrypted_outputs(resolver, expr->query));
}

bool resolve_expr(struct resolver *resolver, const struct level *level, struct sql_expr *expr)
{
    if (expr == NULL)
        return true;
    switch (expr->kind) {
    case EXPR_COLUMN:
        return resolve_column(resolver, level, expr) &&
               (expr->kind != EXPR_COLUMN ||
                forbid_encrypted(resolver, expr->reference->origin, expr->at));
    case EXPR_STAR:
        return refuse(resolver, expr->at,
                      "* stands only in a select list, or in COUNT(*). Name a column.");
    case EXPR_CALL:
        return resolve_call(resolver, level, expr);
    case EXPR_SUBQUERY:
        return resolve_subquery(resolver, level, expr);
    default:
        return resolve_list(resolver, level, expr->args);
    }
}
