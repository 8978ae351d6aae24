#include "sql/lineage.h"

#include "sql/inspect.h"

/* Only a recursive CTE that hands values from column to column needs more than two. */
enum { MOST_PASSES = 16 };

static const struct query_lineage *of_query(struct lineages *lineages,
                                            const struct sql_query *query);

static void merge(struct lineage *lineage, struct lineage other)
{
    lineage->rows |= other.rows;
    lineage->summaries |= other.summaries;
    lineage->amounts |= other.amounts;
    lineage->joins |= other.joins;
    lineage->blended |= other.blended;
    lineage->stacked |= other.stacked;
}

static bool is_same(struct lineage a, struct lineage b)
{
    return a.rows == b.rows && a.summaries == b.summaries && a.amounts == b.amounts &&
           a.joins == b.joins && a.blended == b.blended && a.stacked == b.stacked;
}

static bool differ(unsigned a, unsigned b)
{
    return a != 0 && b != 0 && a != b;
}

static struct lineage of_output(struct lineages *lineages, const struct sql_query *query,
                                size_t index)
{
    const struct lineage *outputs = of_query(lineages, query)->outputs;
    return outputs != NULL ? outputs[index] : (struct lineage){ 0 };
}

unsigned lineage_rows(struct lineages *lineages, const struct sql_source *source)
{
    if (source == NULL || source->kind == SOURCE_FUNCTION)
        return 0;
    if (source->kind == SOURCE_JOIN)
        return lineage_rows(lineages, source->left) | lineage_rows(lineages, source->right);
    if (source->kind != SOURCE_TABLE)
        return of_query(lineages, sql_source_query(source))->rows;
    size_t part = sql_part_index(lineages->parts, source->table);
    return sql_is_one_group(lineages->parts->items[part].statement->query) ? 0 : 1U << part;
}

static struct lineage of_column(struct lineages *lineages, const struct sql_reference *reference)
{
    const struct sql_source *source = reference->source;
    if (source->kind == SOURCE_TABLE) {
        unsigned part = 1U << sql_part_index(lineages->parts, source->table);
        unsigned rows = lineage_rows(lineages, source);
        return (struct lineage){ .rows = rows, .amounts = rows, .summaries = part & ~rows };
    }
    if (source->kind != SOURCE_FUNCTION)
        return of_output(lineages, sql_source_query(source), reference->index);
    /* json_each() makes rows again of what an aggregate packed. */
    struct lineage packed = lineage_of(lineages, source->call);
    return (struct lineage){ .rows = packed.rows | packed.summaries };
}

static bool blends(const struct sql_expr *expr)
{
    if (expr->kind == EXPR_CALL)
        return !sql_calls_any(expr, "COALESCE,IFNULL,IIF,");
    return sql_is_any_infix(expr, "+,-,*,/,%,||,&,|,<<,>>,->,->>,");
}

static struct lineage of_operation(struct lineages *lineages, const struct sql_expr *expr)
{
    struct lineage whole = { 0 };
    for (size_t i = 0; i < expr->args.count; i++) {
        struct lineage arg = lineage_of(lineages, expr->args.items[i]);
        if (sql_only_chooses(expr, i))
            arg = (struct lineage){ .rows = arg.rows, .summaries = arg.summaries };
        whole.blended |= blends(expr) && differ(whole.rows, arg.rows);
        merge(&whole, arg);
    }
    /* A test of a blended value is judged where it stands. */
    whole.blended &= expr->kind != EXPR_INFIX || blends(expr);
    whole.stacked &= !sql_is_aggregate(expr);
    return whole;
}

struct lineage lineage_of(struct lineages *lineages, const struct sql_expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return of_column(lineages, expr->reference);
    if (expr->kind == EXPR_OUTPUT)
        return of_output(lineages, expr->output.query, expr->output.index);
    if (expr->kind != EXPR_SUBQUERY)
        return of_operation(lineages, expr);
    struct lineage whole = { 0 };
    for (size_t i = 0; expr->words == NULL && i < expr->query->outputs.count; i++)
        merge(&whole, of_output(lineages, expr->query, i));
    return whole;
}

/* A query's own sources are numbered after those that enclose it, and it is finished first. */
struct outer_search {
    struct lineages *lineages;
    const struct sql_query *query;
    size_t first_source;
    unsigned rows;
};

static bool note_source(void *context, const struct sql_source *source)
{
    struct outer_search *search = context;
    if (source->kind != SOURCE_JOIN && source->id < search->first_source)
        search->first_source = source->id;
    return true;
}

static bool note_outer(void *context, const struct sql_expr *expr)
{
    struct outer_search *search = context;
    if ((expr->kind == EXPR_COLUMN && expr->reference->source->id < search->first_source) ||
        (expr->kind == EXPR_OUTPUT &&
         (expr->output.query->id == 0 || expr->output.query->id > search->query->id)))
        search->rows |= lineage_of(search->lineages, expr).rows;
    return true;
}

static unsigned find_outer_rows(struct lineages *lineages, const struct sql_query *query)
{
    struct outer_search search = { lineages, query, SIZE_MAX, 0 };
    if (query->id == 0)
        return 0;
    sql_walk_query(&(struct sql_visitor){ .source = note_source, .context = &search }, query);
    sql_walk_query(&(struct sql_visitor){ .expr = note_outer, .context = &search }, query);
    return search.rows;
}

static struct lineage of_item(struct lineages *lineages, const struct sql_query *select,
                              size_t index, bool grouped)
{
    const struct query_lineage *own = &lineages->queries[select->id];
    const struct sql_expr *expr = select->outputs.items[index].expr;
    struct lineage item = lineage_of(lineages, expr);
    /* COUNT(*) and ROW_NUMBER() name no column. */
    if ((item.rows | item.summaries) == 0 && (expr->kind == EXPR_CALL || sql_has_window(expr)))
        item.rows = lineage_rows(lineages, select->from);
    if (grouped && select->group.count == 0 && own->outer_rows == 0)
        return (struct lineage){ .summaries = item.rows | item.summaries };
    item.joins = grouped || select->distinct ? 0 : item.joins | lineage_bit(select);
    return item;
}

static struct lineage of_stack(struct lineages *lineages, const struct sql_query *set, size_t index)
{
    struct lineage whole = of_output(lineages, set->operands[0], index);
    for (size_t i = 1; i < set->operand_count && text_starts_with(set->words, "UNION"); i++) {
        struct lineage next = of_output(lineages, set->operands[i], index);
        whole.stacked |= differ(whole.rows, next.rows);
        merge(&whole, next);
    }
    return whole;
}

static unsigned find_rows(struct lineages *lineages, const struct sql_query *query)
{
    if (sql_is_one_group(query) && lineages->queries[query->id].outer_rows == 0)
        return 0;
    unsigned rows = lineage_rows(lineages, query->from);
    for (size_t i = 0; i < query->operand_count; i++)
        if (i == 0 || text_starts_with(query->words, "UNION"))
            rows |= of_query(lineages, query->operands[i])->rows;
    return rows;
}

/* A query that is under way gives what the last pass found. */
static const struct query_lineage *of_query(struct lineages *lineages,
                                            const struct sql_query *query)
{
    struct query_lineage *own = &lineages->queries[query->id];
    if (own->pass == lineages->pass)
        return own;
    own->pass = lineages->pass;
    if (own->outputs == NULL)
        own->outputs = arena_array(lineages->arena, query->outputs.count, sizeof *own->outputs);
    lineages->failed |= own->outputs == NULL;
    /* In order, so that a chain of them takes no depth of stack. */
    for (size_t i = 0; i < query->cte_count; i++)
        of_query(lineages, query->ctes[i].query);
    own->outer_rows |= find_outer_rows(lineages, query);
    unsigned rows = find_rows(lineages, query);
    lineages->changed |= (rows & ~own->rows) != 0;
    own->rows |= rows;
    bool grouped = query->kind == QUERY_SELECT && sql_is_grouped(query);
    for (size_t i = 0; own->outputs != NULL && i < query->outputs.count; i++) {
        struct lineage before = own->outputs[i];
        merge(&own->outputs[i], query->kind == QUERY_SELECT ? of_item(lineages, query, i, grouped)
                                                            : of_stack(lineages, query, i));
        lineages->changed |= !is_same(before, own->outputs[i]);
    }
    return own;
}

static bool visit_query(void *lineages, const struct sql_query *query)
{
    of_query(lineages, query);
    return true;
}

bool lineages_find(const struct sql_parts *parts, struct arena *arena,
                   struct lineages *lineages_out, struct error *err)
{
    struct query_lineage *queries = arena_array(arena, parts->final->query_count, sizeof *queries);
    if (queries == NULL)
        return fail_memory(err);
    *lineages_out = (struct lineages){ .parts = parts, .arena = arena, .queries = queries };
    do {
        if (++lineages_out->pass > MOST_PASSES)
            return fail(err, ERROR_INVALID_REQUEST,
                        "A recursive CTE hands values through too many columns to tell which part "
                        "they come from. Simplify it, or move it into a part.");
        lineages_out->changed = false;
        sql_walk_query(&(struct sql_visitor){ .query = visit_query, .context = lineages_out },
                       parts->final->query);
    } while (lineages_out->changed);
    return !lineages_out->failed || fail_memory(err);
}
