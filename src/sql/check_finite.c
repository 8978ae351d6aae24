#include "sql/check.h"

#include "sql/inspect.h"
#include "sql/trace.h"

#include <string.h>

static bool is_not_finite(const struct db_value *value)
{
    return (value->type == DB_FLOAT || value->type == DB_DECIMAL) &&
           strpbrk(value->data, "NI") != NULL; /* NaN, Infinity, -Infinity */
}

static bool is_null(const struct db_value *value)
{
    return value->type == DB_NULL;
}

static const struct db_value *find_value(const struct db_rows *rows, size_t column,
                                         bool (*test)(const struct db_value *value))
{
    for (size_t row = 0; row < rows->count; row++)
        if (test(&rows->values[row * rows->column_count + column]))
            return &rows->values[row * rows->column_count + column];
    return NULL;
}

struct division {
    bool unguarded;
    bool null_by_design;
};

static bool may_be_zero(const struct sql_expr *divisor)
{
    while (sql_is_call(divisor, "CAST"))
        divisor = divisor->args.items[0];
    if (divisor->kind == EXPR_NUMBER)
        return sql_is_zero(divisor->words);
    if (sql_is_infix(divisor, "*"))
        return may_be_zero(divisor->args.items[0]) || may_be_zero(divisor->args.items[1]);
    return !sql_calls_any(divisor, "NULLIF,GREATEST,");
}

static bool note_division(void *context, const struct sql_expr *expr)
{
    struct division *division = context;
    if (sql_is_any_infix(expr, "/,%,DIV,MOD,"))
        division->unguarded |= may_be_zero(expr->args.items[1]);
    division->null_by_design |= sql_calls_any(expr, "LAG,LEAD,NULLIF,");
    return expr->kind != EXPR_CASE && !sql_calls_any(expr, "IF,IIF,");
}

void sql_check_finite(const struct sql_check *check, struct buf *message)
{
    const struct sql_query *query = check->statement->query;
    struct division division;
    struct sql_trace trace = { .visit = note_division, .context = &division };
    for (size_t i = 0; i < check->rows->column_count; i++) {
        const char *name = query->outputs.items[i].name.text;
        const struct db_value *value = find_value(check->rows, i, is_not_finite);
        if (value != NULL) {
            buf_printf(message,
                       "The column %s holds %s, which is not an ordinary number. That usually "
                       "comes from dividing by zero.",
                       name, value->data);
            return;
        }
        if (!sql_zero_divisor_gives_null(check->statement->dialect) ||
            find_value(check->rows, i, is_null) == NULL)
            continue;
        division = (struct division){ 0 };
        sql_trace_output(&trace, query, i);
        if (division.unguarded && !division.null_by_design) {
            buf_printf(message,
                       "The column %s comes from a division and has empty values. Either it "
                       "divided by zero, for which this database gives NULL, or a value was "
                       "missing. Empty does not mean 0.",
                       name);
            return;
        }
    }
}
