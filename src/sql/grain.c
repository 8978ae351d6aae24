#include "sql/grain.h"

#include "sql/inspect.h"

#include <string.h>

enum {
    MAX_STEPS = 200000,
    RANGE_BOUNDS = 2, /* a start and an end, as of the price that held on a day */
};

static bool spend(struct grain_work *work, size_t steps)
{
    work->steps += steps;
    return !grain_gave_up(work);
}

bool grain_gave_up(const struct grain_work *work)
{
    return work->steps > MAX_STEPS || work->shapes.failed;
}

static struct grain_member *find_member(const struct grain *grain, const struct sql_source *source)
{
    for (size_t i = 0; i < grain->count; i++)
        if (grain->members[i].source == source)
            return &grain->members[i];
    return NULL;
}

struct grain_member *grain_member_of(const struct grain *grain,
                                     const struct sql_reference *reference)
{
    grain->work->steps++;
    return reference != NULL ? find_member(grain, reference->source) : NULL;
}

/* The state of the member's column that `expr` is, or NULL. */
static struct grain_column *column_of(const struct grain *grain, const struct sql_expr *expr)
{
    const struct sql_reference *reference = sql_plain_column(expr);
    struct grain_member *member = grain_member_of(grain, reference);
    return member != NULL ? &member->columns[reference->index] : NULL;
}

void grain_give(struct grain *grain, const struct sql_expr *expr)
{
    const struct sql_reference *reference = sql_plain_column(expr);
    struct grain_member *member = grain_member_of(grain, reference);
    if (member == NULL || member->columns[reference->index].given)
        return;
    member->columns[reference->index].given = true;
    member->judged = false;
    grain->changed = true;
}

struct inquiry {
    const struct grain *grain;
    bool given;
};

static bool inquire(void *context, const struct sql_expr *expr)
{
    struct inquiry *inquiry = context;
    if (sql_meaning(expr) != expr)
        sql_walk_expr(&(struct sql_visitor){ .expr = inquire, .context = inquiry },
                      sql_meaning(expr));
    const struct grain_member *member =
        grain_member_of(inquiry->grain, expr->kind == EXPR_COLUMN ? expr->reference : NULL);
    if (member != NULL && !member->single && !member->columns[expr->reference->index].given)
        inquiry->given = false;
    return inquiry->given && !grain_gave_up(inquiry->grain->work);
}

static bool is_given(const struct grain *grain, const struct sql_expr *expr)
{
    struct inquiry inquiry = { grain, true };
    sql_walk_expr(&(struct sql_visitor){ .expr = inquire, .context = &inquiry }, expr);
    return inquiry.given;
}

/* How the sources are joined */

/* Whether `own` is in one side of a join. Of a composite key, the last column that is not the
 * tenant's does the pointing. */
static bool is_in_side(const struct table *table, struct db_key key, struct sql_origin own,
                       bool *points_out)
{
    bool found = false;
    for (size_t i = 0; table == own.source->table && i < key.count; i++) {
        const struct column *part = &table->columns[key.columns[i]];
        found |= part == own.column;
        if (part != table->tenant_column)
            *points_out = part == own.column;
    }
    return found;
}

static void note_match(struct grain *grain, const struct sql_expr *expr,
                       const struct sql_reference *other)
{
    struct grain_column *column = column_of(grain, expr);
    if (column == NULL || other == NULL)
        return;
    struct sql_origin own = sql_plain_column(expr)->origin;
    if (own.column == NULL || other->origin.column == NULL) {
        column->joins = true;
        return;
    }
    if (own.column == own.source->table->tenant_column)
        return;
    const struct semantics *semantics = grain->work->semantics;
    const struct table *parent = other->origin.source->table;
    for (const struct join *join = semantics->joins;
         join < semantics->joins + semantics->join_count; join++) {
        bool from_many = !cardinality_is_from_one(join->cardinality);
        bool to_many = !cardinality_is_to_one(join->cardinality);
        bool points = false;
        if ((from_many && is_in_side(join->from, join->from_key, own, &points)) ||
            (to_many && is_in_side(join->to, join->to_key, own, &points))) {
            column->points |= points;
            return;
        }
    }
    *(sql_is_key(parent, other->origin.column) ? &column->points : &column->joins) = true;
}

struct mentions {
    const struct grain *grain;
    struct grain_member *members[2];
};

static bool note_mention(void *context, const struct sql_expr *expr)
{
    struct mentions *m = context;
    struct grain_member *member =
        grain_member_of(m->grain, expr->kind == EXPR_COLUMN ? expr->reference : NULL);
    if (member != NULL && member != m->members[0])
        m->members[m->members[0] != NULL] = member;
    return true;
}

static void note_condition(void *context, const struct sql_expr *condition)
{
    struct grain *grain = context;
    const struct sql_expr *sides[2];
    if (sql_is_equality(condition, sides)) {
        for (size_t i = 0; i < 2; i++) {
            note_match(grain, sides[i], sql_plain_column(sides[!i]));
            /* As in "the latest payment of each invoice". */
            struct grain_member *picked = grain_member_of(grain, sql_plain_column(sides[i]));
            if (picked != NULL && sides[!i]->kind == EXPR_SUBQUERY &&
                sql_holds(sides[!i]->query, sql_is_aggregate))
                picked->bounds = RANGE_BOUNDS;
        }
        return;
    }
    struct mentions m = { grain, { NULL, NULL } };
    sql_walk_expr(&(struct sql_visitor){ .expr = note_mention, .context = &m }, condition);
    for (size_t i = 0; i < 2 && m.members[1] != NULL; i++)
        m.members[i]->bounds += sql_is_infix(condition, "BETWEEN") ? RANGE_BOUNDS : 1;
}

static void enrol(void *context, const struct sql_source *source)
{
    struct grain *grain = context;
    struct sql_shapes *shapes = &grain->work->shapes;
    const struct table *table = source->kind == SOURCE_TABLE ? source->table : NULL;
    size_t width = table != NULL ? table->column_count : source->columns.count;
    if (!spend(grain->work, 1 + width / sizeof(void *)))
        return;
    struct grain_column *columns = arena_array(shapes->arena, width, sizeof *columns);
    grain->members =
        arena_extend(shapes->arena, grain->members, grain->count, sizeof *grain->members);
    if (columns == NULL || grain->members == NULL) {
        shapes->failed = true;
        return;
    }
    if (table != NULL && table->tenant_column != NULL)
        columns[table->tenant_column - table->columns].given = true;
    grain->members[grain->count++] =
        (struct grain_member){ .source = source, .columns = columns, .width = width };
}

bool grain_open(struct grain_work *work, const struct sql_query *select, struct grain *grain_out)
{
    *grain_out = (struct grain){ .work = work, .select = select };
    sql_each_source(select->from, enrol, grain_out);
    if (!grain_gave_up(work))
        sql_each_condition(select, note_condition, grain_out);
    return !grain_gave_up(work);
}

bool grain_open_inner(struct grain_work *work, const struct grain_member *member,
                      struct grain *grain_out)
{
    const struct sql_query *query = sql_source_query(member->source);
    if (!grain_open(work, query, grain_out))
        return false;
    for (size_t i = 0; i < member->width; i++) {
        struct grain_column *column = column_of(grain_out, query->outputs.items[i].expr);
        if (column == NULL)
            continue;
        column->points |= member->columns[i].points;
        column->joins |= member->columns[i].joins;
        if (member->columns[i].given)
            grain_give(grain_out, query->outputs.items[i].expr);
    }
    return true;
}

/* Whether a table is down to one row */

static bool covers(const struct grain_member *member, struct db_key key)
{
    for (size_t i = 0; i < key.count; i++)
        if (!member->columns[key.columns[i]].given)
            return false;
    return key.count > 0;
}

/* People group and filter by a name in place of the key that it stands for. */
static bool is_name(const char *name)
{
    size_t size = strlen(name);
    size_t suffix = strlen("name");
    return text_same_nocase(name, "title") ||
           (size >= suffix && text_same_nocase(name + size - suffix, "name"));
}

/* With no key to go by, a table has many rows only as the child of one parent. One that is held to
 * two parents is taken for a link table. */
static bool may_be_single(const struct grain_member *member)
{
    size_t pointers = 0;
    size_t given_pointers = 0;
    for (const struct grain_column *c = member->columns; c < member->columns + member->width; c++) {
        if (c->joins && c->given && !c->points)
            return true;
        pointers += c->points;
        given_pointers += c->points && c->given;
    }
    return pointers == 0 || given_pointers > 1;
}

static bool is_single_table(const struct grain *grain, const struct grain_member *member)
{
    const struct table *table = member->source->table;
    const struct db_table *db = table->db;
    const struct semantics *semantics = grain->work->semantics;
    bool keyed = db->primary_key.count > 0 || db->unique_key_count > 0;
    bool single = covers(member, db->primary_key);
    for (size_t i = 0; i < db->unique_key_count && !single; i++)
        single = covers(member, db->unique_keys[i]);
    for (size_t i = 0; i < semantics->join_count && !single; i++) {
        const struct join *join = &semantics->joins[i];
        bool to_one = cardinality_is_to_one(join->cardinality);
        bool from_one = cardinality_is_from_one(join->cardinality);
        keyed |= (to_one && join->to == table) || (from_one && join->from == table);
        single = (to_one && join->to == table && covers(member, join->to_key)) ||
                 (from_one && join->from == table && covers(member, join->from_key));
    }
    for (size_t i = 0; i < member->width && !single; i++)
        single = member->columns[i].given && is_name(db->columns[i].name);
    return single || (!keyed && may_be_single(member));
}

/* Whether a derived table is down to one row */

static bool has_window(const struct sql_query *select)
{
    for (size_t i = 0; i < select->outputs.count; i++)
        if (sql_has_window(select->outputs.items[i].expr))
            return true;
    return false;
}

/* The rows of the others are beyond what keys can tell. */
static bool can_be_judged(const struct sql_query *query)
{
    return query != NULL && query->kind == QUERY_SELECT && query->distinct_on.count == 0 &&
           !sql_is_single_row(query) && !has_window(query);
}

bool grain_is_plain(const struct sql_query *query)
{
    return can_be_judged(query) && !query->distinct && !sql_is_grouped(query);
}

static bool is_given_key(const struct grain *inner, const struct grain_member *member,
                         const struct sql_expr *key)
{
    struct sql_shapes *shapes = &inner->work->shapes;
    if (is_given(inner, key))
        return true;
    for (size_t i = 0; i < member->width && spend(inner->work, 1); i++)
        if (member->columns[i].given &&
            sql_expr_shape(shapes, key, LIKENESS_EXACT) ==
                sql_expr_shape(shapes, inner->select->outputs.items[i].expr, LIKENESS_EXACT))
            return true;
    return false;
}

static bool is_single_query(const struct grain *grain, const struct grain_member *member)
{
    const struct sql_query *query = sql_source_query(member->source);
    struct grain inner;
    if (grain->work->depth == GATE_MAX_DEPTH)
        spend(grain->work, MAX_STEPS);
    if (!can_be_judged(query) || !grain_open_inner(grain->work, member, &inner))
        return true;
    grain->work->depth++;
    bool one_row = grain_settle(&inner) == NULL;
    grain->work->depth--;
    if (one_row)
        return true;
    bool one_group = query->group.count > 0;
    for (size_t i = 0; i < query->group.count && one_group; i++)
        one_group = is_given_key(&inner, member, query->group.items[i]);
    bool one_value = query->distinct;
    for (size_t i = 0; i < query->outputs.count && one_value; i++)
        one_value = is_given_key(&inner, member, query->outputs.items[i].expr);
    return one_group || one_value;
}

/* LEFT JOIN ... WHERE key IS NULL keeps only the rows that found no match. */
static void note_absence(struct grain *grain, const struct sql_expr *expr)
{
    const struct sql_reference *reference = sql_plain_column(expr);
    struct grain_member *member = grain_member_of(grain, reference);
    if (member == NULL || member->single || reference->origin.column == NULL)
        return;
    const struct sql_origin origin = reference->origin;
    if (member->columns[reference->index].given || !origin.column->db->nullable ||
        sql_is_key(origin.source->table, origin.column))
        member->single = grain->changed = true;
}

static void apply_condition(void *context, const struct sql_expr *condition)
{
    struct grain *grain = context;
    const struct sql_expr *sides[2];
    if (condition->kind == EXPR_POSTFIX && strcmp(condition->words, "IS NULL") == 0)
        note_absence(grain, condition->args.items[0]);
    if (!spend(grain->work, 1) || !sql_is_equality(condition, sides))
        return;
    for (size_t i = 0; i < 2; i++)
        if (is_given(grain, sides[i]))
            grain_give(grain, sides[!i]);
}

static bool is_joined_to_given(const struct grain_member *member)
{
    for (size_t i = 0; i < member->width; i++)
        if (member->columns[i].given && (member->columns[i].points || member->columns[i].joins))
            return true;
    return false;
}

const struct grain_member *grain_settle(struct grain *grain)
{
    struct grain_member *end = grain->members + grain->count;
    do {
        grain->changed = false;
        sql_each_condition(grain->select, apply_condition, grain);
        for (struct grain_member *m = grain->members; m < end && spend(grain->work, 1); m++) {
            if (m->single || m->judged)
                continue;
            m->judged = true;
            m->single = (m->bounds >= RANGE_BOUNDS) ||
                        (m->source->kind == SOURCE_TABLE ? is_single_table(grain, m)
                                                         : is_single_query(grain, m));
            grain->changed |= m->single;
        }
    } while (grain->changed && !grain_gave_up(grain->work));

    /* The nearest is the cause, and those beyond it only follow. */
    const struct grain_member *loose = NULL;
    for (const struct grain_member *m = grain->members; m < end; m++) {
        if (!m->single && is_joined_to_given(m))
            return m;
        if (!m->single && loose == NULL)
            loose = m;
    }
    return loose;
}
