/* Describes each join between parts, so that its rows can be counted and the counts judged. */
#include "sql/linker.h"

#include "sql/inspect.h"

struct describing {
    struct linker *linker;
    struct sql_cte *ctes; /* all of the statement's; their printed names never clash */
    size_t cte_count;
    struct sql_link *links;
    unsigned behind[MOST_LINKS][2]; /* the parts on each side of a joint, however far */
    const struct sql_query *select; /* whose totals are being read */
};

static bool gather_ctes(void *context, const struct sql_query *query)
{
    struct describing *d = context;
    for (size_t i = 0; i < query->cte_count; i++) {
        struct sql_cte *all = arena_extend(d->linker->arena, d->ctes, d->cte_count, sizeof *all);
        if (all == NULL) {
            linker_out_of_memory(d->linker);
            return false;
        }
        all[d->cte_count++] = query->ctes[i];
        d->ctes = all;
    }
    return true;
}

struct reach {
    const struct sql_source *from;
    bool leaves;
};

static bool note_reach(void *context, const struct sql_expr *expr)
{
    struct reach *reach = context;
    reach->leaves |=
        expr->kind == EXPR_SUBQUERY || expr->kind == EXPR_OUTPUT ||
        (expr->kind == EXPR_COLUMN && !linker_holds(reach->from, expr->reference->source));
    return !reach->leaves;
}

static bool reads_only(const struct sql_expr *expr, const struct sql_source *from)
{
    struct reach reach = { from, false };
    sql_walk_expr(&(struct sql_visitor){ .expr = note_reach, .context = &reach }, expr);
    return !reach.leaves;
}

/* The least of a FROM clause that has the key: one source, but for the key of a FULL JOIN. */
static struct sql_source *narrow(struct sql_source *from, const struct sql_expr *key)
{
    if (from->kind == SOURCE_JOIN && reads_only(key, from->left))
        return narrow(from->left, key);
    if (from->kind == SOURCE_JOIN && reads_only(key, from->right))
        return narrow(from->right, key);
    return from;
}

static struct sql_expr *new_filter(struct arena *arena, const struct select_facts *facts,
                                   const struct sql_source *from)
{
    struct sql_expr *nodes = arena_array(arena, 2, sizeof *nodes);
    struct sql_expr **args =
        arena_array(arena, facts->condition_count + 1, sizeof(struct sql_expr *));
    if (nodes == NULL || args == NULL)
        return NULL;
    nodes[0] = (struct sql_expr){ .kind = EXPR_INFIX, .words = "AND", .args = { args, 1 } };
    nodes[1] = (struct sql_expr){ .kind = EXPR_NUMBER, .words = "1" };
    args[0] = &nodes[1];
    for (size_t i = 0; i < facts->condition_count; i++) {
        const struct condition *condition = &facts->conditions[i];
        const struct sql_source *join = condition->outer_join;
        bool filters = join == NULL ||
                       (join->join == JOIN_LEFT && linker_holds(join->right, from)) ||
                       (join->join == JOIN_RIGHT && linker_holds(join->left, from));
        if (filters && reads_only(condition->expr, from))
            args[nodes->args.count++] = (struct sql_expr *)condition->expr;
    }
    return nodes;
}

static const struct sql_statement *new_probe(const struct describing *d, const struct joint *joint,
                                             size_t side)
{
    struct linker *linker = d->linker;
    const struct sql_query *owner = linker->owners[joint->sources[side]->id];
    size_t width = joint->pairs.count;
    struct sql_statement *probe = arena_alloc(linker->arena, sizeof *probe);
    struct sql_query *query = arena_alloc(linker->arena, sizeof *query);
    struct sql_output *outputs = arena_array(linker->arena, width + 1, sizeof *outputs);
    if (probe == NULL || query == NULL || outputs == NULL)
        return NULL;
    for (size_t i = 0; i < width; i++)
        outputs[i].expr = (struct sql_expr *)sql_meaning(joint->pairs.sides[side][i].expr);
    *query = (struct sql_query){ .ctes = d->ctes,
                                 .cte_count = d->cte_count,
                                 .outputs = { outputs, width + 1 },
                                 .from = narrow(owner->from, outputs[0].expr) };
    outputs[width].expr = new_filter(linker->arena, &linker->selects[owner->id], query->from);
    *probe = *linker->parts->final;
    probe->query = query;
    return outputs[width].expr != NULL ? probe : NULL;
}

static bool is_counted(const struct joint *joint, const struct sql_expr *condition)
{
    for (size_t i = 0; sql_is_infix(condition, "=") && i < joint->pairs.count; i++)
        for (size_t s = 0; s < 2; s++)
            if (condition->args.items[0] == joint->pairs.sides[s][i].expr ||
                condition->args.items[0]->kind == EXPR_ROW)
                return true;
    return false;
}

static bool is_filtered(struct linker *linker, const struct joint *joint)
{
    const struct select_facts *facts = &linker->selects[joint->select->id];
    for (size_t i = 0; i < facts->condition_count; i++) {
        const struct sql_expr *condition = facts->conditions[i].expr;
        unsigned rows = lineage_of(&linker->lineages, condition).rows;
        if ((rows & lineage_rows(&linker->lineages, joint->sources[0])) != 0 &&
            (rows & lineage_rows(&linker->lineages, joint->sources[1])) != 0 &&
            !is_counted(joint, condition))
            return true;
    }
    return false;
}

/* `crossed` has a bit for each joint that has been followed. */
static unsigned parts_behind(struct linker *linker, const struct sql_source *source,
                             uint64_t *crossed)
{
    unsigned parts = lineage_rows(&linker->lineages, source);
    for (size_t j = 0; j < linker->joint_count; j++) {
        const struct joint *joint = &linker->joints[j];
        for (size_t s = 0; s < 2; s++) {
            if (joint->multiplies && joint->sources[s] == source && (*crossed >> j & 1) == 0) {
                *crossed |= UINT64_C(1) << j;
                parts |= parts_behind(linker, joint->sources[1 - s], crossed);
            }
        }
    }
    return parts;
}

/* A total of values from both sides, such as quantity times price, is meant for each pair. */
static void note_term(struct describing *d, const struct sql_expr *total,
                      const struct sql_expr *term)
{
    /* SUM(a.x - b.y) is SUM(a.x) - SUM(b.y). */
    if (sql_calls_any(total, "SUM,TOTAL,") && sql_is_any_infix(term, "+,-,")) {
        for (size_t i = 0; i < term->args.count; i++)
            note_term(d, total, term->args.items[i]);
        return;
    }
    struct lineage summed = lineage_of(&d->linker->lineages, term);
    uint64_t selects = summed.joins | lineage_bit(d->select);
    for (size_t j = 0; j < d->linker->joint_count; j++) {
        for (size_t s = 0; s < 2; s++) {
            struct sql_link_side *side = &d->links[j].sides[s];
            if (side->total == NULL && (selects & lineage_bit(d->linker->joints[j].select)) != 0 &&
                (summed.amounts & ~d->behind[j][s]) == 0 &&
                (summed.amounts & ~d->behind[j][1 - s]) != 0)
                side->total = total;
        }
    }
}

static bool note_total(void *context, const struct sql_expr *expr)
{
    struct describing *d = context;
    if (!sql_calls_any(expr, "SUM,TOTAL,AVG,COUNT,") || expr->args.count != 1 ||
        expr->call->distinct || (expr->call->over != NULL && sql_is_grouped(d->select)))
        return expr->kind != EXPR_SUBQUERY;
    note_term(d, expr, expr->args.items[0]);
    return false;
}

static bool note_totals(void *context, const struct sql_query *query)
{
    struct describing *d = context;
    const struct sql_visitor visitor = { .expr = note_total, .context = d };
    d->select = query;
    for (size_t i = 0; i < query->outputs.count; i++)
        sql_walk_expr(&visitor, query->outputs.items[i].expr);
    sql_walk_expr(&visitor, query->having);
    sql_walk_order(&visitor, query->order);
    return true;
}

bool linker_describe(struct linker *linker, struct sql_links *links_out)
{
    const struct sql_query *query = linker->parts->final->query;
    struct describing d = { .linker = linker };
    d.links = arena_array(linker->arena, linker->joint_count, sizeof *d.links);
    if (d.links == NULL)
        return fail_memory(linker->err);
    sql_walk_query(&(struct sql_visitor){ .query = gather_ctes, .context = &d }, query);
    for (size_t j = 0; j < linker->joint_count; j++) {
        const struct joint *joint = &linker->joints[j];
        d.links[j].key_width = joint->key_width;
        d.links[j].multiplies = joint->multiplies;
        d.links[j].picks_one = joint->picks_one;
        d.links[j].picks_any =
            joint->picks_one && joint->select->limit == NULL && !joint->select->distinct;
        d.links[j].is_filtered = is_filtered(linker, joint);
        for (size_t s = 0; s < 2; s++) {
            uint64_t crossed = UINT64_C(1) << j;
            d.behind[j][s] = parts_behind(linker, joint->sources[s], &crossed);
            d.links[j].sides[s] = (struct sql_link_side){ sql_source_title(joint->sources[s]),
                                                          joint->sources[s],
                                                          new_probe(&d, joint, s),
                                                          joint->drops[s],
                                                          joint->unique[s],
                                                          NULL };
            if (d.links[j].sides[s].probe == NULL)
                return fail_memory(linker->err);
        }
    }
    sql_walk_query(&(struct sql_visitor){ .query = note_totals, .context = &d }, query);
    *links_out = (struct sql_links){ d.links, linker->joint_count, linker->tracer.matches,
                                     linker->tracer.match_count };
    return !linker->failed;
}
