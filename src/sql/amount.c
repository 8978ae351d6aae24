#include "sql/amount.h"

#include "sql/inspect.h"

#include <float.h>
#include <string.h>

static const struct sql_amount whole = { 0, false };
static const struct sql_amount other = { AMOUNT_FLOATING, false };

static struct sql_amount with_scale(int64_t scale, bool decimal)
{
    return (struct sql_amount){ scale >= 0 && scale <= DBL_DIG ? (int)scale : AMOUNT_FLOATING,
                                decimal };
}

static struct sql_amount combine(struct sql_amount a, struct sql_amount b, bool multiplies)
{
    int scale = multiplies ? a.scale + b.scale : a.scale > b.scale ? a.scale : b.scale;
    return with_scale(a.scale < 0 || b.scale < 0 ? AMOUNT_FLOATING : scale, a.decimal || b.decimal);
}

static const struct sql_amount *of_query(struct sql_amounts *amounts,
                                         const struct sql_query *query);

static struct sql_amount of_output(struct sql_amounts *amounts, const struct sql_query *query,
                                   size_t index)
{
    const struct sql_amount *outputs = query != NULL ? of_query(amounts, query) : NULL;
    return outputs != NULL ? outputs[index] : other;
}

/* What a recursive CTE reads of itself is taken to be floating. */
static const struct sql_amount *of_query(struct sql_amounts *amounts, const struct sql_query *query)
{
    if (amounts->outputs[query->id] != NULL || amounts->failed)
        return amounts->outputs[query->id];
    struct sql_amount *outputs = arena_array(amounts->arena, query->outputs.count, sizeof *outputs);
    amounts->outputs[query->id] = outputs;
    amounts->failed = outputs == NULL;
    if (outputs == NULL)
        return NULL;
    for (size_t i = 0; i < query->outputs.count; i++)
        outputs[i] = other;
    /* In order, so that a chain of them takes no depth of stack. */
    for (size_t i = 0; i < query->cte_count; i++)
        of_query(amounts, query->ctes[i].query);
    for (size_t i = 0; i < query->outputs.count; i++) {
        const struct sql_expr *expr = query->outputs.items[i].expr;
        struct sql_amount amount = expr != NULL ? sql_amount_of(amounts, expr) : whole;
        for (size_t o = 0; o < query->operand_count; o++)
            amount = combine(amount, of_output(amounts, query->operands[o], i), false);
        outputs[i] = amount;
    }
    return outputs;
}

static struct sql_amount of_column(struct sql_amounts *amounts,
                                   const struct sql_reference *reference)
{
    const struct sql_source *source = reference->source;
    if (source->kind != SOURCE_TABLE)
        return of_output(amounts, sql_source_query(source), reference->index);
    const struct db_column *column = &source->table->db->columns[reference->index];
    if (column->type == DB_DECIMAL)
        return with_scale((column->traits & DB_INEXACT) != 0 && column->precision == 0
                              ? AMOUNT_FLOATING
                              : (int64_t)column->scale,
                          true);
    return column->type == DB_INTEGER || column->type == DB_BOOLEAN || column->type == DB_NULL
               ? whole
               : other;
}

static struct sql_amount of_number(const char *text)
{
    const char *point = strchr(text, '.');
    if (strpbrk(text, "eE") != NULL)
        return other;
    return with_scale(point != NULL ? (int64_t)strlen(point + 1) : 0, false);
}

/* Of those arguments that can be the result, or a term of it. */
static struct sql_amount of_arguments(struct sql_amounts *amounts, const struct sql_expr *expr)
{
    bool only_first = sql_calls_any(expr, "NULLIF,NTH_VALUE,CAST,ROUND,");
    struct sql_amount amount = whole;
    for (size_t i = 0; i < expr->args.count && (i == 0 || !only_first); i++) {
        if (sql_only_chooses(expr, i))
            continue;
        const struct sql_expr *arg = expr->args.items[i];
        amount = combine(amount, sql_amount_of(amounts, arg), sql_is_infix(expr, "*"));
    }
    return amount;
}

static struct sql_amount of_round(struct sql_amounts *amounts, const struct sql_expr *expr)
{
    struct sql_amount value = of_arguments(amounts, expr);
    int64_t places = 0;
    if (expr->args.count > 1 && (expr->args.items[1]->kind != EXPR_NUMBER ||
                                 !text_to_int64(expr->args.items[1]->words, &places)))
        places = AMOUNT_FLOATING;
    return with_scale(places, value.decimal);
}

/* By SQLite's rules for the name of a type. */
static struct sql_amount of_cast(struct sql_amounts *amounts, const struct sql_expr *expr)
{
    const char *type = expr->args.items[expr->args.count - 1]->words;
    if (type == NULL || strstr(type, "CHAR") != NULL || strstr(type, "TEXT") != NULL ||
        strstr(type, "LOB") != NULL)
        return other;
    return strstr(type, "INT") != NULL ? whole : of_arguments(amounts, expr);
}

static struct sql_amount of_call(struct sql_amounts *amounts, const struct sql_expr *expr)
{
    if (sql_calls_any(expr, "COUNT,ROW_NUMBER,RANK,DENSE_RANK,NTILE,LENGTH,SIGN,"))
        return whole;
    if (sql_is_call(expr, "ROUND"))
        return of_round(amounts, expr);
    if (sql_is_call(expr, "CAST"))
        return of_cast(amounts, expr);
    if (sql_is_call(expr, "AVG"))
        return with_scale(AMOUNT_FLOATING, of_arguments(amounts, expr).decimal);
    if (!sql_calls_any(expr, "SUM,TOTAL,MIN,MAX,ABS,COALESCE,IFNULL,IIF,NULLIF,LAG,LEAD,"
                             "FIRST_VALUE,LAST_VALUE,NTH_VALUE,"))
        return other;
    struct sql_amount amount = of_arguments(amounts, expr);
    amounts->sums_inexactly |=
        sql_calls_any(expr, "SUM,TOTAL,") && amount.decimal && !sql_is_exact(amount);
    return amount;
}

static struct sql_amount of_infix(struct sql_amounts *amounts, const struct sql_expr *expr)
{
    if (sql_is_any_infix(expr, "+,-,*,"))
        return of_arguments(amounts, expr);
    if (sql_is_infix(expr, "/"))
        return with_scale(AMOUNT_FLOATING, of_arguments(amounts, expr).decimal);
    return sql_is_any_infix(expr, "||,->,->>,") ? other : whole;
}

struct sql_amount sql_amount_of(struct sql_amounts *amounts, const struct sql_expr *expr)
{
    switch (expr->kind) {
    case EXPR_NULL:
    case EXPR_BOOLEAN:
        return whole;
    case EXPR_NUMBER:
        return of_number(expr->words);
    case EXPR_COLUMN:
        return of_column(amounts, expr->reference);
    case EXPR_OUTPUT:
        return of_output(amounts, expr->output.query, expr->output.index);
    case EXPR_SUBQUERY:
        return expr->words == NULL ? of_output(amounts, expr->query, 0) : whole;
    case EXPR_PREFIX:
        return strchr("+-", expr->words[0]) != NULL ? of_arguments(amounts, expr) : whole;
    case EXPR_POSTFIX:
        return sql_is_collate(expr) ? of_arguments(amounts, expr) : whole;
    case EXPR_INFIX:
        return of_infix(amounts, expr);
    case EXPR_CASE:
        return of_arguments(amounts, expr);
    case EXPR_CALL:
        return of_call(amounts, expr);
    default:
        return other;
    }
}

static bool visit_query(void *amounts, const struct sql_query *query)
{
    return of_query(amounts, query) != NULL;
}

struct sql_amounts *sql_find_amounts(const struct sql_statement *statement, struct arena *arena)
{
    struct sql_amounts *amounts = arena_alloc(arena, sizeof *amounts);
    if (amounts == NULL)
        return NULL;
    amounts->arena = arena;
    amounts->outputs = arena_array(arena, statement->query_count, sizeof(struct sql_amount *));
    if (amounts->outputs == NULL)
        return NULL;
    sql_walk_query(&(struct sql_visitor){ .query = visit_query, .context = amounts },
                   statement->query);
    return amounts->failed ? NULL : amounts;
}
