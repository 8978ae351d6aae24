#include "sql/parser.h"

#include "sql/grammar.h"
#include "sql/refusal.h"
#include "sql/walk.h"

#include <string.h>

/* A chain such as `a + b + ...` is read in a loop, so only the finished tree shows its height.
 * A walk has no call on leaving a part. So each part starts a walk of its own, one level down, and
 * lets only that walk pass through it. */
struct height {
    struct sql_visitor visitor;
    struct parser *parser;
    const void *entered;
    size_t levels;
};

static bool descend(struct height *height, const void *part, size_t at)
{
    if (height->entered == part)
        return false;
    if (++height->levels > GATE_MAX_DEPTH)
        parse_refuse_depth(height->parser, at);
    height->entered = part;
    return true;
}

static bool measure_query(void *context, const struct sql_query *query)
{
    struct height *height = context;
    if (!descend(height, query, query->at))
        return true;
    sql_walk_query(&height->visitor, query);
    height->levels--;
    return false;
}

static bool measure_source(void *context, const struct sql_source *source)
{
    struct height *height = context;
    if (!descend(height, source, source->at))
        return true;
    sql_walk_source(&height->visitor, source);
    height->levels--;
    return false;
}

static bool measure_expr(void *context, const struct sql_expr *expr)
{
    struct height *height = context;
    if (!descend(height, expr, expr->at))
        return true;
    sql_walk_expr(&height->visitor, expr);
    height->levels--;
    return false;
}

static void check_height(struct parser *p, const struct sql_query *query)
{
    struct height height = {
        .visitor = { measure_query, measure_source, measure_expr, &height },
        .parser = p,
    };
    sql_walk_query(&height.visitor, query);
}

static struct sql_query *parse_statement(struct parser *p)
{
    const struct token *tokens = p->next = lex_all(p);
    parse_takes_on(p, ON_SQLSERVER, ";"); /* it is usual there before WITH */
    struct sql_query *query = parse_query(p);
    if (parse_takes_on(p, ON_SQLSERVER, "OPTION ( MAXRECURSION")) {
        query->option_words = parse_printf(p, "OPTION (MAXRECURSION %s)", parse_digits(p));
        parse_needs(p, ")");
    }
    if (parse_takes(p, ";") && p->next->kind != TOKEN_END)
        parse_refuse(p, p->next->at, "Only one statement is allowed. Send one SELECT at a time.");
    if (p->next->kind != TOKEN_END)
        parse_unexpected(p, "the end of the statement");
    check_height(p, query);
    if (parse_on(p, ON_POSTGRESQL))
        parse_number_repeats(p, tokens, query);
    return query;
}

static bool attempt(struct parser *p, struct sql_query **query_out)
{
    if (setjmp(p->refused) != 0)
        return false;
    *query_out = parse_statement(p);
    return true;
}

bool sql_parse(const struct sql_language *language, const char *text, struct arena *arena,
               struct sql_query **query_out, struct error *err)
{
    *query_out = NULL;
    size_t size = strnlen(text, GATE_MAX_BYTES + 1);
    if (size > GATE_MAX_BYTES)
        return fail(err, ERROR_INVALID_REQUEST,
                    "The SQL is longer than %d bytes. Write a shorter query.", GATE_MAX_BYTES);
    size_t valid = text_valid_prefix(text, size);
    if (valid < size)
        return sql_refuse(err, text, valid, "The SQL is not valid UTF-8.");
    struct parser parser = {
        .language = language,
        .dialect = 1U << language->dialect,
        .text = text,
        .arena = arena,
        .err = err,
    };
    return attempt(&parser, query_out);
}
