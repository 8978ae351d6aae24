#include "sql/shortcut.h"

#include "sql/hazard.h"
#include "sql/node.h"
#include "sql/walk.h"

/* How many equalities a condition is carried across: from an order to its lines to their parts. */
enum { HOPS = 3 };

struct search {
    enum sql_dialect dialect;
    struct sql_shortcuts *lists;
    bool carries; /* false while gathering the conditions as written */
};

/* The ids of the sources whose rows a condition may remove. */
struct span {
    size_t first, past;
};

static bool is_table_column(const struct sql_expr *expr)
{
    return expr->kind == EXPR_COLUMN && !expr->reference->correlated &&
           expr->reference->source->table != NULL;
}

static bool may_filter(struct span span, const struct sql_expr *expr)
{
    return is_table_column(expr) && expr->reference->source->id >= span.first &&
           expr->reference->source->id < span.past;
}

static void add(const struct search *search, const struct sql_expr *column,
                const struct sql_expr *test, const struct sql_expr *subject)
{
    struct sql_shortcuts *list = &search->lists[column->reference->source->id];
    size_t index = column->reference->index;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].test == test && list->items[i].index == index)
            return;
    if (list->count < SHORTCUTS_PER_TABLE)
        list->items[list->count++] = (struct sql_shortcut){ test, subject, index };
}

/* MySQL and MariaDB let no derived table see an enclosing query. */
static bool is_fixed(const struct search *search, const struct sql_expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->reference->correlated && !sql_is_mysql(search->dialect);
    for (size_t i = 0; expr->kind == EXPR_ROW && i < expr->args.count; i++)
        if (!is_fixed(search, expr->args.items[i]))
            return false;
    return expr->kind == EXPR_ROW || sql_is_literal(expr);
}

static void gather(const struct search *search, struct span span, const struct sql_expr *test)
{
    const struct sql_expr *subject = NULL;
    for (size_t i = 0; i < test->args.count; i++) {
        if (is_fixed(search, test->args.items[i]))
            continue;
        /* NOT BETWEEN can be true of a NULL bound, so only the first argument is safe there. */
        if (subject != NULL || (i > 0 && test->args.count > 2))
            return;
        subject = test->args.items[i];
    }
    if (subject != NULL && may_filter(span, subject))
        add(search, subject, test, subject);
}

/* Only for types whose equal values pass the same tests, whatever the collation or the width. */
static bool are_interchangeable(const struct db_column *a, const struct db_column *b)
{
    return (a->type == DB_INTEGER || a->type == DB_UUID) && a->type == b->type &&
           a->bits == b->bits && a->traits == b->traits;
}

static void carry(const struct search *search, struct span span, const struct sql_expr *from,
                  const struct sql_expr *to)
{
    if (!is_table_column(from) || !may_filter(span, to) ||
        !are_interchangeable(from->reference->origin.column->db, to->reference->origin.column->db))
        return;
    const struct sql_shortcuts *known = &search->lists[from->reference->source->id];
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].index == from->reference->index)
            add(search, to, known->items[i].test, known->items[i].subject);
}

static void visit_condition(const struct search *search, struct span span,
                            const struct sql_expr *condition)
{
    if (sql_is_infix(condition, "AND")) {
        for (size_t i = 0; i < condition->args.count; i++)
            visit_condition(search, span, condition->args.items[i]);
    } else if (condition == NULL || !sql_is_plain_comparison(search->dialect, condition)) {
        return;
    } else if (!search->carries) {
        gather(search, span, condition);
    } else if (sql_is_infix(condition, "=")) {
        carry(search, span, condition->args.items[0], condition->args.items[1]);
        carry(search, span, condition->args.items[1], condition->args.items[0]);
    }
}

static bool visit_query(void *context, const struct sql_query *query)
{
    visit_condition(context, (struct span){ 0, SIZE_MAX }, query->where);
    return true;
}

/* An outer join keeps every row of its outer side, whatever its condition says. */
static bool visit_source(void *context, const struct sql_source *source)
{
    if (source->kind != SOURCE_JOIN || source->join == JOIN_FULL)
        return true;
    const struct sql_source *first_right = source->right;
    while (first_right->kind == SOURCE_JOIN)
        first_right = first_right->left;
    struct span span = { source->join == JOIN_LEFT ? first_right->id : 0,
                         source->join == JOIN_RIGHT ? first_right->id : SIZE_MAX };
    visit_condition(context, span, source->on);
    return true;
}

const struct sql_shortcuts *sql_find_shortcuts(const struct sql_statement *statement,
                                               struct arena *arena)
{
    struct search search = { .dialect = statement->dialect,
                             .lists = arena_array(arena, statement->source_count,
                                                  sizeof *search.lists) };
    const struct sql_visitor visitor = { .query = visit_query,
                                         .source = visit_source,
                                         .context = &search };
    for (int pass = 0; search.lists != NULL && pass <= HOPS; pass++) {
        search.carries = pass > 0;
        sql_walk_query(&visitor, statement->query);
    }
    return search.lists;
}
