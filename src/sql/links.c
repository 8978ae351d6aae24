/* Judges every comparison in a stitched query that is not a join's own condition. */
#include "sql/linker.h"

#include "base/buf.h"
#include "sql/inspect.h"
#include "sql/refusal.h"

#include <string.h>

void linker_refuse(struct linker *linker, size_t at, const char *reason)
{
    if (!linker->failed)
        sql_set_refusal(linker->err, linker->parts->final->text, at, "%s", reason);
    linker->failed = true;
}

void linker_out_of_memory(struct linker *linker)
{
    if (!linker->failed)
        (void)fail_memory(linker->err);
    linker->failed = true;
}

static void refuse_for_parts(struct linker *linker, size_t at, const char *verb, unsigned parts,
                             const char *advice)
{
    struct buf reason = { .arena = linker->arena };
    buf_printf(&reason, "this %s the parts ", verb);
    for (size_t i = 0, named = 0; i < linker->parts->count; i++)
        if ((parts >> i & 1) != 0)
            buf_printf(&reason, "%s%.30s", named++ > 0 ? " and " : "",
                       linker->parts->items[i].table->title);
    buf_printf(&reason, " on something other than a saved key. %s", advice);
    if (reason.failed)
        linker_out_of_memory(linker);
    else
        linker_refuse(linker, at, buf_text(&reason));
}

void linker_refuse_comparison(struct linker *linker, size_t at, unsigned parts)
{
    refuse_for_parts(linker, at, "compares", parts,
                     "Select all of a key's columns unchanged in each part, and join them with = "
                     "and AND, or with IN, with no CAST or OR. Join tables of one database inside "
                     "one part. Once a key has paired the rows, other comparisons may filter them; "
                     "put a further = beside a key between the same two parts.");
}

static unsigned parts_of(struct lineage lineage)
{
    return lineage.rows | lineage.summaries;
}

static bool span_parts(unsigned a, unsigned b)
{
    return a != 0 && b != 0 && ((a | b) & ((a | b) - 1)) != 0;
}

/* Whether setting the two against each other matches rows of one part with another part. */
static bool crosses(struct lineage a, struct lineage b)
{
    return (a.rows | b.rows) != 0 && span_parts(parts_of(a), parts_of(b));
}

static struct lineage of_value(struct linker *linker, struct key_value value)
{
    return value.query == NULL ? lineage_of(&linker->lineages, value.expr)
                               : linker->lineages.queries[value.query->id].outputs[value.index];
}

static size_t width_of(const struct sql_expr *expr)
{
    if (expr->kind == EXPR_SUBQUERY && expr->words == NULL)
        return expr->query->outputs.count;
    return expr->kind == EXPR_ROW ? expr->args.count : 1;
}

static struct key_value item_of(const struct sql_expr *expr, size_t index)
{
    if (expr->kind == EXPR_SUBQUERY && expr->words == NULL)
        return (struct key_value){ NULL, expr->query, index };
    return (struct key_value){ .expr = expr->kind == EXPR_ROW ? expr->args.items[index] : expr };
}

/* A blended value hides a comparison of its own, as in a.x - b.y = 0. */
static unsigned pair_values(struct linker *linker, struct key_value left, struct key_value right,
                            struct key_pairs *pairs)
{
    struct lineage a = of_value(linker, left);
    struct lineage b = of_value(linker, right);
    if (!crosses(a, b) && !a.blended && !b.blended)
        return 0;
    key_pairs_add(pairs, left, right);
    return parts_of(a) | parts_of(b);
}

unsigned linker_pair_up(struct linker *linker, const struct sql_expr *left,
                        const struct sql_expr *right, struct key_pairs *pairs)
{
    unsigned parts = 0;
    for (size_t i = 0; i < width_of(left) && i < width_of(right); i++)
        parts |= pair_values(linker, item_of(left, i), item_of(right, i), pairs);
    return parts;
}

/* A one-row aggregate is paired with nothing, so a match with it is a look-up. */
static bool only_filters(struct linker *linker, const struct sql_expr *expr)
{
    return lineage_of(&linker->lineages, expr).summaries == 0 && linker_is_paired(linker, expr);
}

static bool is_accepted(const struct linker *linker, const struct sql_expr *expr)
{
    for (size_t i = 0; i < linker->accepted.count; i++)
        if (linker->accepted.items[i] == expr)
            return true;
    return false;
}

/* A test against a subquery's values pairs no rows, so it may stand anywhere if it is on a key. */
static void judge_match(struct linker *linker, const struct sql_expr *expr,
                        const struct sql_expr *left, const struct sql_expr *right)
{
    struct key_pairs pairs = { 0 };
    unsigned parts = linker_pair_up(linker, left, right, &pairs);
    bool looks_up = sql_is_any_infix(expr, "=,<>,IN,NOT IN,") &&
                    (left->kind == EXPR_SUBQUERY || right->kind == EXPR_SUBQUERY);
    if (parts != 0 &&
        !(looks_up ? key_tracer_accepts(&linker->tracer, &pairs) : is_accepted(linker, expr)) &&
        !only_filters(linker, expr))
        linker_refuse_comparison(linker, expr->at, parts);
}

/* Sets the first argument against each of the others. */
static void judge_arguments(struct linker *linker, const struct sql_expr *expr, bool orders)
{
    struct lineage first = lineage_of(&linker->lineages, expr->args.items[0]);
    for (size_t i = 1; i < expr->args.count; i++) {
        struct lineage other = lineage_of(&linker->lineages, expr->args.items[i]);
        if (orders ? span_parts(first.rows, other.rows) && !linker_is_paired(linker, expr)
                   : crosses(first, other) && !only_filters(linker, expr))
            linker_refuse_comparison(linker, expr->at, parts_of(first) | parts_of(other));
    }
}

/* A number that stands as a condition is compared with zero. */
static void judge_truth(struct linker *linker, const struct sql_expr *expr)
{
    struct lineage value =
        expr != NULL ? lineage_of(&linker->lineages, expr) : (struct lineage){ 0 };
    if (value.blended && !only_filters(linker, expr))
        linker_refuse_comparison(linker, expr->at, parts_of(value));
}

static void judge_case(struct linker *linker, const struct sql_expr *expr)
{
    const struct sql_expr *subject = expr->args.items[0]->lead == NULL ? expr->args.items[0] : NULL;
    for (size_t i = 0; i < expr->args.count; i++) {
        const struct sql_expr *arg = expr->args.items[i];
        if (arg->lead == NULL || strcmp(arg->lead, "WHEN") != 0)
            continue;
        if (subject != NULL)
            judge_match(linker, expr, subject, arg);
        else
            judge_truth(linker, arg);
    }
}

static void judge_infix(struct linker *linker, const struct sql_expr *expr)
{
    struct sql_list args = expr->args;
    if (sql_is_any_infix(expr, "AND,OR,")) {
        for (size_t i = 0; i < args.count; i++)
            judge_truth(linker, args.items[i]);
    } else if (sql_is_any_infix(expr, "<,<=,>,>=,BETWEEN,NOT BETWEEN,")) {
        judge_arguments(linker, expr, true);
    } else if (sql_is_any_infix(expr, "IN,NOT IN,") && args.items[1]->kind == EXPR_ROW) {
        for (size_t i = 0; i < args.items[1]->args.count; i++)
            judge_match(linker, expr, args.items[0], args.items[1]->args.items[i]);
    } else if (!sql_is_any_infix(expr, "+,-,*,/,%,||,&,|,<<,>>,->,->>,")) {
        judge_match(linker, expr, args.items[0], args.items[1]);
    }
}

/* Grouping rows that a UNION stacked matches them with each other, as a join would. */
static void note_grouped(struct linker *linker, struct key_value value, struct key_pairs *pairs,
                         unsigned *parts)
{
    struct lineage lineage = of_value(linker, value);
    if (lineage.stacked) {
        key_pairs_add(pairs, value, value);
        *parts |= lineage.rows;
    }
}

static void judge_grouped(struct linker *linker, size_t at, const struct key_pairs *pairs,
                          unsigned parts)
{
    if (!key_tracer_accepts(&linker->tracer, pairs))
        refuse_for_parts(linker, at, "groups together rows of", parts,
                         "Summarise each part by itself, and then stack the results with UNION ALL "
                         "and a label for each.");
}

static void judge_grouping(struct linker *linker, struct sql_list keys)
{
    struct key_pairs pairs = { 0 };
    unsigned parts = 0;
    for (size_t i = 0; i < keys.count; i++)
        note_grouped(linker, (struct key_value){ .expr = keys.items[i] }, &pairs, &parts);
    if (parts != 0)
        judge_grouped(linker, keys.items[0]->at, &pairs, parts);
}

static void judge_call(struct linker *linker, const struct sql_expr *expr)
{
    if (expr->args.count > 1 && sql_calls_any(expr, "NULLIF,INSTR,LIKE,GLOB,REPLACE,"))
        judge_arguments(linker, expr, false);
    if (expr->args.count > 0 && sql_is_call(expr, "IIF"))
        judge_truth(linker, expr->args.items[0]);
    if (expr->call->distinct)
        judge_grouping(linker, expr->args);
    for (const struct sql_window *w = expr->call->over; w != NULL; w = w->base_window)
        judge_grouping(linker, w->partition);
    judge_truth(linker, expr->call->filter);
}

static bool judge_expr(void *context, const struct sql_expr *expr)
{
    struct linker *linker = context;
    if (expr->kind == EXPR_INFIX)
        judge_infix(linker, expr);
    else if (expr->kind == EXPR_CASE)
        judge_case(linker, expr);
    else if (expr->kind == EXPR_CALL)
        judge_call(linker, expr);
    else if (expr->kind == EXPR_PREFIX && strcmp(expr->words, "NOT") == 0)
        judge_truth(linker, expr->args.items[0]);
    return !linker->failed;
}

static void judge_set(struct linker *linker, const struct sql_query *set)
{
    for (size_t o = 1; o < set->operand_count && !linker->failed; o++) {
        struct key_pairs pairs = { 0 };
        unsigned parts = 0;
        for (size_t i = 0; i < set->outputs.count; i++)
            parts |= pair_values(linker, (struct key_value){ NULL, set->operands[0], i },
                                 (struct key_value){ NULL, set->operands[o], i }, &pairs);
        if (!key_tracer_accepts(&linker->tracer, &pairs))
            linker_refuse_comparison(linker, set->operands[o]->at, parts);
    }
}

static void judge_distinct(struct linker *linker, const struct sql_query *query)
{
    struct key_pairs pairs = { 0 };
    unsigned parts = 0;
    for (size_t i = 0; i < query->outputs.count; i++)
        note_grouped(linker, (struct key_value){ NULL, query, i }, &pairs, &parts);
    judge_grouped(linker, query->at, &pairs, parts);
}

static bool join_query(void *context, const struct sql_query *query)
{
    struct linker *linker = context;
    if (query->kind == QUERY_SELECT)
        linker_join_select(linker, query);
    return !linker->failed;
}

static bool note_subquery(void *context, const struct sql_expr *expr)
{
    struct select_facts *selects = ((struct linker *)context)->selects;
    if (sql_is_any_infix(expr, "IN,NOT IN,") && expr->args.items[1]->kind == EXPR_SUBQUERY)
        selects[expr->args.items[1]->query->id].is_list = true;
    else if (expr->kind == EXPR_SUBQUERY && expr->words == NULL)
        selects[expr->query->id].is_value = !selects[expr->query->id].is_list;
    return true;
}

static bool judge_query(void *context, const struct sql_query *query)
{
    struct linker *linker = context;
    bool is_set = query->kind == QUERY_SET;
    if (is_set && !text_starts_with(query->words, "UNION"))
        judge_set(linker, query);
    if (query->distinct || (is_set && strcmp(query->words, "UNION") == 0))
        judge_distinct(linker, query);
    if (query->kind == QUERY_SELECT) {
        const struct select_facts *facts = &linker->selects[query->id];
        for (size_t i = 0; i < facts->condition_count; i++)
            judge_truth(linker, facts->conditions[i].expr);
        judge_truth(linker, query->having);
        judge_grouping(linker, query->group);
    }
    return !linker->failed;
}

bool sql_find_links(const struct sql_parts *parts, struct arena *arena, struct sql_links *links_out,
                    struct error *err)
{
    const struct sql_statement *final = parts->final;
    struct linker *linker = arena_alloc(arena, sizeof *linker);
    if (linker == NULL)
        return fail_memory(err);
    linker->parts = parts;
    linker->arena = arena;
    linker->err = err;
    linker->tracer = (struct key_tracer){ .parts = parts, .arena = arena };
    linker->selects = arena_array(arena, final->query_count, sizeof *linker->selects);
    linker->owners = arena_array(arena, final->source_count, sizeof(struct sql_query *));
    linker->groups = arena_array(arena, final->source_count + 1, sizeof *linker->groups);
    linker->partners = arena_array(arena, final->source_count, sizeof *linker->partners);
    if (linker->selects == NULL || linker->owners == NULL || linker->groups == NULL ||
        linker->partners == NULL)
        return fail_memory(err);
    if (!lineages_find(parts, arena, &linker->lineages, err))
        return false;
    sql_walk_query(
        &(struct sql_visitor){ .query = join_query, .expr = note_subquery, .context = linker },
        final->query);
    sql_walk_query(
        &(struct sql_visitor){ .query = judge_query, .expr = judge_expr, .context = linker },
        final->query);
    /* Last, since a comparison that was meant as the join is the better thing to point at. */
    if (linker->unjoined != NULL)
        linker_refuse(linker, linker->unjoined->at,
                      "no saved key joins this to the other parts of its query, so every row would "
                      "meet every row. Join it with = on a saved key. Only an aggregate with no "
                      "GROUP BY needs none.");
    if (linker->tracer.failed)
        linker_out_of_memory(linker);
    return !linker->failed && linker_describe(linker, links_out);
}
