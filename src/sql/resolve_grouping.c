/* PostgreSQL lets a query that groups by a table's primary key select the table's other columns.
 * A scoped table is a subquery, which has no key, so those columns must join the GROUP BY. That
 * changes no group. One whose type cannot be grouped by is read from any row of the group.
 * MySQL allows the same, and sees a key through a subquery, but not that the scope fixes a part. */
#include "sql/node.h"
#include "sql/resolver.h"
#include "sql/walk.h"

/* Whether a key groups by the column in each of its grouping sets, or else in any of them. */
static bool key_holds(const struct sql_expr *key, struct field column, bool in_each)
{
    key = sql_meaning(key);
    if (key->kind == EXPR_COLUMN)
        return key->reference->source == column.source && key->reference->index == column.index;
    size_t holding = 0;
    for (size_t i = 0; sql_is_key_list(key) && i < key->args.count; i++)
        holding += key_holds(key->args.items[i], column, in_each);
    if (in_each && key->kind == EXPR_CALL)
        return sql_is_call(key, "GROUPING SETS") && holding == key->args.count;
    return holding > 0;
}

static bool keys_hold(const struct sql_query *query, struct field column, bool in_each)
{
    for (size_t i = 0; i < query->group.count; i++)
        if (key_holds(query->group.items[i], column, in_each))
            return true;
    return false;
}

bool is_grouped_by(const struct sql_query *query, struct sql_source *source, size_t index)
{
    return keys_hold(query, (struct field){ .source = source, .index = index }, true);
}

static bool lacks_equality(const struct resolver *resolver, const struct sql_source *source,
                           size_t index)
{
    static const char *const types[] = { "json", "xml",  "point",  "line",   "lseg",
                                         "box",  "path", "circle", "polygon" };
    return resolver->dialect == DIALECT_POSTGRESQL &&
           strings_contain((struct strings){ types, COUNT_OF(types) },
                           source->table->db->columns[index].type_name);
}

struct dependents {
    struct resolver *resolver;
    struct sql_query *query;
    struct sql_source *source;
    bool *wanted, *in_key; /* for each of its table's columns */
    bool in_subquery;
};

static bool note_key(void *context, const struct sql_expr *expr)
{
    const struct dependents *dependents = context;
    if (expr->kind == EXPR_COLUMN && expr->reference->source == dependents->source)
        dependents->in_key[expr->reference->index] = true;
    if (sql_meaning(expr) != expr)
        sql_walk_expr(&(struct sql_visitor){ .expr = note_key, .context = context },
                      sql_meaning(expr));
    return true;
}

static bool note_use(void *context, const struct sql_expr *expr)
{
    const struct dependents *dependents = context;
    if (expr->kind == EXPR_SUBQUERY && !dependents->in_subquery) {
        struct dependents inside = *dependents;
        inside.in_subquery = true;
        sql_walk_query(&(struct sql_visitor){ .expr = note_use, .context = &inside }, expr->query);
        return false;
    }
    if (expr->kind == EXPR_COLUMN && expr->reference->source == dependents->source) {
        size_t index = expr->reference->index;
        if (lacks_equality(dependents->resolver, dependents->source, index))
            expr->reference->from_any_row = !dependents->in_key[index];
        else
            dependents->wanted[index] = true;
    }
    /* A subquery's aggregate is of its own rows, and reads ours once for each group. */
    return dependents->in_subquery || !sql_is_aggregate(expr);
}

static bool add_dependents(struct dependents *dependents)
{
    struct resolver *resolver = dependents->resolver;
    struct sql_query *query = dependents->query;
    size_t width = source_width(dependents->source);
    struct sql_expr *keys = expr_new(resolver, EXPR_ROW, query->at, query->group.count + width);
    dependents->wanted = arena_array(resolver->arena, 2 * width, sizeof(bool));
    if (keys == NULL || dependents->wanted == NULL)
        return fail_memory(resolver->err);
    dependents->in_key = dependents->wanted + width;
    sql_walk_list(&(struct sql_visitor){ .expr = note_key, .context = dependents }, query->group);

    const struct sql_visitor visitor = { .expr = note_use, .context = dependents };
    for (size_t i = 0; i < query->outputs.count; i++)
        sql_walk_expr(&visitor, query->outputs.items[i].expr);
    for (size_t i = 0; i < query->window_count; i++)
        sql_walk_window(&visitor, &query->windows[i]);
    sql_walk_list(&visitor, query->distinct_on);
    sql_walk_expr(&visitor, query->having);
    sql_walk_order(&visitor, query->order);

    size_t count = 0;
    for (; count < query->group.count; count++)
        keys->args.items[count] = query->group.items[count];
    for (size_t i = 0; i < width; i++) {
        struct field field = source_field(resolver, dependents->source, i);
        /* One that ROLLUP or its kin leaves out of a set must stay NULL there. */
        if (dependents->wanted[i] && !keys_hold(query, field, false) &&
            !field_read(resolver, &field, false, keys->args.items[count++]))
            return false;
    }
    query->group = (struct sql_list){ keys->args.items, count };
    return true;
}

static bool is_keyed(const struct sql_query *query, struct sql_source *source)
{
    const struct table *table = source->table;
    struct db_key key = table->db->primary_key;
    size_t grouped = 0;
    for (size_t i = 0; i < key.count; i++) {
        if (is_grouped_by(query, source, key.columns[i]))
            grouped++;
        else if (&table->columns[key.columns[i]] != table->tenant_column) /* the scope fixes it */
            return false;
    }
    return grouped > 0;
}

static bool add_for_source(struct resolver *resolver, struct sql_query *query,
                           struct sql_source *source)
{
    if (source->kind == SOURCE_JOIN)
        return add_for_source(resolver, query, source->left) &&
               add_for_source(resolver, query, source->right);
    struct dependents dependents = { .resolver = resolver, .query = query, .source = source };
    return source->table == NULL || !is_keyed(query, source) || add_dependents(&dependents);
}

bool group_by_dependents(struct resolver *resolver, struct sql_query *query)
{
    /* Under WITH ROLLUP, each further key would add subtotals. */
    bool needs_them = resolver->dialect == DIALECT_POSTGRESQL ||
                      (resolver->dialect == DIALECT_MYSQL && !query->with_rollup);
    return !needs_them || query->group.count == 0 || query->from == NULL ||
           add_for_source(resolver, query, query->from);
}
