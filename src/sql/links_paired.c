/* Tells a comparison that filters rows which saved keys have paired from one that pairs them. */
#include "sql/linker.h"

#include "sql/inspect.h"

/* 0 stands for a source's own id, so that the array starts out right. */
static size_t root_of(const struct linker *linker, const struct sql_source *source)
{
    size_t id = source->id;
    while (linker->partners[id] != 0)
        id = linker->partners[id] - 1;
    return id;
}

bool linker_are_partners(const struct linker *linker, const struct sql_source *a,
                         const struct sql_source *b)
{
    return root_of(linker, a) == root_of(linker, b);
}

void linker_pair_sources(struct linker *linker, const struct sql_source *a,
                         const struct sql_source *b)
{
    if (!linker_are_partners(linker, a, b))
        linker->partners[root_of(linker, b)] = root_of(linker, a) + 1;
}

struct reading {
    struct linker *linker;
    const struct sql_source *first;
    bool is_apart;
};

static void note_source(void *context, const struct sql_source *source)
{
    struct reading *reading = context;
    unsigned rows = lineage_rows(&reading->linker->lineages, source);
    if (rows == 0)
        return;
    if (reading->first == NULL)
        reading->first = source;
    bool has_several_parts = (rows & (rows - 1)) != 0;
    reading->is_apart |= !linker_are_partners(reading->linker, reading->first, source) ||
                         (has_several_parts && reading->linker->has_loose_join);
}

static bool note_value(void *context, const struct sql_expr *expr)
{
    struct reading *reading = context;
    const struct sql_visitor visitor = { .expr = note_value, .context = reading };
    if (expr->kind != EXPR_COLUMN && expr->kind != EXPR_OUTPUT && expr->kind != EXPR_SUBQUERY)
        return !reading->is_apart;
    if (lineage_of(&reading->linker->lineages, expr).rows == 0)
        return false;
    if (expr->kind == EXPR_COLUMN && expr->reference->source->kind != SOURCE_FUNCTION) {
        note_source(reading, expr->reference->source);
    } else if (expr->kind == EXPR_OUTPUT && sql_meaning(expr) != expr) {
        sql_walk_expr(&visitor, sql_meaning(expr));
    } else if (expr->kind == EXPR_SUBQUERY && expr->query->kind == QUERY_SELECT &&
               expr->query->from != NULL) {
        sql_each_source(expr->query->from, note_source, reading);
        for (size_t i = 0; i < expr->query->outputs.count; i++)
            sql_walk_expr(&visitor, expr->query->outputs.items[i].expr);
    } else {
        reading->is_apart = true;
    }
    return false;
}

bool linker_is_paired(struct linker *linker, const struct sql_expr *expr)
{
    struct reading reading = { .linker = linker };
    sql_walk_expr(&(struct sql_visitor){ .expr = note_value, .context = &reading }, expr);
    return !reading.is_apart;
}

static bool note_column(void *context, const struct sql_expr *expr)
{
    struct reading *reading = context;
    if (expr->kind == EXPR_COLUMN && reading->first == NULL)
        reading->first = expr->reference->source;
    reading->is_apart |= expr->kind == EXPR_SUBQUERY || expr->kind == EXPR_OUTPUT ||
                         (expr->kind == EXPR_COLUMN && expr->reference->source != reading->first);
    return !reading->is_apart;
}

const struct sql_source *linker_sole_source(const struct sql_expr *expr)
{
    struct reading reading = { 0 };
    sql_walk_expr(&(struct sql_visitor){ .expr = note_column, .context = &reading }, expr);
    return reading.is_apart ? NULL : reading.first;
}
