/* A call: which function it is, and the clauses that follow its arguments. */
#include "sql/grammar.h"

#include "base/buf.h"
#include "sql/node.h"

#include <string.h>

static struct sql_expr *new_call(struct parser *p, size_t at, const struct sql_function *function)
{
    struct sql_expr *expr = parse_node(p, EXPR_CALL, at, NULL);
    expr->call = parse_alloc(p, sizeof *expr->call);
    expr->call->function = function;
    return expr;
}

static struct sql_function *new_function(struct parser *p, const char *name,
                                         enum sql_function_kind kind)
{
    struct sql_function *function = parse_alloc(p, sizeof *function);
    function->name = name;
    function->kind = kind;
    return function;
}

struct sql_expr *parse_call_node(struct parser *p, size_t at, const char *name,
                                 enum sql_function_kind kind)
{
    return new_call(p, at, new_function(p, name, kind));
}

struct sql_expr *parse_cast_node(struct parser *p, size_t at, struct sql_expr *value,
                                 const char *type)
{
    struct sql_expr *cast = parse_call_node(p, at, "CAST", FUNCTION_SCALAR);
    parse_add(p, cast, NULL, value);
    parse_add(p, cast, "AS", parse_node(p, EXPR_WORDS, at, type));
    return cast;
}

bool parse_sees_call(const struct parser *p)
{
    const struct token *token = p->next;
    if (token->kind != TOKEN_WORD)
        return false;
    if (token_starts(token + 1, ".") && token[2].kind == TOKEN_WORD)
        return token_starts(token + 3, "(") > 0;
    return token_starts(token + 1, "(") &&
           (sql_words_contain("IF INSERT LEFT RIGHT", token->key) || parse_sees_name(p));
}

static _Noreturn void refuse_function(struct parser *p, size_t at, const char *name)
{
    const char *equivalent = parse_equivalent(p, parse_upper(p, name, strlen(name)));
    if (equivalent != NULL)
        parse_refuse(p, at, "The function %s is unknown or not allowed. Use %s.", name, equivalent);
    struct text_nearest nearest = { .typed = name };
    if (!sql_words_offer(sql_functions, p->dialect, p->arena, &nearest))
        parse_out_of_memory(p);
    for (size_t i = 0; i < p->language->functions.count; i++)
        text_nearest_offer(&nearest, p->language->functions.items[i]);
    parse_refuse(p, at, "The function %.64s is unknown or not allowed.%s", name,
                 nearest.best != NULL ? parse_printf(p, " Did you mean %s?", nearest.best) : "");
}

static struct sql_function *take_built_in(struct parser *p)
{
    const struct sql_words *row = sql_words_find(sql_functions, p->dialect, p->next->key);
    if (row == NULL || token_starts(p->next + 1, "."))
        return NULL;
    struct sql_function *function = new_function(p, p->next++->key, row->kind);
    function->columns = row->columns;
    return function;
}

static struct sql_function *parse_added(struct parser *p)
{
    const struct token *token = p->next++;
    const char *name = token->text;
    if (parse_takes(p, "."))
        name = parse_printf(p, "%s.%s", name, p->next++->text);
    struct strings added = p->language->functions;
    for (size_t i = 0; i < added.count; i++)
        if (text_same_nocase(added.items[i], name))
            return new_function(p, added.items[i], FUNCTION_SCALAR);
    refuse_function(p, token->at, name);
}

static void parse_filter(struct parser *p, struct sql_call *call)
{
    size_t at = p->next->at;
    if (!parse_takes(p, "FILTER ("))
        return;
    if (parse_on(p, ON_MYSQLS | ON_SQLSERVER))
        parse_refuse(p, at, "This dialect has no FILTER. Aggregate over CASE WHEN ... END.");
    parse_needs(p, "WHERE");
    call->filter = parse_expr(p);
    parse_needs(p, ")");
}

static void parse_clauses(struct parser *p, struct sql_call *call)
{
    static const char *const nulls[] = { "IGNORE NULLS", "RESPECT NULLS", NULL };
    if (parse_takes_on(p, ON_STANDARD | ON_MARIADB | ON_SQLSERVER, "WITHIN GROUP (")) {
        parse_order(p, &call->within_group);
        parse_needs(p, call->within_group.count > 0 ? ")" : "ORDER BY");
    }
    if (parse_sees(p, "WITHIN GROUP"))
        parse_refuse(p, p->next->at, "%s",
                     parse_on(p, ON_SQLITE | ON_MYSQL)
                         ? "This dialect has no WITHIN GROUP. Sort the rows in a subquery."
                         : "Write WITHIN GROUP (ORDER BY ...).");
    parse_filter(p, call);
    size_t at = p->next->at;
    call->nulls_words = parse_takes_any(p, nulls);
    if (call->nulls_words != NULL && !parse_on(p, ON_MYSQL | ON_SQLSERVER | ON_GENERIC))
        parse_refuse(p, at, "This dialect has no %s. Filter the rows in a subquery.",
                     call->nulls_words);
    if (!parse_takes(p, "OVER"))
        return;
    call->over = parse_alloc(p, sizeof *call->over);
    if (parse_sees(p, "("))
        parse_window(p, call->over);
    else
        call->over->base = parse_name(p, "a window");
}

/* A few functions change their kind or their columns with how they are called. */
static void settle_function(struct parser *p, const struct sql_expr *expr,
                            struct sql_function *function)
{
    size_t count = expr->args.count;
    if (parse_on(p, ON_SQLITE) && count > 1 && sql_words_contain("MIN MAX", function->name))
        function->kind = FUNCTION_SCALAR;
    if (parse_on(p, ON_STANDARD) && function->kind == FUNCTION_WINDOW &&
        expr->call->within_group.count > 0)
        function->kind = FUNCTION_AGGREGATE;
    if (function->kind != FUNCTION_TABLE)
        return;
    if (count == 3 && sql_is_call(expr, "STRING_SPLIT"))
        function->columns = "value,ordinal";
    if (count > 1 && sql_is_call(expr, "UNNEST")) {
        struct buf columns = { .arena = p->arena };
        for (size_t i = 0; i < count; i++)
            buf_add(&columns, i == 0 ? "unnest" : ",unnest");
        if ((function->columns = buf_text(&columns)) == NULL)
            parse_out_of_memory(p);
    }
}

static void check_clauses(struct parser *p, const struct sql_expr *expr)
{
    const struct sql_call *call = expr->call;
    enum sql_function_kind kind = call->function->kind;
    if (kind == FUNCTION_WINDOW && call->over == NULL)
        parse_refuse(p, expr->at, "%s needs OVER (...).", call->function->name);
    if (kind != FUNCTION_AGGREGATE && kind != FUNCTION_WINDOW &&
        (call->distinct || call->order.count > 0 || call->within_group.count > 0 ||
         call->filter != NULL || call->nulls_words != NULL || call->over != NULL))
        parse_refuse(p, expr->at,
                     "%s is not an aggregate, so takes no DISTINCT, ORDER BY, FILTER or OVER.",
                     call->function->name);
}

struct sql_expr *parse_call(struct parser *p)
{
    size_t at = p->next->at;
    struct sql_function *function = take_built_in(p);
    bool built_in = function != NULL;
    if (!built_in)
        function = parse_added(p);
    struct sql_expr *expr = new_call(p, at, function);
    parse_needs(p, "(");
    parse_arguments(p, expr);
    parse_needs(p, ")");
    parse_clauses(p, expr->call);
    expr->end = p->next[-1].end;
    /* A connection's own function may be an aggregate. It still counts as a scalar, which may be
     * evaluated on any row, and so errs towards a barrier. */
    if (built_in) {
        settle_function(p, expr, function);
        check_clauses(p, expr);
    }
    return expr;
}
