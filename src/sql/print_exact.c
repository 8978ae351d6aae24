/* Prints arithmetic on decimals through the functions of db/scratch.h, which keep it exact. */
#include "sql/inspect.h"
#include "sql/printer.h"

/* A sum is taken in whole units of the last place, so DISTINCT, FILTER and OVER work as ever. */
static void print_sum(struct printer *printer, const struct sql_expr *expr, int scale)
{
    const struct sql_expr *in_units = printer->in_units;
    int unit_scale = printer->unit_scale;
    printer->in_units = expr->args.items[0];
    printer->unit_scale = scale;
    print_text(printer, "tablechat_from_units(");
    print_inexact(printer, expr);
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

void print_exact(struct printer *printer, const struct sql_expr *expr)
{
    if (expr == printer->in_units) {
        print_units(printer, expr);
        return;
    }
    bool sums = sql_calls_any(expr, "SUM,TOTAL,") && expr->args.count == 1;
    bool rounds = sql_is_call(expr, "ROUND") && expr->args.count > 0 && expr->args.count <= 2;
    struct sql_amount amount = { AMOUNT_FLOATING, false };
    if (sums || rounds || sql_is_any_infix(expr, "+,-,*,"))
        amount = sql_amount_of(printer->amounts, expr);
    if (!sql_is_exact(amount)) {
        print_inexact(printer, expr);
    } else if (sums) {
        print_sum(printer, expr, amount.scale);
    } else {
        print_text(printer, rounds ? "tablechat_round(" : "tablechat_exact(");
        if (rounds)
            print_expr(printer, expr->args.items[0]);
        else
            print_inexact(printer, expr);
        buf_printf(&printer->text, ", %d)", amount.scale);
    }
}
