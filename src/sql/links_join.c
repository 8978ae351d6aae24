/* Finds where one select joins parts, and whether saved keys tie all of its sources together. */
#include "sql/linker.h"

#include "sql/inspect.h"

#include <string.h>

/* `=` between values of two sources, the one with the lower id first. */
struct equality {
    size_t condition;
    const struct sql_expr *sides[2];
    const struct sql_source *sources[2];
    bool crosses, taken;
};

struct joining {
    struct linker *linker;
    struct select_facts *facts;
    struct equality *equalities;
    size_t equality_count;
    const struct sql_source **members; /* the sources whose rows stand for some part's */
    size_t member_count;
    const struct sql_source *spent_join;
};

bool linker_holds(const struct sql_source *from, const struct sql_source *source)
{
    return from == source || (from->kind == SOURCE_JOIN && (linker_holds(from->left, source) ||
                                                            linker_holds(from->right, source)));
}

static void *extend(struct linker *linker, void *items, size_t count, size_t size)
{
    void *longer = arena_extend(linker->arena, items, count, size);
    if (longer == NULL)
        linker_out_of_memory(linker);
    return longer;
}

static void add_conditions(struct joining *joining, const struct sql_expr *expr,
                           const struct sql_source *outer_join)
{
    struct select_facts *facts = joining->facts;
    if (sql_is_infix(expr, "AND")) {
        for (size_t i = 0; i < expr->args.count; i++)
            add_conditions(joining, expr->args.items[i], outer_join);
    } else if (expr != NULL) {
        struct condition *all =
            extend(joining->linker, facts->conditions, facts->condition_count, sizeof *all);
        if (all == NULL)
            return;
        all[facts->condition_count++] = (struct condition){ expr, outer_join };
        facts->conditions = all;
    }
}

static void add_sources(struct joining *joining, const struct sql_source *from)
{
    struct linker *linker = joining->linker;
    if (from->kind == SOURCE_JOIN) {
        bool is_outer =
            from->join == JOIN_LEFT || from->join == JOIN_RIGHT || from->join == JOIN_FULL;
        add_sources(joining, from->left);
        add_sources(joining, from->right);
        add_conditions(joining, from->on, is_outer ? from : NULL);
        return;
    }
    linker->owners[from->id] = joining->facts->select;
    linker->groups[from->id] = from->id;
    if (lineage_rows(&linker->lineages, from) == 0)
        return;
    const struct sql_source **all =
        extend(linker, joining->members, joining->member_count, sizeof(struct sql_source *));
    if (all != NULL) {
        all[joining->member_count++] = from;
        joining->members = all;
    }
}

static bool is_own(const struct joining *joining, const struct sql_source *source)
{
    return joining->linker->owners[source->id] == joining->facts->select;
}

/* All that encloses the select is one more source, which NULL also names. */
static size_t *group_of(const struct joining *joining, const struct sql_source *source)
{
    size_t *groups = joining->linker->groups;
    size_t id = source != NULL && is_own(joining, source)
                    ? source->id
                    : joining->linker->parts->final->source_count;
    while (groups[id] != id)
        id = groups[id] = groups[groups[id]];
    return &groups[id];
}

static void unite(const struct joining *joining, const struct sql_source *a,
                  const struct sql_source *b)
{
    size_t group = *group_of(joining, b);
    *group_of(joining, a) = group;
}

/* The source of a column, or of the first alternative of a FULL JOIN's key; else NULL. */
static const struct sql_source *source_behind(const struct sql_expr *expr)
{
    expr = sql_meaning(expr);
    while (sql_calls_any(expr, "COALESCE,IFNULL,") && expr->args.count > 0)
        expr = sql_meaning(expr->args.items[0]);
    return expr->kind == EXPR_COLUMN ? expr->reference->source : NULL;
}

/* False if the two cross, but are not each of one source, and of different ones. */
static bool add_equality(struct joining *joining, size_t condition, const struct sql_expr *left,
                         const struct sql_expr *right)
{
    struct linker *linker = joining->linker;
    const struct sql_source *a = source_behind(left);
    const struct sql_source *b = source_behind(right);
    struct key_pairs pairs = { 0 };
    bool crosses = linker_pair_up(linker, left, right, &pairs) != 0;
    if (crosses) {
        a = a != NULL ? a : linker_sole_source(left);
        b = b != NULL ? b : linker_sole_source(right);
    }
    if (a == NULL || b == NULL || a == b)
        return !crosses;
    if (!crosses && (lineage_of(&linker->lineages, left).rows == 0 ||
                     lineage_of(&linker->lineages, right).rows == 0))
        return true;
    struct equality *all =
        extend(linker, joining->equalities, joining->equality_count, sizeof *all);
    if (all == NULL)
        return false;
    joining->equalities = all;
    all[joining->equality_count++] =
        a->id <= b->id ? (struct equality){ condition, { left, right }, { a, b }, crosses, false }
                       : (struct equality){ condition, { right, left }, { b, a }, crosses, false };
    return true;
}

/* What is accepted here, tie() goes on to check. The rest is left to the walk to judge. */
static void add_equalities(struct joining *joining, size_t condition)
{
    struct linker *linker = joining->linker;
    const struct sql_expr *expr = joining->facts->conditions[condition].expr;
    const struct sql_expr *left = expr->args.items[0];
    const struct sql_expr *right = expr->args.items[1];
    bool plain = true;
    if (left->kind == EXPR_ROW && right->kind == EXPR_ROW && left->args.count == right->args.count)
        for (size_t i = 0; i < left->args.count; i++)
            plain &= add_equality(joining, condition, left->args.items[i], right->args.items[i]);
    else
        plain = add_equality(joining, condition, left, right);
    struct sql_list *accepted = &linker->accepted;
    struct sql_expr **all =
        plain ? extend(linker, accepted->items, accepted->count, sizeof(struct sql_expr *)) : NULL;
    if (all != NULL) {
        all[accepted->count++] = (struct sql_expr *)expr;
        accepted->items = all;
    }
}

static const struct sql_source *outer_join_of(const struct joining *joining,
                                              const struct equality *equality)
{
    return joining->facts->conditions[equality->condition].outer_join;
}

/* Whether `expr` is NULL or false where the columns of `source` are NULL. */
static bool needs_row(const struct sql_expr *expr, const struct sql_source *source)
{
    expr = sql_unspelt(expr);
    if (expr->kind == EXPR_COLUMN)
        return expr->reference->source == source;
    size_t needing = 0;
    for (size_t i = 0; i < expr->args.count; i++)
        needing += needs_row(expr->args.items[i], source);
    if (sql_is_infix(expr, "OR"))
        return needing == expr->args.count;
    if (expr->kind == EXPR_PREFIX) /* NOT makes true of what IS NOT NULL or AND made false */
        return needing > 0 && expr->args.items[0]->kind != EXPR_POSTFIX &&
               !sql_is_any_infix(expr->args.items[0], "AND,OR,");
    return needing > 0 &&
           (sql_is_any_infix(expr, "=,<>,<,<=,>,>=,IN,NOT IN,BETWEEN,NOT BETWEEN,LIKE,NOT LIKE,"
                                   "GLOB,AND,+,-,*,/,%,||,") ||
            sql_calls_any(expr,
                          "ABS,ROUND,LENGTH,SUBSTR,INSTR,DATE,DATETIME,JULIANDAY,STRFTIME,") ||
            (expr->kind == EXPR_POSTFIX && strcmp(expr->words, "IS NOT NULL") == 0));
}

/* Whether a later condition throws away the rows that an outer join filled with NULLs. */
static bool is_required(const struct select_facts *facts, size_t after,
                        const struct sql_source *source)
{
    for (size_t i = after + 1; i < facts->condition_count; i++)
        if (facts->conditions[i].outer_join == NULL && needs_row(facts->conditions[i].expr, source))
            return true;
    return false;
}

static bool drops(const struct joining *joining, const struct equality *equality, size_t side)
{
    const struct sql_source *source = equality->sources[side];
    const struct sql_source *other = equality->sources[1 - side];
    const struct sql_source *join = outer_join_of(joining, equality);
    if (!is_own(joining, source))
        return joining->facts->is_required;
    if (!is_own(joining, other))
        return sql_is_grouped(joining->facts->select);
    if (join == NULL)
        return true;
    bool kept = join->join == JOIN_FULL ||
                linker_holds(join->join == JOIN_LEFT ? join->left : join->right, source);
    return !kept || is_required(joining->facts, equality->condition, other);
}

static void add_joint(struct linker *linker, const struct joint *joint)
{
    if (linker->joint_count < MOST_LINKS)
        linker->joints[linker->joint_count++] = *joint;
    else
        linker_refuse(linker, joint->select->at,
                      "parts may be joined at most 32 times. Do more of the work inside them.");
}

static bool has_joint(const struct linker *linker, const struct sql_source *const sources[2])
{
    for (const struct joint *j = linker->joints; j < linker->joints + linker->joint_count; j++)
        if (j->multiplies && j->sources[0] == sources[0] && j->sources[1] == sources[1])
            return true;
    return false;
}

/* Adds the pairs that have a bit in `chosen`. */
static void add_pairs(struct joint *joint, const struct key_pairs *pairs, unsigned chosen)
{
    for (size_t i = 0; i < pairs->count && i < STITCH_MAX_KEY_COLUMNS; i++)
        if ((chosen >> i & 1) != 0)
            key_pairs_add(&joint->pairs, pairs->sides[0][i], pairs->sides[1][i]);
}

/* Takes the equalities that stand with `first`, between the same two sources. A key must be among
 * them. The others, such as a month on both sides, drop rows as it does and are counted with it. */
static void take_key(struct joining *joining, struct equality *first, bool pairs_rows)
{
    struct linker *linker = joining->linker;
    const struct sql_source *join = outer_join_of(joining, first);
    struct joint joint = { .select = joining->facts->select,
                           .sources = { first->sources[0], first->sources[1] },
                           .drops = { drops(joining, first, 0), drops(joining, first, 1) },
                           .multiplies = is_own(joining, first->sources[0]) };
    joint.picks_one =
        !joint.multiplies && joining->facts->is_value && !sql_is_grouped(joint.select);
    struct key_pairs pairs = { 0 };
    unsigned parts = 0;
    for (struct equality *e = first; e < joining->equalities + joining->equality_count; e++) {
        if (e->crosses && e->sources[0] == first->sources[0] &&
            e->sources[1] == first->sources[1] && outer_join_of(joining, e) == join) {
            e->taken = true;
            parts |= linker_pair_up(linker, e->sides[0], e->sides[1], &pairs);
        }
    }
    struct key_tracer *tracer = &linker->tracer;
    size_t known = tracer->match_count;
    unsigned keys = key_tracer_find(tracer, &pairs, joint.unique);
    add_pairs(&joint, &pairs, keys);
    joint.key_width = joint.pairs.count;
    add_pairs(&joint, &pairs, ~keys);
    if (keys == 0 && !has_joint(linker, first->sources))
        linker_refuse_comparison(linker, joining->facts->conditions[first->condition].expr->at,
                                 parts);
    else if (keys != 0 && pairs_rows)
        add_joint(linker, &joint);
    for (; known < tracer->match_count; known++)
        tracer->matches[known].needs_index =
            !joint.multiplies || (join != NULL && join->join != JOIN_LEFT);
}

/* An outer join keeps its rows whatever its ON says, so that can tie only the one side to the
 * other, and never two sources of a side to each other. */
static void tie(struct joining *joining, struct equality *equality)
{
    const struct sql_source *a = equality->sources[0];
    const struct sql_source *b = equality->sources[1];
    const struct sql_source *join = outer_join_of(joining, equality);
    bool pairs_rows =
        a != b && is_own(joining, b) &&
        (join == NULL || (linker_holds(join->left, a) && linker_holds(join->right, b)));
    if (equality->crosses)
        take_key(joining, equality, pairs_rows);
    if (!pairs_rows || (join != NULL && join == joining->spent_join))
        return;
    unite(joining, a, b);
    if (equality->crosses)
        linker_pair_sources(joining->linker, a, b);
    joining->spent_join = join;
}

/* `key IN (SELECT key FROM ...)` drops rows as a join does. The walk checks the key. */
static void note_lookup(struct joining *joining, const struct sql_expr *in)
{
    const struct sql_query *inner = in->args.items[1]->query;
    struct joint joint = { .select = joining->facts->select, .drops = { true, false } };
    if (inner->kind != QUERY_SELECT ||
        linker_pair_up(joining->linker, in->args.items[0], in->args.items[1], &joint.pairs) == 0 ||
        joint.pairs.count > STITCH_MAX_KEY_COLUMNS)
        return;
    for (size_t i = 0; i < joint.pairs.count; i++) {
        struct key_value *value = &joint.pairs.sides[1][i];
        value->expr = inner->outputs.items[value->index].expr;
    }
    joint.key_width = joint.pairs.count;
    const struct sql_expr *tested = joint.pairs.sides[0][0].expr;
    joint.sources[0] = tested != NULL ? source_behind(tested) : NULL;
    joint.sources[1] = source_behind(joint.pairs.sides[1][0].expr);
    if (joint.sources[0] != NULL && joint.sources[1] != NULL)
        add_joint(joining->linker, &joint);
}

static void read_condition(struct joining *joining, size_t index)
{
    const struct condition *condition = &joining->facts->conditions[index];
    const struct sql_expr *expr = condition->expr;
    if (sql_is_infix(expr, "="))
        add_equalities(joining, index);
    else if (condition->outer_join != NULL)
        return;
    else if (sql_is_infix(expr, "IN") && expr->args.items[1]->kind == EXPR_SUBQUERY)
        note_lookup(joining, expr);
    else if (expr->kind == EXPR_SUBQUERY && expr->words != NULL)
        joining->linker->selects[expr->query->id].is_required = true;
}

/* A part may meet itself in any way, as a table may in its own database. */
static void find_unjoined(struct joining *joining)
{
    struct linker *linker = joining->linker;
    const struct sql_source *first_with[1U << STITCH_MAX_PARTS] = { NULL };
    unsigned outer_rows = linker->lineages.queries[joining->facts->select->id].outer_rows;
    unsigned all_rows = lineage_rows(&linker->lineages, joining->facts->select->from);
    for (size_t i = 0; i < joining->member_count; i++) {
        const struct sql_source *member = joining->members[i];
        unsigned rows = lineage_rows(&linker->lineages, member);
        linker->has_loose_join |= (all_rows & (all_rows - 1)) != 0 &&
                                  !linker_are_partners(linker, member, joining->members[0]);
        if (first_with[rows] == NULL)
            first_with[rows] = member;
        unite(joining, member, rows == outer_rows ? NULL : first_with[rows]);
    }
    for (size_t i = 0; i < joining->member_count && linker->unjoined == NULL; i++)
        if (group_of(joining, joining->members[i]) !=
            group_of(joining, outer_rows != 0 ? NULL : joining->members[0]))
            linker->unjoined = joining->members[i];
}

void linker_join_select(struct linker *linker, const struct sql_query *select)
{
    struct joining joining = { .linker = linker, .facts = &linker->selects[select->id] };
    size_t enclosing = linker->parts->final->source_count;
    linker->groups[enclosing] = enclosing;
    joining.facts->select = select;
    if (select->from != NULL)
        add_sources(&joining, select->from);
    add_conditions(&joining, select->where, NULL);
    for (size_t i = 0; i < joining.facts->condition_count; i++)
        read_condition(&joining, i);
    for (size_t i = 0; i < joining.equality_count && !linker->failed; i++)
        if (!joining.equalities[i].taken)
            tie(&joining, &joining.equalities[i]);
    find_unjoined(&joining);
}
