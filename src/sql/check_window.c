#include "sql/check.h"

#include "sql/inspect.h"
#include "sql/question.h"

#include <string.h>

static const struct sql_window *window_of(const struct sql_expr *expr)
{
    return expr->kind == EXPR_CALL ? expr->call->over : NULL;
}

/* A running total does, and a total over the whole partition does not. */
static bool frame_needs_order(const struct sql_window *window)
{
    return window->frame_words != NULL && strcmp(window->frame_words, "ROWS") == 0 &&
           !(text_starts_with(window->start.words, "UNBOUNDED") && window->end.words != NULL &&
             text_starts_with(window->end.words, "UNBOUNDED"));
}

static bool lacks_order(const struct sql_expr *expr)
{
    const struct sql_window *window = window_of(expr);
    bool needs_order = window != NULL && expr->call->function->kind == FUNCTION_WINDOW;
    for (; window != NULL; window = window->base_window) {
        if (window->order.count > 0)
            return false;
        needs_order = needs_order || frame_needs_order(window);
    }
    return needs_order;
}

static bool report_unordered(void *context, const struct sql_expr *expr)
{
    struct buf *message = context;
    if (message->size == 0 && lacks_order(expr))
        buf_printf(message,
                   "%s depends on the order of the rows, but its OVER clause has no ORDER BY, so "
                   "its values are arbitrary and can change from one run to the next.",
                   expr->call->function->name);
    return message->size == 0;
}

void sql_check_window_order(const struct sql_check *check, struct buf *message)
{
    sql_walk_query(&(struct sql_visitor){ .expr = report_unordered, .context = message },
                   check->statement->query);
}

struct ranking {
    bool overall;   /* something ranks or cuts all the rows together */
    bool per_group; /* something could do so group by group */
};

static bool note_query(void *context, const struct sql_query *query)
{
    struct ranking *ranking = context;
    ranking->overall |= query->limit != NULL;
    ranking->per_group |= query->distinct_on.count > 0 || query->kind == QUERY_SET;
    return true;
}

static bool note_expr(void *context, const struct sql_expr *expr)
{
    struct ranking *ranking = context;
    ranking->per_group |= expr->kind == EXPR_COLUMN && expr->reference->correlated;
    for (const struct sql_window *window = window_of(expr); window != NULL;
         window = window->base_window) {
        ranking->overall |= expr->call->function->kind == FUNCTION_WINDOW;
        ranking->per_group |= window->partition.count > 0;
    }
    return true;
}

static bool note_source(void *context, const struct sql_source *source)
{
    struct ranking *ranking = context;
    ranking->per_group |=
        source->lateral || source->join == JOIN_CROSS_APPLY || source->join == JOIN_OUTER_APPLY;
    return true;
}

static bool is_extreme(const struct sql_expr *expr)
{
    return sql_calls_any(expr, "MIN,MAX,");
}

void sql_check_partition(const struct sql_check *check, struct buf *message)
{
    enum question_ranking asked = question_ranking(check->question_text, check->question);
    if (asked == RANKS_NO_GROUPS)
        return;
    const struct sql_query *query = check->statement->query;
    struct ranking ranking = { 0 };
    sql_walk_query(&(struct sql_visitor){ note_query, note_source, note_expr, &ranking }, query);
    if (ranking.per_group)
        return;
    if (asked == RANKS_ONE_PER_GROUP &&
        (!ranking.overall || (query->group.count > 0 && sql_holds(query, is_extreme))))
        return;
    buf_add(message, "The question seems to ask for the top rows within each group, but the query "
                     "does not rank each group separately (it has no PARTITION BY), so it answers "
                     "a different question.");
}
