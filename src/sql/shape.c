/* A tree is spelt as a sequence of numbers, and a table gives each distinct sequence an id: that of
 * the pair (id of all but the last number, last number). The same table remembers each node's id.
 */
#include "sql/shape.h"

#include "sql/inspect.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 512,
    MAX_DEPTH = 3 * GATE_MAX_DEPTH,
    MAX_REGROUPED = 16, /* each link of a chain gathers this many again */
};

/* What a sequence spells, beyond the kinds of expression. */
enum { TAG_TEXT = 100, TAG_WINDOW = 200, TAG_SOURCE = 300, TAG_QUERY = 400 };

struct sql_shape_slot {
    uint64_t head, tail;
    size_t id; /* 0 if the slot is free */
};

struct speller {
    struct sql_shapes *shapes;
    enum sql_likeness likeness;
    size_t id; /* of what has been spelt so far */
};

static void add_query(struct speller *s, const struct sql_query *query);

static struct sql_shape_slot *find_slot(const struct sql_shapes *shapes, uint64_t head,
                                        uint64_t tail)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint64_t hash = (head * golden_ratio ^ tail ^ tail >> 32) * golden_ratio;
    for (size_t at = (size_t)(hash >> 32);; at++) {
        struct sql_shape_slot *slot = &shapes->slots[at & (shapes->capacity - 1)];
        if (slot->id == 0 || (slot->head == head && slot->tail == tail))
            return slot;
    }
}

static bool make_room(struct sql_shapes *shapes)
{
    if (shapes->failed || shapes->count < shapes->capacity / 2)
        return !shapes->failed;
    const struct sql_shapes old = *shapes;
    shapes->capacity = old.capacity == 0 ? FIRST_CAPACITY : 2 * old.capacity;
    shapes->slots = arena_array(shapes->arena, shapes->capacity, sizeof *shapes->slots);
    shapes->failed = shapes->slots == NULL;
    for (size_t i = 0; i < old.capacity && !shapes->failed; i++)
        if (old.slots[i].id != 0)
            *find_slot(shapes, old.slots[i].head, old.slots[i].tail) = old.slots[i];
    return !shapes->failed;
}

/* The pair's id. A new pair takes `id`, or a fresh one if that is 0. */
static size_t intern(struct sql_shapes *shapes, uint64_t head, uint64_t tail, size_t id)
{
    if (!make_room(shapes))
        return 0;
    struct sql_shape_slot *slot = find_slot(shapes, head, tail);
    if (slot->id == 0) {
        shapes->count++;
        *slot = (struct sql_shape_slot){ head, tail, id != 0 ? id : shapes->count };
    }
    return slot->id;
}

static void add(struct speller *s, uint64_t number)
{
    s->id = intern(s->shapes, s->id, number, 0);
}

static struct speller begin(const struct speller *outer, unsigned tag)
{
    struct speller s = { outer->shapes, outer->likeness, 0 };
    add(&s, tag);
    return s;
}

static void add_text(struct speller *outer, const char *text)
{
    if (text == NULL) {
        add(outer, 0);
        return;
    }
    struct speller s = begin(outer, TAG_TEXT);
    for (size_t left = strlen(text); left > 0;) {
        uint64_t chunk = 0;
        size_t size = left < sizeof chunk ? left : sizeof chunk;
        memcpy(&chunk, text, size);
        add(&s, chunk);
        text += size;
        left -= size;
    }
    add(outer, s.id);
}

static void add_expr(struct speller *s, const struct sql_expr *expr)
{
    add(s, expr != NULL ? sql_expr_shape(s->shapes, expr, s->likeness) : 0);
}

static void add_list(struct speller *s, struct sql_list list)
{
    add(s, list.count);
    for (size_t i = 0; i < list.count; i++) {
        add_text(s, list.items[i]->lead);
        add_expr(s, list.items[i]);
    }
}

static void add_order(struct speller *s, struct sql_order order)
{
    add(s, order.count);
    for (size_t i = 0; i < order.count; i++) {
        add_expr(s, order.items[i].expr);
        add(s, order.items[i].descending);
        add_text(s, order.items[i].words);
    }
}

static void add_window(struct speller *s, const struct sql_window *window)
{
    for (; window != NULL; window = window->base_window) {
        add(s, TAG_WINDOW);
        add_list(s, window->partition);
        add_order(s, window->order);
        add_text(s, window->frame_words);
        add_expr(s, window->start.offset);
        add_text(s, window->start.words);
        add_expr(s, window->end.offset);
        add_text(s, window->end.words);
        add_text(s, window->exclusion_words);
    }
    add(s, 0);
}

struct ids {
    size_t *items;
    size_t count;
};

/* Regrouping a sum of floats can change its last digit, so only a formula's is flattened. */
static void gather_operands(struct speller *s, const struct sql_expr *expr, size_t depth,
                            struct ids *ids)
{
    bool regroups =
        sql_is_any_infix(expr, s->likeness == LIKENESS_EXACT ? "AND,OR," : "AND,OR,+,*,");
    for (size_t i = 0; i < expr->args.count && !s->shapes->failed; i++) {
        const struct sql_expr *operand = expr->args.items[i];
        if (regroups && depth < MAX_REGROUPED && sql_is_infix(operand, expr->words)) {
            gather_operands(s, operand, depth + 1, ids);
            continue;
        }
        ids->items = arena_extend(s->shapes->arena, ids->items, ids->count, sizeof *ids->items);
        if (ids->items == NULL)
            s->shapes->failed = true;
        else
            ids->items[ids->count++] = sql_expr_shape(s->shapes, operand, s->likeness);
    }
}

static int compare_ids(const void *a, const void *b)
{
    size_t left = *(const size_t *)a;
    size_t right = *(const size_t *)b;
    return (left > right) - (left < right);
}

static void add_in_any_order(struct speller *s, const struct sql_expr *expr)
{
    struct ids ids = { 0 };
    gather_operands(s, expr, 0, &ids);
    if (s->shapes->failed || ids.items == NULL)
        return;
    qsort(ids.items, ids.count, sizeof *ids.items, compare_ids);
    for (size_t i = 0; i < ids.count; i++)
        add(s, ids.items[i]);
}

static void spell_infix(struct speller *s, const struct sql_expr *expr)
{
    bool may_join_text = s->shapes->dialect == DIALECT_SQLSERVER && s->likeness == LIKENESS_EXACT;
    if (sql_is_any_infix(expr, "<,<=,>,>=,")) {
        bool mirrored = expr->words[0] == '>';
        add_text(s, expr->words[1] == '=' ? "<=" : "<");
        add_expr(s, expr->args.items[mirrored]);
        add_expr(s, expr->args.items[!mirrored]);
        return;
    }
    add_text(s, expr->words);
    if (sql_is_any_infix(expr, may_join_text ? "AND,OR,=,<>,*," : "AND,OR,=,<>,*,+,")) {
        add_in_any_order(s, expr);
    } else if (sql_is_any_infix(expr, "IN,NOT IN,") && expr->args.items[1]->kind == EXPR_ROW) {
        add(s, 0);
        add_expr(s, expr->args.items[0]);
        add_in_any_order(s, expr->args.items[1]);
    } else {
        add_list(s, expr->args);
    }
}

static bool is_nothing(const struct sql_expr *expr)
{
    return expr->kind == EXPR_NULL || (expr->kind == EXPR_NUMBER && sql_is_zero(expr->words));
}

/* The x of CASE WHEN c THEN x [ELSE 0] END, or else `expr`. */
static const struct sql_expr *without_condition(const struct sql_expr *expr)
{
    struct sql_expr *const *args = expr->args.items;
    size_t count = expr->args.count;
    bool chooses =
        (expr->kind == EXPR_CASE && args[0]->lead != NULL) || sql_calls_any(expr, "IF,IIF,");
    return chooses && (count == 2 || (count == 3 && is_nothing(args[2]))) ? args[1] : expr;
}

static bool is_primary_key(const struct sql_origin *origin)
{
    if (origin->column == NULL)
        return false;
    const struct table *table = origin->source->table;
    struct db_key key = table->db->primary_key;
    return key.count == 1 && origin->column == &table->columns[key.columns[0]];
}

/* COUNT(id) is how one counts a table's rows across an outer join. */
static bool is_every_row(const struct speller *s, const struct sql_expr *counted)
{
    if (counted->kind == EXPR_COLUMN)
        return s->likeness == LIKENESS_ANY_ROWS && is_primary_key(&counted->reference->origin);
    return counted->kind == EXPR_STAR || counted->kind == EXPR_NUMBER;
}

static void spell_call(struct speller *s, const struct sql_expr *expr)
{
    const struct sql_call *call = expr->call;
    bool aggregate = call->function->kind == FUNCTION_AGGREGATE;
    bool any_rows = aggregate && s->likeness == LIKENESS_ANY_ROWS;
    add_text(s, call->function->name);
    add(s, call->distinct);
    add_order(s, call->order);
    add_order(s, call->within_group);
    add_expr(s, call->separator);
    add_expr(s, any_rows ? NULL : call->filter);
    add_text(s, call->nulls_words);
    add_window(s, aggregate && s->likeness != LIKENESS_EXACT ? NULL : call->over);
    if (!aggregate || expr->args.count != 1) {
        add_list(s, expr->args);
        return;
    }
    const struct sql_expr *value = expr->args.items[0];
    if (any_rows)
        value = without_condition(value);
    bool counts_rows = sql_is_call(expr, "COUNT") && !call->distinct && is_every_row(s, value);
    add_expr(s, counts_rows ? NULL : value);
}

/* The expression that a formula's `expr` only passes on, or NULL. */
static const struct sql_expr *passed_on(const struct sql_expr *expr)
{
    if (sql_calls_any(expr, "NULLIF,COALESCE,IFNULL,ISNULL,") && expr->args.count == 2 &&
        is_nothing(expr->args.items[1]))
        return expr->args.items[0];
    if (expr->kind != EXPR_COLUMN || expr->reference->origin.column != NULL)
        return NULL;
    const struct sql_query *query = sql_source_query(expr->reference->source);
    return query != NULL ? query->outputs.items[expr->reference->index].expr : NULL;
}

static void spell_column(struct speller *s, const struct sql_reference *reference)
{
    bool stored = s->likeness != LIKENESS_EXACT && reference->origin.column != NULL;
    add(s, stored ? (uintptr_t)reference->origin.column : reference->source->id);
    if (!stored)
        add(s, reference->index);
}

static size_t spell(struct speller *outer, const struct sql_expr *expr)
{
    const struct sql_expr *same = sql_meaning(expr);
    if (same == expr)
        same = outer->likeness != LIKENESS_EXACT ? passed_on(expr) : NULL;
    if (same != NULL)
        return sql_expr_shape(outer->shapes, same, outer->likeness);
    struct speller s = begin(outer, expr->kind);
    if (expr->kind == EXPR_INFIX) {
        spell_infix(&s, expr);
    } else if (expr->kind == EXPR_CALL) {
        spell_call(&s, expr);
    } else if (expr->kind == EXPR_COLUMN) {
        spell_column(&s, expr->reference);
    } else {
        add_text(&s, expr->kind == EXPR_STRING ? expr->string : expr->words);
        add_list(&s, expr->args);
    }
    if (expr->kind == EXPR_SUBQUERY)
        add_query(&s, expr->query);
    if (expr->kind == EXPR_OUTPUT)
        add(&s, expr->output.index);
    return s.id;
}

size_t sql_expr_shape(struct sql_shapes *shapes, const struct sql_expr *expr,
                      enum sql_likeness likeness)
{
    if (!make_room(shapes))
        return 0;
    const uint64_t memo = UINT64_MAX - likeness; /* a head that no id reaches */
    size_t id = find_slot(shapes, memo, (uintptr_t)expr)->id;
    if (id != 0)
        return id;
    /* Only a long chain of CTEs goes this deep. It gets a shape of its own. */
    if (shapes->depth < MAX_DEPTH) {
        shapes->depth++;
        id = spell(&(struct speller){ shapes, likeness, 0 }, expr);
        shapes->depth--;
    }
    return intern(shapes, memo, (uintptr_t)expr, id);
}

/* Sources and CTEs are numbered as they are resolved, so equal trees number them alike. */
static void add_source(struct speller *s, const struct sql_source *source)
{
    add(s, source != NULL ? TAG_SOURCE + source->kind : 0);
    if (source == NULL)
        return;
    if (source->kind == SOURCE_JOIN) {
        add(s, source->join);
        add_source(s, source->left);
        add_source(s, source->right);
        add_expr(s, source->on);
        return;
    }
    add(s, s->likeness == LIKENESS_EXACT ? source->id : 0);
    add(s, source->kind == SOURCE_CTE ? source->cte->id : (uintptr_t)source->table);
    add(s, source->with_ordinality);
    add_expr(s, source->call);
    add_query(s, source->query);
}

static void add_select(struct speller *s, const struct sql_query *query)
{
    add(s, query->distinct);
    add_list(s, query->distinct_on);
    add(s, query->outputs.count);
    for (size_t i = 0; i < query->outputs.count; i++)
        add_expr(s, query->outputs.items[i].expr);
    add_source(s, query->from);
    add_expr(s, query->where);
    add_list(s, query->group);
    add(s, query->with_rollup);
    add_expr(s, query->having);
}

static void add_query(struct speller *s, const struct sql_query *query)
{
    add(s, query != NULL ? TAG_QUERY + query->kind : 0);
    if (query == NULL)
        return;
    add(s, query->cte_count);
    for (size_t i = 0; i < query->cte_count; i++)
        add_query(s, query->ctes[i].query);
    if (query->kind == QUERY_SELECT)
        add_select(s, query);
    add_text(s, query->words);
    add(s, query->operand_count);
    for (size_t i = 0; i < query->operand_count; i++)
        add_query(s, query->operands[i]);
    add_order(s, query->order);
    add_expr(s, query->limit);
    add_expr(s, query->offset);
    add(s, query->with_ties);
    add(s, query->percent);
}

size_t sql_query_shape(struct sql_shapes *shapes, const struct sql_query *query)
{
    struct speller s = { shapes, LIKENESS_EXACT, 0 };
    add_query(&s, query);
    return s.id;
}
