/* Prints a final query so that the parts' values behave as they did at home. Arithmetic on decimals
 * goes through the functions of db/scratch.h, which keep it exact. */
#include "sql/inspect.h"
#include "sql/printer.h"

#include <string.h>

/* A sum is taken in whole units of the last place, so DISTINCT, FILTER and OVER work as ever. */
static void print_sum(struct printer *printer, const struct sql_expr *expr, int scale)
{
    const struct sql_expr *in_units = printer->in_units;
    int unit_scale = printer->unit_scale;
    printer->in_units = expr->args.items[0];
    printer->unit_scale = scale;
    print_text(printer, "tablechat_from_units(");
    print_node(printer, expr);
    buf_printf(&printer->text, ", %d)", scale);
    printer->in_units = in_units;
    printer->unit_scale = unit_scale;
}

static void print_units(struct printer *printer, const struct sql_expr *expr)
{
    int scale = printer->unit_scale;
    printer->in_units = NULL;
    print_text(printer, "tablechat_to_units(");
    print_expr(printer, expr);
    buf_printf(&printer->text, ", %d)", scale);
}

static bool is_timestamp(const struct sql_expr *expr)
{
    expr = sql_meaning(expr);
    if (sql_calls_any(expr, "MIN,MAX,COALESCE,IFNULL,") && expr->args.count > 0)
        return is_timestamp(expr->args.items[0]);
    if (expr->kind != EXPR_COLUMN)
        return sql_is_call(expr, "DATETIME");
    const struct sql_reference *reference = expr->reference;
    const struct sql_query *query = sql_source_query(reference->source);
    const struct column *column = NULL;
    if (reference->source->kind == SOURCE_TABLE)
        column = &reference->source->table->columns[reference->index];
    else if (query != NULL)
        column = query->outputs.items[reference->index].origin.column;
    return column != NULL &&
           (column->db->type == DB_TIMESTAMP || column->db->type == DB_TIMESTAMP_TZ);
}

static void print_comparison(struct printer *printer, const struct sql_expr *expr)
{
    bool before = printer->meets_timestamp;
    printer->meets_timestamp =
        is_timestamp(expr->args.items[0]) || is_timestamp(expr->args.items[1]);
    print_node(printer, expr);
    printer->meets_timestamp = before;
}

/* Results show a T before the time, and the parts hold a space there, which sorts before it. */
static bool has_time_mark(const struct sql_expr *expr)
{
    size_t date = strlen("2025-03-30");
    return expr->kind == EXPR_STRING && strspn(expr->string, "0123456789-") == date &&
           expr->string[date] == 'T';
}

/* SQLite leaves a whole number an integer under this cast, and would divide it as one. */
static bool casts_to_decimal(const struct sql_expr *expr)
{
    const char *type =
        sql_is_call(expr, "CAST") ? expr->args.items[expr->args.count - 1]->words : NULL;
    return type != NULL && (text_starts_with(type, "DEC") || text_starts_with(type, "NUMERIC"));
}

static void print_within(struct printer *printer, const char *before, const struct sql_expr *expr,
                         const char *after)
{
    print_text(printer, before);
    print_node(printer, expr);
    print_text(printer, after);
}

static void print_arithmetic(struct printer *printer, const struct sql_expr *expr)
{
    bool sums = sql_calls_any(expr, "SUM,TOTAL,") && expr->args.count == 1;
    bool rounds = sql_is_call(expr, "ROUND") && expr->args.count > 0 && expr->args.count <= 2;
    struct sql_amount amount = { AMOUNT_FLOATING, false };
    if (sums || rounds || sql_is_any_infix(expr, "+,-,*,"))
        amount = sql_amount_of(printer->amounts, expr);
    if (!sql_is_exact(amount)) {
        print_node(printer, expr);
    } else if (sums) {
        print_sum(printer, expr, amount.scale);
    } else {
        print_text(printer, rounds ? "tablechat_round(" : "tablechat_exact(");
        if (rounds)
            print_expr(printer, expr->args.items[0]);
        else
            print_node(printer, expr);
        buf_printf(&printer->text, ", %d)", amount.scale);
    }
}

void print_exact(struct printer *printer, const struct sql_expr *expr)
{
    if (expr == printer->in_units)
        print_units(printer, expr);
    else if (sql_is_any_infix(expr, "=,<>,<,<=,>,>=,BETWEEN,NOT BETWEEN,IN,NOT IN,LIKE,NOT LIKE,"))
        print_comparison(printer, expr);
    else if (printer->meets_timestamp && has_time_mark(expr))
        print_within(printer, "REPLACE(", expr, ", 'T', ' ')");
    else if (casts_to_decimal(expr))
        print_within(printer, "CAST(", expr, " AS REAL)");
    else
        print_arithmetic(printer, expr);
}
