/* Expands stars, and gives each column of a query its name and origin. */
#include "sql/node.h"
#include "sql/resolver.h"

#include <string.h>

enum { MAX_OUTPUTS = 1000 };

static bool add_output(struct resolver *resolver, struct sql_outputs *outputs,
                       struct sql_output output)
{
    if (outputs->count == MAX_OUTPUTS)
        return refuse(resolver, output.expr->at,
                      "a select list may hold at most %d columns. Name only those that you need.",
                      MAX_OUTPUTS);
    struct sql_output *items =
        arena_extend(resolver->arena, outputs->items, outputs->count, sizeof output);
    if (items == NULL)
        return fail_memory(resolver->err);
    if (output.expr->kind == EXPR_COLUMN)
        output.origin = output.expr->reference->origin;
    outputs->items = items;
    items[outputs->count++] = output;
    return count_columns(resolver, 1, output.expr->at);
}

static bool add_field(struct resolver *resolver, struct sql_outputs *outputs, struct field field,
                      bool correlated, size_t at)
{
    struct sql_output output = { .name = { field.name, true, 0 },
                                 .expr = expr_new(resolver, EXPR_NULL, at, 0) };
    return output.expr != NULL && field_read(resolver, &field, correlated, output.expr) &&
           add_output(resolver, outputs, output);
}

static bool expand_star(struct resolver *resolver, const struct level *level,
                        const struct sql_expr *star, struct sql_outputs *outputs)
{
    if (star->reference == NULL || star->reference->table.text == NULL) {
        for (size_t i = 0; i < level->field_count; i++)
            if (!add_field(resolver, outputs, level->fields[i], false, star->at))
                return false;
        return level->field_count > 0 || refuse(resolver, star->at, "* needs a table after FROM.");
    }
    struct sql_source *source;
    bool correlated;
    if (!name_find_source(resolver, level, star->reference, &source, &correlated))
        return false;
    for (size_t i = 0; i < source_width(source); i++) {
        struct field field = source_field(resolver, source, i);
        if (field.name != NULL && !add_field(resolver, outputs, field, correlated, star->at))
            return false;
    }
    return true;
}

/* The name by which PostgreSQL lets ORDER BY or an outer query read an expression, or NULL. */
static struct sql_name implied_name(const struct sql_expr *expr)
{
    if (sql_is_call(expr, "CAST") || expr->kind == EXPR_SUBSCRIPT || sql_is_collate(expr))
        return implied_name(expr->args.items[0]);
    const struct sql_expr *last =
        expr->kind == EXPR_CASE ? expr->args.items[expr->args.count - 1] : NULL;
    if (last != NULL && strcmp(last->lead, "ELSE") == 0)
        return implied_name(last);
    if (expr->kind == EXPR_COLUMN)
        return (struct sql_name){ expr->reference->column.text, true, 0 };
    if (expr->kind == EXPR_SUBQUERY && expr->words == NULL)
        return (struct sql_name){ expr->query->outputs.items[0].name.text, true, 0 };
    return (struct sql_name){ expr->kind == EXPR_CALL ? expr->call->function->name : NULL, false,
                              0 };
}

static bool resolve_item(struct resolver *resolver, const struct level *level,
                         struct sql_output *output)
{
    struct sql_expr *expr = output->expr;
    const struct sql_reference *column = expr->kind == EXPR_COLUMN ? expr->reference : NULL;
    if (!(column != NULL ? resolve_column : resolve_expr)(resolver, level, expr))
        return false;
    if (output->name.text == NULL && column != NULL)
        output->name = (struct sql_name){ column->column.text, true, 0 };
    if (output->name.text == NULL && resolver->dialect == DIALECT_POSTGRESQL)
        output->name = implied_name(expr);
    if (output->name.text != NULL)
        return name_define(resolver, &output->name);
    output->name.text =
        arena_copy(resolver->arena, resolver->text + expr->at, expr->end - expr->at);
    return output->name.text != NULL || fail_memory(resolver->err);
}

bool resolve_select_list(struct resolver *resolver, const struct level *level)
{
    struct sql_query *query = level->query;
    struct sql_outputs outputs = { 0 };
    for (size_t i = 0; i < query->outputs.count; i++) {
        struct sql_output output = query->outputs.items[i];
        if (output.expr->kind == EXPR_STAR ? !expand_star(resolver, level, output.expr, &outputs)
                                           : !resolve_item(resolver, level, &output) ||
                                                 !add_output(resolver, &outputs, output))
            return false;
    }
    query->outputs = outputs;
    return !query->distinct || forbid_encrypted_outputs(resolver, query);
}

bool resolve_set_outputs(struct resolver *resolver, struct sql_query *query)
{
    struct sql_outputs first = query->operands[0]->outputs;
    struct sql_output *items = arena_array(resolver->arena, first.count, sizeof *items);
    if (items == NULL)
        return fail_memory(resolver->err);
    for (size_t i = 0; i < first.count; i++)
        items[i] = (struct sql_output){ first.items[i].name, NULL, first.items[i].origin };
    query->outputs = (struct sql_outputs){ items, first.count };

    for (size_t o = 1; o < query->operand_count; o++) {
        const struct sql_query *operand = query->operands[o];
        if (operand->outputs.count != first.count)
            return refuse(resolver, operand->at,
                          "this part of the %s has %zu column%s, and the first has %zu.",
                          query->words, operand->outputs.count, text_plural(operand->outputs.count),
                          first.count);
        for (size_t i = 0; i < first.count; i++)
            if (operand->outputs.items[i].origin.column != items[i].origin.column)
                items[i].origin = (struct sql_origin){ NULL, NULL };
    }
    return count_columns(resolver, first.count, query->at);
}
