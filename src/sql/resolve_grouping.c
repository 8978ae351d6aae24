/* PostgreSQL lets a query that groups by a table's primary key select the table's other columns.
 * A scoped table is a subquery, which has no key, so those columns must join the GROUP BY. That
 * changes no group. */
#include "sql/resolver.h"
#include "sql/walk.h"

bool is_grouped_by(const struct sql_query *query, const struct sql_source *source, size_t index)
{
    for (size_t i = 0; i < query->group.count; i++) {
        const struct sql_expr *key = sql_meaning(query->group.items[i]);
        if (key->kind == EXPR_COLUMN && key->reference->source == source &&
            key->reference->index == index)
            return true;
    }
    return false;
}

struct dependents {
    struct resolver *resolver;
    struct sql_query *query;
    struct sql_source *source;
    bool *wanted; /* for each of its table's columns */
};

static bool note_use(void *context, const struct sql_expr *expr)
{
    const struct dependents *dependents = context;
    if (expr->kind == EXPR_COLUMN && expr->reference->source == dependents->source)
        dependents->wanted[expr->reference->index] = true;
    return !sql_is_aggregate(expr);
}

static bool add_dependents(struct dependents *dependents)
{
    struct resolver *resolver = dependents->resolver;
    struct sql_query *query = dependents->query;
    size_t width = source_width(dependents->source);
    struct sql_expr *keys = expr_new(resolver, EXPR_ROW, query->at, query->group.count + width);
    dependents->wanted = arena_array(resolver->arena, width, sizeof(bool));
    if (keys == NULL || dependents->wanted == NULL)
        return fail_memory(resolver->err);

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
        if (dependents->wanted[i] && !is_grouped_by(query, field.source, i) &&
            !field_read(resolver, &field, false, keys->args.items[count++]))
            return false;
    }
    query->group = (struct sql_list){ keys->args.items, count };
    return true;
}

static bool is_keyed(const struct sql_query *query, const struct sql_source *source)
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
    return resolver->dialect != DIALECT_POSTGRESQL || query->group.count == 0 ||
           query->from == NULL || add_for_source(resolver, query, query->from);
}
