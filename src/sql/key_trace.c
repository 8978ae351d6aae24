#include "sql/key_trace.h"

#include "sql/inspect.h"

enum { MOST_STEPS = 500000, MOST_ENDS = 16 };

/* Stored columns of one row. A UNION or a COALESCE gives values several such ends. */
struct end {
    struct key_columns in_part;
    const struct column *stored[STITCH_MAX_KEY_COLUMNS];
};

struct descent {
    struct key_tracer *tracer;
    size_t width, depth;
    bool is_in_part;
    struct key_columns in_part;
    struct end ends[MOST_ENDS];
    size_t end_count;
};

static bool descend(struct descent *descent, const struct key_value *values);

void key_pairs_add(struct key_pairs *pairs, struct key_value left, struct key_value right)
{
    if (pairs->count < STITCH_MAX_KEY_COLUMNS) {
        pairs->sides[0][pairs->count] = left;
        pairs->sides[1][pairs->count] = right;
    }
    pairs->count++;
}

/* Leaves a column of a query only where that is a set operation. */
static struct key_value unwrap(struct key_value value)
{
    for (;;) {
        const struct sql_expr *expr = value.expr;
        if (expr == NULL && value.query->kind == QUERY_SELECT)
            value.expr = value.query->outputs.items[value.index].expr;
        else if (expr != NULL && expr->kind == EXPR_OUTPUT)
            value = (struct key_value){ NULL, expr->output.query, expr->output.index };
        else
            return value;
    }
}

static bool descend_operands(struct descent *descent, const struct key_value *values)
{
    const struct sql_query *set = values[0].query;
    struct key_value inner[STITCH_MAX_KEY_COLUMNS];
    /* INTERSECT and EXCEPT give only values of their first operand. */
    for (size_t o = 0; o == 0 || (o < set->operand_count && text_starts_with(set->words, "UNION"));
         o++) {
        for (size_t i = 0; i < descent->width; i++) {
            if (values[i].expr != NULL || values[i].query != set)
                return false;
            inner[i] = (struct key_value){ NULL, set->operands[o], values[i].index };
        }
        if (!descend(descent, inner))
            return false;
    }
    return true;
}

/* The key of a FULL JOIN is whichever side has a row. */
static bool descend_alternatives(struct descent *descent, const struct key_value *values)
{
    size_t count = values[0].expr->args.count;
    struct key_value inner[STITCH_MAX_KEY_COLUMNS];
    for (size_t a = 0; a < count; a++) {
        for (size_t i = 0; i < descent->width; i++) {
            const struct sql_expr *expr = values[i].expr;
            if (!sql_calls_any(expr, "COALESCE,IFNULL,") || expr->args.count != count)
                return false;
            inner[i] = (struct key_value){ .expr = expr->args.items[a] };
        }
        if (!descend(descent, inner))
            return false;
    }
    return true;
}

static bool add_end(struct descent *descent, const struct table *table,
                    const struct key_value *columns)
{
    if (descent->end_count == MOST_ENDS)
        return false;
    struct end *end = &descent->ends[descent->end_count++];
    end->in_part = descent->in_part;
    for (size_t i = 0; i < descent->width; i++)
        end->stored[i] = &table->columns[columns[i].index];
    return true;
}

static bool descend_part(struct descent *descent, const struct table *table,
                         struct key_value *columns)
{
    const struct sql_parts *parts = descent->tracer->parts;
    descent->in_part = (struct key_columns){ .part = sql_part_index(parts, table) };
    for (size_t i = 0; i < descent->width; i++) {
        descent->in_part.indexes[i] = columns[i].index;
        columns[i].query = parts->items[descent->in_part.part].statement->query;
    }
    descent->is_in_part = true;
    bool reached = descend(descent, columns);
    descent->is_in_part = false;
    return reached;
}

/* The columns of a composite key must come from one row, and so from one source. */
static bool descend_source(struct descent *descent, const struct key_value *values)
{
    const struct sql_source *source = values[0].expr->reference->source;
    struct key_value inner[STITCH_MAX_KEY_COLUMNS] = { 0 };
    for (size_t i = 0; i < descent->width; i++) {
        const struct sql_expr *expr = values[i].expr;
        if (expr == NULL || expr->kind != EXPR_COLUMN || expr->reference->source != source)
            return false;
        inner[i] = (struct key_value){ NULL, sql_source_query(source), expr->reference->index };
    }
    if (source->kind == SOURCE_TABLE)
        return descent->is_in_part ? add_end(descent, source->table, inner)
                                   : descend_part(descent, source->table, inner);
    return source->kind != SOURCE_FUNCTION && descend(descent, inner);
}

static bool descend(struct descent *descent, const struct key_value *values)
{
    if (++descent->tracer->steps > MOST_STEPS || descent->depth > GATE_MAX_DEPTH)
        return false;
    struct key_value bare[STITCH_MAX_KEY_COLUMNS] = { 0 };
    for (size_t i = 0; i < descent->width; i++)
        bare[i] = unwrap(values[i]);
    const struct sql_expr *first = bare[0].expr;
    bool reached;
    descent->depth++;
    if (first == NULL)
        reached = bare[0].query != NULL && descend_operands(descent, bare);
    else if (first->kind == EXPR_COLUMN)
        reached = descend_source(descent, bare);
    else if (first->kind == EXPR_CALL)
        reached = first->args.count > 0 && descend_alternatives(descent, bare);
    else
        reached = first->kind == EXPR_NULL; /* which matches nothing */
    descent->depth--;
    return reached;
}

static bool is_key(const struct stitch_key *key, const struct end *from, const struct end *to,
                   size_t width)
{
    size_t found = 0;
    for (size_t k = 0; k < key->column_count; k++) {
        size_t i = 0;
        while (i < width &&
               (from->stored[i] != key->from.columns[k] || to->stored[i] != key->to.columns[k]))
            i++;
        found += i < width;
    }
    return found == width && width == key->column_count;
}

/* Clears `unique` for a side that the key lets repeat. */
static bool find_key(const struct stitch *stitch, const struct end *ends[2], size_t width,
                     bool unique[2])
{
    for (const struct stitch_key *key = stitch->keys; key < stitch->keys + stitch->key_count;
         key++) {
        for (size_t from = 0; from < 2; from++) {
            if (!is_key(key, ends[from], ends[1 - from], width))
                continue;
            unique[from] &= cardinality_is_from_one(key->cardinality);
            unique[1 - from] &= cardinality_is_to_one(key->cardinality);
            return true;
        }
    }
    return false;
}

static void note_match(struct key_tracer *tracer, const struct end *ends[2], size_t width)
{
    struct key_match *matches =
        arena_extend(tracer->arena, tracer->matches, tracer->match_count, sizeof *matches);
    tracer->failed |= matches == NULL;
    if (matches == NULL)
        return;
    tracer->matches = matches;
    matches[tracer->match_count++] =
        (struct key_match){ { ends[0]->in_part, ends[1]->in_part }, width, false };
}

/* Whether the pairs that have a bit in `subset` are exactly one key, whichever ends meet. */
static bool is_whole_key(struct key_tracer *tracer, const struct key_pairs *pairs, unsigned subset,
                         bool unique_out[2])
{
    struct descent sides[2];
    for (size_t s = 0; s < 2; s++) {
        struct key_value values[STITCH_MAX_KEY_COLUMNS];
        sides[s] = (struct descent){ .tracer = tracer };
        for (size_t i = 0; i < pairs->count; i++)
            if ((subset >> i & 1) != 0)
                values[sides[s].width++] = pairs->sides[s][i];
        if (!descend(&sides[s], values) || sides[s].end_count == 0)
            return false;
    }
    size_t meetings = sides[0].end_count * sides[1].end_count;
    bool unique[2] = { true, true };
    for (size_t i = 0; i < meetings; i++) {
        const struct end *ends[] = { &sides[0].ends[i / sides[1].end_count],
                                     &sides[1].ends[i % sides[1].end_count] };
        if (ends[0]->in_part.part == ends[1]->in_part.part) {
            unique[0] = unique[1] = false;
            continue;
        }
        if (!find_key(tracer->parts->stitch, ends, sides[0].width, unique))
            return false;
        note_match(tracer, ends, sides[0].width);
    }
    for (size_t s = 0; s < 2; s++)
        unique_out[s] |= unique[s];
    return true;
}

unsigned key_tracer_find(struct key_tracer *tracer, const struct key_pairs *pairs,
                         bool unique_out[2])
{
    unique_out[0] = unique_out[1] = false;
    if (pairs->count > STITCH_MAX_KEY_COLUMNS)
        return 0;
    unsigned all = (1U << pairs->count) - 1;
    unsigned covered = 0;
    for (unsigned subset = all; subset > 0 && covered != all; subset--)
        if ((subset & ~covered) != 0 && is_whole_key(tracer, pairs, subset, unique_out))
            covered |= subset;
    return covered;
}

bool key_tracer_accepts(struct key_tracer *tracer, const struct key_pairs *pairs)
{
    bool unused[2];
    return pairs->count <= STITCH_MAX_KEY_COLUMNS &&
           key_tracer_find(tracer, pairs, unused) == (1U << pairs->count) - 1;
}
