/* A select's sources start apart, and each condition that can be trusted ties two together. An
 * equality that is still needed after those is an undeclared join, and what stays apart is a
 * product. So a further comparison between tables that are properly joined is just a filter. */
#include "sql/check.h"

#include "sql/inspect.h"

struct member {
    const struct sql_query *select; /* NULL until its select is looked at */
    struct member *tied_to;         /* NULL for the head of a group */
    bool pinned;                    /* a condition picks one of its rows */
};

struct equality {
    const struct sql_reference *sides[2];
};

struct survey {
    const struct sql_check *check;
    struct buf *message;
    struct member *members; /* by source id */

    const struct sql_query *select;
    struct member outside; /* stands for every enclosing query */
    struct member *first;  /* of the condition at hand */
    struct equality *equalities;
    size_t equality_count;
    const struct sql_source *anchor;
};

static struct member *group_of(struct survey *s, const struct sql_source *source)
{
    struct member *member = &s->members[source->id];
    if (member->select != s->select)
        member = &s->outside;
    while (member->tied_to != NULL)
        member = member->tied_to;
    return member;
}

static void tie(struct member *head, struct member *other_head)
{
    if (head != other_head)
        other_head->tied_to = head;
}

static bool tie_column(void *context, const struct sql_expr *expr)
{
    struct survey *s = context;
    if (expr->kind == EXPR_OUTPUT && sql_meaning(expr) != expr)
        sql_walk_expr(&(struct sql_visitor){ .expr = tie_column, .context = s }, sql_meaning(expr));
    if (expr->kind != EXPR_COLUMN)
        return true;
    struct member *group = group_of(s, expr->reference->source);
    /* Inside a subquery, a column that is not ours is more likely its own than an outer one. */
    if (group == &s->outside && !expr->reference->correlated)
        return true;
    if (s->first == NULL)
        s->first = group;
    tie(s->first, group);
    return true;
}

static void enrol(void *context, const struct sql_source *source)
{
    struct survey *s = context;
    s->members[source->id] = (struct member){ .select = s->select };
}

static void tie_lateral(void *context, const struct sql_source *source)
{
    struct survey *s = context;
    s->first = group_of(s, source);
    sql_walk_source(&(struct sql_visitor){ .expr = tie_column, .context = s }, source);
}

static const struct table *table_of(const struct sql_reference *reference)
{
    return reference->origin.source->table;
}

/* Without keys, any column might be one. */
static bool may_pick_one_row(const struct sql_reference *reference)
{
    const struct table *table = table_of(reference);
    return table->db->primary_key.count == 0 || sql_is_key(table, reference->origin.column);
}

static const struct sql_reference *stored_column(const struct sql_expr *expr)
{
    const struct sql_reference *reference = sql_plain_column(expr);
    return reference != NULL && reference->origin.column != NULL ? reference : NULL;
}

static bool is_tenant(const struct sql_reference *reference)
{
    return reference->origin.column == table_of(reference)->tenant_column;
}

static void note_condition(void *context, const struct sql_expr *condition)
{
    struct survey *s = context;
    const struct sql_expr *sides[2];
    struct equality equality = { 0 };
    if (sql_is_equality(condition, sides))
        equality = (struct equality){ { stored_column(sides[0]), stored_column(sides[1]) } };
    if (equality.sides[0] == NULL || equality.sides[1] == NULL) {
        const struct sql_reference *column = equality.sides[equality.sides[0] == NULL];
        if (column != NULL && may_pick_one_row(column))
            s->members[column->source->id].pinned = true;
        s->first = NULL;
        sql_walk_expr(&(struct sql_visitor){ .expr = tie_column, .context = s }, condition);
    } else if (!is_tenant(equality.sides[0]) || !is_tenant(equality.sides[1]) ||
               may_pick_one_row(equality.sides[0]) || may_pick_one_row(equality.sides[1])) {
        s->equalities =
            arena_extend(s->check->arena, s->equalities, s->equality_count, sizeof equality);
        if (s->equalities == NULL) {
            s->message->failed = true;
            s->equality_count = 0;
            return;
        }
        s->equalities[s->equality_count++] = equality;
    }
}

static const struct column *from_column(const struct join *join, size_t part)
{
    return &join->from->columns[join->from_key.columns[part]];
}

static const struct column *to_column(const struct join *join, size_t part)
{
    return &join->to->columns[join->to_key.columns[part]];
}

static bool equates(const struct equality *equality, const struct column *a, const struct column *b)
{
    const struct column *left = equality->sides[0]->origin.column;
    const struct column *right = equality->sides[1]->origin.column;
    return (left == a && right == b) || (left == b && right == a);
}

/* The scope has already made the tenants equal. */
static bool is_complete(const struct survey *s, const struct join *join)
{
    for (size_t part = 0; part < join->from_key.count; part++) {
        bool found = to_column(join, part) == join->to->tenant_column;
        for (size_t i = 0; i < s->equality_count && !found; i++)
            found = equates(&s->equalities[i], from_column(join, part), to_column(join, part));
        if (!found)
            return false;
    }
    return true;
}

/* The column that `column` points at through one part of a join, or NULL. */
static const struct column *target_of(const struct join *join, size_t part,
                                      const struct column *column)
{
    if (join->cardinality != ONE_TO_MANY && from_column(join, part) == column)
        return to_column(join, part);
    if (join->cardinality != MANY_TO_ONE && to_column(join, part) == column)
        return from_column(join, part);
    return NULL;
}

static bool points_at(const struct semantics *semantics, const struct column *column,
                      const struct column *key)
{
    for (size_t i = 0; i < semantics->join_count; i++)
        for (size_t part = 0; part < semantics->joins[i].from_key.count; part++)
            if (target_of(&semantics->joins[i], part, column) == key)
                return true;
    return false;
}

/* Whether `a` points at a key that `b` points at too, or that points on at `b`. */
static bool shares_key(const struct semantics *semantics, const struct column *a,
                       const struct column *b)
{
    for (size_t i = 0; i < semantics->join_count; i++) {
        for (size_t part = 0; part < semantics->joins[i].from_key.count; part++) {
            const struct column *key = target_of(&semantics->joins[i], part, a);
            if (key != NULL && (points_at(semantics, b, key) || points_at(semantics, key, b)))
                return true;
        }
    }
    return false;
}

static bool is_summary(const struct sql_source *source)
{
    const struct sql_query *query = sql_source_query(source);
    return query != NULL && (query->distinct || sql_is_grouped(query));
}

/* As when sales by day are set beside refunds by day. */
static bool lines_up_summaries(const struct equality *equality)
{
    const struct column *a = equality->sides[0]->origin.column;
    const struct column *b = equality->sides[1]->origin.column;
    bool alike = db_type_is_moment(a->db->type) || (text_same_nocase(a->db->name, b->db->name) &&
                                                    !text_same_nocase(a->db->name, "id"));
    return alike && is_summary(equality->sides[0]->source) &&
           is_summary(equality->sides[1]->source);
}

static bool is_trusted(const struct survey *s, const struct equality *equality)
{
    const struct semantics *semantics = s->check->semantics;
    const struct column *a = equality->sides[0]->origin.column;
    const struct column *b = equality->sides[1]->origin.column;
    if (a == b || semantics->join_count == 0)
        return true;
    for (size_t i = 0; i < semantics->join_count; i++) {
        const struct join *join = &semantics->joins[i];
        for (size_t part = 0; part < join->from_key.count; part++)
            if (equates(equality, from_column(join, part), to_column(join, part)) &&
                is_complete(s, join))
                return true;
    }
    return shares_key(semantics, a, b) || shares_key(semantics, b, a) ||
           lines_up_summaries(equality);
}

static bool is_shown(const struct sql_view *view, const struct join *join)
{
    for (size_t part = 0; part < join->from_key.count; part++)
        if (!view->shows(view->context, from_column(join, part)) ||
            !view->shows(view->context, to_column(join, part)))
            return false;
    return true;
}

static void suggest_join(const struct survey *s, const struct table *a, const struct table *b)
{
    const struct semantics *semantics = s->check->semantics;
    for (size_t i = 0; i < semantics->join_count; i++) {
        const struct join *join = &semantics->joins[i];
        if (!((join->from == a && join->to == b) || (join->from == b && join->to == a)) ||
            !is_shown(s->check->view, join))
            continue;
        for (size_t part = 0; part < join->from_key.count; part++)
            buf_printf(s->message, "%s %s.%s = %s.%s", part == 0 ? " The known join is" : " and",
                       join->from->title, from_column(join, part)->db->name, join->to->title,
                       to_column(join, part)->db->name);
        buf_add_char(s->message, '.');
        return;
    }
}

static void report_join(const struct survey *s, const struct equality *equality)
{
    const struct sql_reference *a = equality->sides[0];
    const struct sql_reference *b = equality->sides[1];
    buf_printf(s->message,
               "The query matches %s.%s with %s.%s, which is not a known join, so it may pair "
               "rows that have nothing to do with each other.",
               table_of(a)->title, a->origin.column->db->name, table_of(b)->title,
               b->origin.column->db->name);
    suggest_join(s, table_of(a), table_of(b));
}

/* A product with a summary, a list of values or a calendar is made on purpose. */
static bool lists_stored_rows(const struct sql_source *source)
{
    const struct sql_query *query = sql_source_query(source);
    if (query == NULL)
        return source->kind == SOURCE_TABLE;
    return query->kind == QUERY_SELECT && query->from != NULL && query->where == NULL &&
           query->limit == NULL && !is_summary(source) && query->outputs.count > 0 &&
           query->outputs.items[0].origin.column != NULL;
}

static void pin_group(void *context, const struct sql_source *source)
{
    struct survey *s = context;
    group_of(s, source)->pinned |= s->members[source->id].pinned;
}

static void find_product(void *context, const struct sql_source *source)
{
    struct survey *s = context;
    if (s->message->size > 0 || group_of(s, source)->pinned || !lists_stored_rows(source))
        return;
    if (s->anchor == NULL)
        s->anchor = source;
    if (group_of(s, source) == group_of(s, s->anchor))
        return;
    buf_printf(s->message,
               "No condition joins %s to %s, so every row of one is paired with every row of the "
               "other.",
               sql_source_title(s->anchor), sql_source_title(source));
    suggest_join(s, s->anchor->table, source->table);
}

static bool note_repeats_matter(void *context, const struct sql_expr *expr)
{
    if (sql_is_aggregate(expr) && !expr->call->distinct && !sql_calls_any(expr, "MIN,MAX,"))
        *(bool *)context = true;
    return expr->kind != EXPR_SUBQUERY;
}

/* As in COUNT(DISTINCT a.id) / COUNT(DISTINCT b.id), which a product only makes slow. */
static bool ignores_repeats(const struct sql_query *select)
{
    bool matter = select->group.count > 0 || !sql_is_grouped(select);
    const struct sql_visitor visitor = { .expr = note_repeats_matter, .context = &matter };
    for (size_t i = 0; i < select->outputs.count && !matter; i++)
        sql_walk_expr(&visitor, select->outputs.items[i].expr);
    return !matter;
}

static bool survey_query(void *context, const struct sql_query *query)
{
    const struct survey *shared = context;
    struct survey s = { shared->check, shared->message, shared->members, .select = query };
    if (s.message->size > 0 || s.message->failed)
        return false;
    sql_each_source(query->from, enrol, &s);
    if (query->from != NULL && query->from->kind == SOURCE_JOIN)
        sql_each_source(query->from, tie_lateral, &s);
    sql_each_condition(query, note_condition, &s);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < s.equality_count; i++) {
            struct member *a = group_of(&s, s.equalities[i].sides[0]->source);
            struct member *b = group_of(&s, s.equalities[i].sides[1]->source);
            if (a != b && pass == 1) {
                report_join(&s, &s.equalities[i]);
                return false;
            }
            if (a != b && is_trusted(&s, &s.equalities[i]))
                tie(a, b);
        }
    }
    if (query->from == NULL || query->from->kind != SOURCE_JOIN || ignores_repeats(query))
        return true;
    sql_each_source(query->from, pin_group, &s);
    sql_each_source(query->from, find_product, &s);
    return true;
}

void sql_check_joins(const struct sql_check *check, struct buf *message)
{
    struct survey s = { .check = check, .message = message };
    s.members = arena_array(check->arena, check->statement->source_count, sizeof *s.members);
    if (s.members == NULL)
        message->failed = true;
    else
        sql_walk_query(&(struct sql_visitor){ .query = survey_query, .context = &s },
                       check->statement->query);
}
