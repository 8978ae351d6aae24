/* A total is sound if a row that it adds up, within one group, meets at most one row of every other
 * source. */
#include "sql/check.h"

#include "sql/grain.h"
#include "sql/inspect.h"

struct audit {
    const struct sql_check *check;
    struct buf *message;
    struct grain_work work;
    const struct sql_query *select;
    const struct sql_expr *total; /* the aggregate at hand */
};

static bool is_count(const struct sql_expr *expr)
{
    return sql_calls_any(expr, "COUNT,COUNT_BIG,");
}

/* Marks the columns that a value is made of, as opposed to those that only decide on it. */
static void mark_summed(struct grain *grain, const struct sql_expr *expr)
{
    expr = sql_meaning(expr);
    struct grain_member *member =
        grain_member_of(grain, expr->kind == EXPR_COLUMN ? expr->reference : NULL);
    if (member != NULL)
        member->columns[expr->reference->index].summed = true;
    for (size_t i = 0; i < expr->args.count; i++)
        if (!sql_only_chooses(expr, i))
            mark_summed(grain, expr->args.items[i]);
}

static bool is_summed(const struct grain_member *member)
{
    for (size_t i = 0; i < member->width; i++)
        if (member->columns[i].summed)
            return true;
    return false;
}

static void add_total(struct audit *audit)
{
    enum { LONGEST_QUOTED = 60 };
    const struct sql_expr *total = audit->total;
    size_t size = total->end - total->at;
    if (size <= LONGEST_QUOTED)
        buf_add_bytes(audit->message, audit->check->statement->text + total->at, size);
    else
        buf_printf(audit->message, "%s(...)", total->call->function->name);
}

static void report(struct audit *audit, const struct grain_member *summed,
                   const struct grain_member *many)
{
    const char *repeated = sql_source_title(summed->source);
    const char *cause = sql_source_title(many->source);
    buf_printf(audit->message, "One row of %s can match several rows of %s, ", repeated, cause);
    buf_add(audit->message, audit->total->call->distinct ? "and " : "so ");
    add_total(audit);
    if (audit->total->call->distinct)
        buf_add(audit->message, " is no cure: it also drops different rows that have equal values");
    else if (sql_is_call(audit->total, "AVG"))
        buf_add(audit->message, " weighs it once for each match and may be skewed");
    else
        buf_add(audit->message, " counts it once for each match and may be too high");
    buf_printf(audit->message,
               ". To count each once, %ssummarise %s before joining it, or test "
               "it with EXISTS.",
               is_count(audit->total) ? "use COUNT(DISTINCT ...), " : "", cause);
}

static void judge_values(struct audit *audit, struct grain *grain);

/* The join may lie in the derived table that the values come from. */
static void judge_inner(struct audit *audit, const struct grain_member *member)
{
    const struct sql_query *query = sql_source_query(member->source);
    struct grain inner;
    if (!grain_is_plain(query) || !grain_open_inner(&audit->work, member, &inner))
        return;
    for (size_t i = 0; i < member->width; i++)
        if (member->columns[i].summed)
            mark_summed(&inner, query->outputs.items[i].expr);
    judge_values(audit, &inner);
}

static void judge_values(struct audit *audit, struct grain *grain)
{
    grain_settle(grain);
    struct grain_member *summed = NULL;
    size_t summed_count = 0;
    bool one_per_group = true;
    for (struct grain_member *m = grain->members; m < grain->members + grain->count; m++) {
        if (is_summed(m)) {
            summed = m;
            summed_count++;
            one_per_group &= m->single;
            m->single = true;
        }
    }
    /* Repeating a group's only row changes no average, and is a way to count its matches. */
    bool repeats_add_up =
        sql_calls_any(audit->total, "SUM,TOTAL,") && !audit->total->call->distinct;
    if (summed == NULL || (one_per_group && !repeats_add_up))
        return;
    const struct grain_member *many = grain_settle(grain);
    if (many != NULL && !grain_gave_up(&audit->work))
        report(audit, summed, many);
    else if (summed_count == 1)
        judge_inner(audit, summed);
}

static void give_keys(struct grain *grain, struct sql_list keys)
{
    for (size_t i = 0; i < keys.count; i++) {
        const struct sql_expr *key = keys.items[i];
        if (sql_is_key_list(key))
            give_keys(grain, key->args);
        else
            grain_give(grain, key);
    }
}

static bool open_group(struct audit *audit, struct grain *grain_out)
{
    if (!grain_open(&audit->work, audit->select, grain_out))
        return false;
    give_keys(grain_out, audit->select->group);
    for (const struct sql_window *w = audit->total->call->over; w != NULL; w = w->base_window)
        give_keys(grain_out, w->partition);
    return true;
}

/* COUNT(*) counts the rows of whichever source decides all the others. There may be none. */
static void judge_row_count(struct audit *audit, size_t member_count)
{
    const struct sql_source *a = NULL;
    const struct sql_source *b = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = member_count; i-- > 0;) {
        struct grain grain;
        if (!open_group(audit, &grain))
            return;
        grain.members[i].single = true;
        const struct grain_member *many = grain_settle(&grain);
        if (many == NULL)
            return;
        size_t loose = 0;
        for (size_t j = 0; j < grain.count; j++)
            loose += !grain.members[j].single;
        if (loose <= fewest) {
            fewest = loose;
            a = grain.members[i].source;
            b = many->source;
        }
    }
    /* A table is joined to itself in order to count pairs. */
    if (a == NULL || grain_gave_up(&audit->work) || (a->table == b->table && a->cte == b->cte))
        return;
    buf_printf(audit->message, "Several rows of %s can match several rows of %s, so ",
               sql_source_title(a), sql_source_title(b));
    add_total(audit);
    buf_add(audit->message, " counts every pairing and may be too high. To count the rows of one, "
                            "summarise the other before joining it, or use COUNT(DISTINCT ...).");
}

static bool judge_total(void *context, const struct sql_expr *expr)
{
    struct audit *audit = context;
    if (audit->message->size > 0 || expr->kind == EXPR_SUBQUERY)
        return false;
    if (!sql_calls_any(expr, "SUM,AVG,COUNT,COUNT_BIG,TOTAL,") || expr->args.count != 1 ||
        (expr->call->over != NULL && sql_is_grouped(audit->select)))
        return true;
    struct grain grain;
    audit->total = expr;
    if ((is_count(expr) && expr->call->distinct) || !open_group(audit, &grain))
        return false;
    enum sql_expr_kind counted = expr->args.items[0]->kind;
    if (is_count(expr) && (counted == EXPR_STAR || counted == EXPR_NUMBER)) {
        judge_row_count(audit, grain.count);
    } else {
        mark_summed(&grain, expr->args.items[0]);
        judge_values(audit, &grain);
    }
    return false;
}

static bool judge_select(void *context, const struct sql_query *query)
{
    struct audit *audit = context;
    if (query->from == NULL || query->from->kind == SOURCE_TABLE)
        return true;
    audit->select = query;
    const struct sql_visitor visitor = { .expr = judge_total, .context = audit };
    for (size_t i = 0; i < query->outputs.count; i++)
        sql_walk_expr(&visitor, query->outputs.items[i].expr);
    sql_walk_expr(&visitor, query->having);
    sql_walk_order(&visitor, query->order);
    return audit->message->size == 0 && !grain_gave_up(&audit->work);
}

void sql_check_fan_out(const struct sql_check *check, struct buf *message)
{
    struct audit audit = {
        .check = check,
        .message = message,
        .work = { .shapes = { .arena = check->arena, .dialect = check->statement->dialect },
                  .semantics = check->semantics },
    };
    sql_walk_query(&(struct sql_visitor){ .query = judge_select, .context = &audit },
                   check->statement->query);
    message->failed |= audit.work.shapes.failed;
}
