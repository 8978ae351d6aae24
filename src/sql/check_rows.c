/* The checks on how many rows came back. */
#include "sql/check.h"

#include "sql/inspect.h"
#include "sql/question.h"
#include "sql/trace.h"

enum {
    MANY_ROWS = 1000,
    MOST_LEADERS = 25, /* a longer list is not what "the top clubs" means */
};

/* The query whose rows a plain SELECT ... FROM (query) hands on, or NULL. */
static const struct sql_query *wrapped_query(const struct sql_query *query)
{
    if (query->kind == QUERY_NESTED)
        return query->operands[0];
    if (query->kind != QUERY_SELECT || query->from == NULL || query->where != NULL ||
        query->distinct || sql_is_grouped(query))
        return NULL;
    return sql_source_query(query->from);
}

/* What one value of a one-row result says of the rows that it was computed from. */
struct emptiness {
    const struct db_value *value;
    bool null_for_zero_divisor;
    bool has_default; /* a COALESCE stands between the aggregate and the value */
    bool empty, not_empty;
};

static bool weigh(void *context, const struct sql_expr *expr)
{
    struct emptiness *e = context;
    bool is_null = e->value->type == DB_NULL;
    if (sql_is_aggregate(expr)) {
        bool zero_of_nothing = e->has_default || sql_calls_any(expr, "COUNT,COUNT_BIG,TOTAL,");
        *(is_null || zero_of_nothing ? &e->empty : &e->not_empty) = true;
        return false;
    }
    e->has_default |= sql_calls_any(expr, "COALESCE,IFNULL,ISNULL,");
    /* Equal counts have a difference of 0, and a division can be NULL for a reason of its own. */
    if (is_null ? sql_is_infix(expr, "/") && e->null_for_zero_divisor &&
                      expr->args.items[1]->kind != EXPR_NUMBER &&
                      !sql_is_call(expr->args.items[1], "NULLIF")
                : sql_is_any_infix(expr, "-,%,/,*,=,<>,<,>,<=,>=,"))
        return false;
    return expr->kind != EXPR_CASE;
}

static bool is_nothing(const struct db_value *value)
{
    return value->type == DB_NULL || (db_type_is_number(value->type) && sql_is_zero(value->data));
}

static bool note_aggregate(void *context, const struct sql_expr *expr)
{
    *(bool *)context |= sql_is_aggregate(expr);
    return true;
}

static bool summarises_nothing(const struct sql_check *check)
{
    const struct sql_query *query = check->statement->query;
    const struct sql_query *inner = query;
    while (wrapped_query(inner) != NULL)
        inner = wrapped_query(inner);
    if (inner->kind != QUERY_SELECT || inner->group.count > 0 ||
        (inner->from != NULL && !sql_is_grouped(inner)))
        return false;
    enum sql_dialect dialect = check->statement->dialect;
    struct emptiness e = { .null_for_zero_divisor = sql_zero_divisor_gives_null(dialect) };
    struct sql_trace weighing = { .visit = weigh, .context = &e };
    struct sql_trace finding = { .visit = note_aggregate, .context = &e.not_empty };
    for (size_t i = 0; i < check->rows->column_count; i++) {
        e.value = &check->rows->values[i];
        e.has_default = false;
        sql_trace_output(is_nothing(e.value) ? &weighing : &finding, query, i);
    }
    return e.empty && !e.not_empty && !weighing.gave_up && !finding.gave_up;
}

void sql_check_zero_rows(const struct sql_check *check, struct buf *message)
{
    if (check->rows->more)
        return;
    if (check->rows->count == 0)
        buf_add(message, "No rows matched.");
    else if (check->rows->count == 1 && summarises_nothing(check))
        buf_add(message, "No rows with a value matched, so this result summarises nothing.");
    else
        return;
    buf_add(message, " That may be the answer, or a filter or join may be wrong.");
}

static bool note_grouping(void *context, const struct sql_query *query)
{
    *(bool *)context |= query->group.count > 0;
    return true;
}

/* A cap can hide how many rows there were, so reaching it counts as many if nothing is grouped. */
void sql_check_many_rows(const struct sql_check *check, struct buf *message)
{
    const struct db_rows *rows = check->rows;
    if ((rows->count < MANY_ROWS && !rows->more) || !question_asks_for_summary(check->question))
        return;
    bool grouped = false;
    sql_walk_query(&(struct sql_visitor){ .query = note_grouping, .context = &grouped },
                   check->statement->query);
    if (grouped && (rows->count < MANY_ROWS || question_asks_for_breakdown(check->question)))
        return;
    buf_printf(message,
               "The question asks for a count, total or average, but the query returned %s%zu "
               "row%s. %s",
               rows->more ? "more than " : "", rows->count, text_plural(rows->count),
               grouped ? "Its GROUP BY may list too much."
                       : "It may be missing a GROUP BY, or the COUNT, SUM or AVG itself.");
}

static bool limit_is_meant(const struct sql_check *check, const struct sql_query *query,
                           int64_t limit)
{
    if (question_names_number(check->question, limit))
        return true;
    if (limit == 1 && sql_is_one_group(query))
        return true;
    return query->order.count > 0 &&
           (limit == 1 || (limit <= MOST_LEADERS && question_asks_for_leaders(check->question)));
}

void sql_check_limit(const struct sql_check *check, struct buf *message)
{
    const struct sql_query *query = check->statement->query;
    while (query != NULL && query->limit == NULL)
        query = wrapped_query(query);
    int64_t limit;
    size_t count = check->rows->count;
    if (query == NULL || !sql_row_limit(query, &limit) || count == 0 || (uint64_t)limit != count ||
        limit_is_meant(check, query, limit))
        return;
    buf_printf(message,
               "The query stops at %zu row%s and returned exactly that many, so there may be "
               "more. Do not take %zu as the total.",
               count, text_plural(count), count);
}
