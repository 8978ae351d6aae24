/* Resolves a FROM clause. NATURAL and USING become plain conditions, since the engine would match
 * names that the printer does not keep. */
#include "sql/node.h"
#include "sql/resolver.h"

#include <stdlib.h>
#include <string.h>

/* Stars over stars grow exponentially, so the length of the text is no bound. */
enum { MAX_COLUMNS_IN_REACH = 20000 };

bool count_columns(struct resolver *resolver, size_t count, size_t at)
{
    resolver->columns += count;
    return resolver->columns <= MAX_COLUMNS_IN_REACH ||
           refuse(resolver, at,
                  "the query's tables and select lists hold more than %d columns in all. Name only "
                  "those that you need.",
                  MAX_COLUMNS_IN_REACH);
}

static bool add_field(struct resolver *resolver, struct level *level, struct field field)
{
    struct field *fields =
        arena_extend(resolver->arena, level->fields, level->field_count, sizeof field);
    if (fields == NULL)
        return fail_memory(resolver->err);
    level->fields = fields;
    fields[level->field_count++] = field;
    return true;
}

static bool bring_into_reach(struct resolver *resolver, struct level *level,
                             struct sql_source *source)
{
    struct sql_source **sources = arena_extend(resolver->arena, level->sources, level->source_count,
                                               sizeof(struct sql_source *));
    if (sources == NULL)
        return fail_memory(resolver->err);
    level->sources = sources;
    sources[level->source_count++] = source;
    for (size_t i = 0; i < source_width(source); i++) {
        struct field field = source_field(resolver, source, i);
        if (field.name != NULL &&
            !(count_columns(resolver, 1, source->at) && add_field(resolver, level, field)))
            return false;
    }
    return true;
}

static bool make_columns(struct resolver *resolver, struct sql_source *source, size_t count)
{
    source->columns.items = arena_array(resolver->arena, count, sizeof *source->columns.items);
    source->columns.count = count;
    return source->columns.items != NULL || fail_memory(resolver->err);
}

static bool rename_columns(struct resolver *resolver, struct sql_source *source,
                           struct sql_names names)
{
    if (names.count > source->columns.count)
        return refuse(resolver, names.items[0].at, "%zu names are given for %zu column%s.",
                      names.count, source->columns.count, text_plural(source->columns.count));
    for (size_t i = 0; i < names.count; i++) {
        source->columns.items[i].name = names.items[i];
        if (!name_define(resolver, &source->columns.items[i].name))
            return false;
    }
    return true;
}

static bool copy_columns(struct resolver *resolver, struct sql_source *source,
                         const struct sql_query *query)
{
    /* A CTE that reads itself is unfinished: only its first select has columns yet, and the rest
     * may put anything in them. */
    bool finished = query->id != 0;
    struct sql_outputs outputs = (finished ? query : sql_first_select(query))->outputs;
    if (!make_columns(resolver, source, outputs.count))
        return false;
    for (size_t i = 0; i < outputs.count; i++)
        source->columns.items[i] =
            finished ? outputs.items[i] : (struct sql_output){ .name = outputs.items[i].name };
    return true;
}

static bool resolve_named(struct resolver *resolver, const struct level *level,
                          struct sql_source *source)
{
    if (!name_find_table(resolver, level->with, source))
        return false;
    if (source->cte != NULL)
        return copy_columns(resolver, source, source->cte->query) &&
               rename_columns(resolver, source, source->cte->column_aliases);
    if (source->column_aliases.count > 0)
        return refuse(resolver, source->column_aliases.items[0].at,
                      "a table's columns cannot be renamed by position. Use AS in a select list.");
    source->used = arena_array(resolver->arena, source->table->column_count, sizeof(bool));
    return source->used != NULL || fail_memory(resolver->err);
}

static bool resolve_function(struct resolver *resolver, const struct level *level,
                             struct sql_source *source)
{
    const struct sql_function *function = source->call->call->function;
    struct strings names = { NULL,
                             sql_is_call(source->call, "UNNEST") ? source->call->args.count : 1 };
    if (source->alias.text == NULL)
        source->alias = (struct sql_name){ function->name, false, source->at };
    if (function->columns != NULL && !text_split(resolver->arena, function->columns, ',', &names))
        return fail_memory(resolver->err);
    if (!name_define(resolver, &source->alias) || !resolve_expr(resolver, level, source->call) ||
        !make_columns(resolver, source, names.count + source->with_ordinality))
        return false;
    for (size_t i = 0; i < names.count; i++)
        source->columns.items[i].name.text =
            names.items != NULL ? names.items[i] : source->alias.text;
    if (source->with_ordinality)
        source->columns.items[names.count].name.text = "ordinality";
    return true;
}

static bool resolve_leaf(struct resolver *resolver, struct level *level, struct sql_source *source)
{
    source->id = resolver->sources++;
    bool resolved;
    if (source->kind == SOURCE_FUNCTION)
        resolved = resolve_function(resolver, level, source);
    else if (source->kind == SOURCE_QUERY)
        resolved = resolve_query(resolver, source->lateral ? level : level->outer, level->with,
                                 source->query) &&
                   copy_columns(resolver, source, source->query);
    else
        resolved = resolve_named(resolver, level, source);
    return resolved && name_define(resolver, &source->alias) &&
           rename_columns(resolver, source, source->column_aliases) &&
           bring_into_reach(resolver, level, source);
}

/* The fields of a join's two sides, which lie next to each other in the level's list. */
struct sides {
    struct level left, right;
};

static bool list_shared_names(struct resolver *resolver, struct sides sides,
                              struct sql_source *join)
{
    join->using.items =
        arena_array(resolver->arena, sides.left.field_count - sides.left.first_field,
                    sizeof *join->using.items);
    if (join->using.items == NULL)
        return fail_memory(resolver->err);
    for (size_t i = sides.left.first_field; i < sides.left.field_count; i++) {
        struct sql_name name = { sides.left.fields[i].name, true, join->at };
        const struct field *unused;
        if (field_find(resolver, &sides.right, name, MATCH_COLUMN, &unused) > 0)
            join->using.items[join->using.count++] = name;
    }
    return true;
}

static bool read_side(struct resolver *resolver, const struct level *side, struct sql_name name,
                      struct sql_expr *expr, size_t *index_out)
{
    const struct field *field = NULL;
    size_t count = field_find(resolver, side, name, MATCH_COLUMN, &field);
    if (count == 0)
        count = field_find(resolver, side, name, MATCH_LOOSELY, &field);
    if (count != 1)
        return refuse(resolver, name.at,
                      "each side of this join must have exactly one column \"%.64s\". Write the "
                      "condition with ON.",
                      name.text);
    *index_out = (size_t)(field - side->fields);
    return field_read(resolver, field, false, expr) &&
           (expr->kind != EXPR_COLUMN ||
            forbid_encrypted(resolver, expr->reference->origin, name.at));
}

/* Gives `first` every alternative that `second` has, after its own. */
static bool chain_fields(struct resolver *resolver, struct field *first, struct field second)
{
    for (bool last = false; !last;) {
        struct field *copy = arena_alloc(resolver->arena, sizeof *copy);
        if (copy == NULL)
            return fail_memory(resolver->err);
        last = first->fallback == NULL;
        *copy = last ? second : *first->fallback;
        first->fallback = copy;
        first = copy;
    }
    return true;
}

/* Makes one field of the two, and takes the name away from the one that is dropped. */
static bool merge_pair(struct resolver *resolver, enum sql_join join, struct field *left,
                       struct field *right)
{
    if (join == JOIN_RIGHT)
        *left = *right;
    if (join == JOIN_FULL && !chain_fields(resolver, left, *right))
        return false;
    right->name = NULL;
    return true;
}

static int compare_places(const void *a, const void *b)
{
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    return (left > right) - (left < right);
}

/* In a star, SQLite leaves a merged column in its place, and the others put it first: MySQL in the
 * order of its table, and not of the USING. The rest follow from `leading` on, and around. */
static bool arrange_fields(struct resolver *resolver, struct level *level, size_t first,
                           size_t leading, size_t *merged, size_t merged_count)
{
    if (sql_is_mysql(resolver->dialect))
        qsort(merged, merged_count, sizeof *merged, compare_places);
    size_t count = level->field_count - first;
    struct field *before = arena_array(resolver->arena, count, sizeof *before);
    if (before == NULL)
        return fail_memory(resolver->err);
    memcpy(before, level->fields + first, count * sizeof *before);
    level->field_count = first;
    for (size_t i = 0; resolver->dialect != DIALECT_SQLITE && i < merged_count; i++) {
        if (!add_field(resolver, level, before[merged[i] - first]))
            return false;
        before[merged[i] - first].name = NULL;
    }
    for (size_t i = 0; i < count; i++) {
        struct field field = before[(leading - first + i) % count];
        if (field.name != NULL && !add_field(resolver, level, field))
            return false;
    }
    return true;
}

static bool resolve_using(struct resolver *resolver, struct level *level, struct sides sides,
                          struct sql_source *join)
{
    size_t count = join->using.count;
    struct sql_expr *all = expr_new(resolver, EXPR_INFIX, join->at, count);
    size_t *lefts = arena_array(resolver->arena, 2 * count, sizeof *lefts);
    if (all == NULL || lefts == NULL)
        return fail_memory(resolver->err);
    size_t *rights = lefts + count;
    for (size_t i = 0; i < count; i++) {
        struct sql_name name = join->using.items[i];
        struct sql_expr *equal = expr_new(resolver, EXPR_INFIX, name.at, 2);
        if (equal == NULL ||
            !read_side(resolver, &sides.left, name, equal->args.items[0], &lefts[i]) ||
            !read_side(resolver, &sides.right, name, equal->args.items[1], &rights[i]))
            return false;
        equal->words = "=";
        all->args.items[i] = equal;
    }
    all->words = "AND";
    join->on = count == 1 ? all->args.items[0] : all;

    /* MySQL reads a RIGHT JOIN as the LEFT JOIN with its sides swapped. */
    bool swaps = join->join == JOIN_RIGHT && sql_is_mysql(resolver->dialect);
    size_t *kept = swaps ? rights : lefts, *dropped = swaps ? lefts : rights;
    for (size_t i = 0; i < count; i++) {
        if (level->fields[dropped[i]].name == NULL)
            return refuse(resolver, join->using.items[i].at, "USING names this column twice.");
        if (!merge_pair(resolver, swaps ? JOIN_LEFT : join->join, &level->fields[kept[i]],
                        &level->fields[dropped[i]]))
            return false;
    }
    return count_columns(resolver, level->field_count, join->at) &&
           arrange_fields(resolver, level, sides.left.first_field,
                          swaps ? sides.right.first_field : sides.left.first_field, kept, count);
}

static bool resolve_join(struct resolver *resolver, struct level *level, struct sql_source *join)
{
    size_t first_source = level->source_count, first_field = level->field_count;
    if (!resolve_source(resolver, level, join->left))
        return false;
    size_t middle = level->field_count;
    if (join->join == JOIN_CROSS_APPLY || join->join == JOIN_OUTER_APPLY)
        join->right->lateral = true;
    if (!resolve_source(resolver, level, join->right))
        return false;

    struct level inside = *level;
    inside.first_source = first_source;
    inside.first_field = first_field;
    struct sides sides = { inside, inside };
    sides.left.field_count = sides.right.first_field = middle;
    if (join->natural && !list_shared_names(resolver, sides, join))
        return false;
    if (join->natural && join->using.count == 0)
        return refuse(
            resolver, join->at,
            "the sides of this NATURAL JOIN share no column. Write the condition with ON.");
    return join->using.count > 0 ? resolve_using(resolver, level, sides, join)
                                 : resolve_expr(resolver, &inside, join->on);
}

bool resolve_source(struct resolver *resolver, struct level *level, struct sql_source *source)
{
    return source->kind == SOURCE_JOIN ? resolve_join(resolver, level, source)
                                       : resolve_leaf(resolver, level, source);
}
