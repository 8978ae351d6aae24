#include "sql/trace.h"

#include "sql/inspect.h"

enum { MAX_STEPS = 50000, MAX_DEPTH = 2 * GATE_MAX_DEPTH };

static bool take_step(struct sql_trace *trace)
{
    if (++trace->steps > MAX_STEPS || trace->depth > MAX_DEPTH)
        trace->gave_up = true;
    return !trace->gave_up;
}

static void trace_expr(struct sql_trace *trace, const struct sql_expr *expr)
{
    if (!take_step(trace) || !trace->visit(trace->context, expr))
        return;
    trace->depth++;
    for (size_t i = 0; i < expr->args.count; i++)
        trace_expr(trace, expr->args.items[i]);
    if (expr->kind == EXPR_SUBQUERY) {
        sql_trace_output(trace, expr->query, 0);
    } else if (expr->kind == EXPR_OUTPUT) {
        sql_trace_output(trace, expr->output.query, expr->output.index);
    } else if (expr->kind == EXPR_COLUMN) {
        const struct sql_source *source = expr->reference->source;
        if (source->kind != SOURCE_CTE || !source->cte->recursive)
            sql_trace_output(trace, sql_source_query(source), expr->reference->index);
    }
    trace->depth--;
}

void sql_trace_output(struct sql_trace *trace, const struct sql_query *query, size_t index)
{
    if (query == NULL || index >= query->outputs.count || !take_step(trace))
        return;
    trace->depth++;
    if (query->kind == QUERY_SELECT)
        trace_expr(trace, query->outputs.items[index].expr);
    for (size_t i = 0; i < query->operand_count; i++)
        sql_trace_output(trace, query->operands[i], index);
    trace->depth--;
}
