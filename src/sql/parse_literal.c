/* Constants, intervals and the words that read the clock. */
#include "sql/grammar.h"

#include "base/buf.h"

#include <string.h>

static struct sql_expr *string_node(struct parser *p, size_t at, const char *value)
{
    struct sql_expr *expr = parse_node(p, EXPR_STRING, at, NULL);
    expr->string = value;
    return expr;
}

/* Standard SQL continues a string on a new line. The first part's prefix would decide what a
 * backslash in a later part means. */
static void check_continuation(struct parser *p)
{
    const struct token *token = p->next;
    const char *gap = p->text + token[-1].end;
    size_t size = token->at - token[-1].end;
    if (gap[-1] != '\'' || gap[size] != '\'' || strspn(gap, " \t\r\n") < size ||
        strcspn(gap, "\r\n") >= size || strchr(token->text, '\\') != NULL)
        parse_refuse(p, token->at, "Two strings stand side by side. Join them with ||.");
}

static const char *join_strings(struct parser *p, const char *first)
{
    struct buf joined = { .arena = p->arena };
    buf_add(&joined, first);
    for (; p->next->kind == TOKEN_STRING; p->next++) {
        if (parse_on(p, ON_STANDARD))
            check_continuation(p);
        buf_add(&joined, p->next->text);
    }
    if (joined.failed)
        parse_out_of_memory(p);
    return buf_text(&joined);
}

struct sql_expr *parse_string(struct parser *p)
{
    size_t at = p->next->at;
    parse_takes_on(p, ON_MYSQLS, "_UTF8MB4");
    if (p->next->kind == TOKEN_BYTES && parse_on(p, ON_MYSQLS))
        return string_node(p, at, lex_bytes_as_text(p, p->next++));
    if (p->next->kind != TOKEN_STRING)
        parse_unexpected(p, "a string");
    const char *value = p->next++->text;
    if (p->next->kind == TOKEN_STRING && parse_on(p, ON_STANDARD | ON_MYSQLS))
        value = join_strings(p, value);
    return string_node(p, at, value);
}

static bool sees_interval(const struct parser *p)
{
    return parse_sees(p, "INTERVAL") &&
           (parse_on(p, ON_MYSQLS) || p->next[1].kind == TOKEN_STRING ||
            p->next[1].kind == TOKEN_NUMBER);
}

static struct sql_expr *parse_interval(struct parser *p)
{
    size_t at = p->next++->at;
    if (parse_on(p, ON_SQLITE | ON_SQLSERVER))
        parse_refuse(p, at, "This dialect has no INTERVAL. Write %s.",
                     parse_on(p, ON_SQLITE) ? "DATE(d, '+1 day')" : "DATEADD(day, 1, d)");
    if (parse_on(p, ON_STANDARD) && p->next->kind != TOKEN_STRING)
        parse_refuse(p, at, "INTERVAL takes a string in this dialect, as in INTERVAL '1' DAY.");
    bool mysql = parse_on(p, ON_MYSQLS);
    struct sql_expr *amount = mysql ? parse_expr(p) : parse_string(p);
    if (mysql && !parse_sees_name(p))
        parse_refuse(p, at, "INTERVAL needs a unit after its amount, as in INTERVAL 1 DAY.");
    const char *unit = mysql ? parse_listed(p, sql_interval_units, "unit") : parse_interval_unit(p);
    struct sql_expr *interval = parse_node(p, EXPR_INTERVAL, at, unit);
    parse_add(p, interval, NULL, amount);
    return interval;
}

static bool sees_typed(const struct parser *p)
{
    const struct token *after = p->next + 1;
    bool dated = after->kind == TOKEN_STRING || token_starts(after, "WITH TIME ZONE") ||
                 token_starts(after, "WITHOUT TIME ZONE");
    if (dated && sql_words_contain("DATE TIME TIMESTAMP", p->next->key))
        return true;
    return parse_on(p, ON_POSTGRESQL) && after->kind == TOKEN_STRING &&
           sql_words_find(sql_types, p->dialect, p->next->key) != NULL;
}

static struct sql_expr *parse_typed(struct parser *p)
{
    size_t at = p->next->at;
    if (parse_on(p, ON_SQLITE | ON_SQLSERVER))
        parse_refuse(p, at, "This dialect has no %s '...'. Write the string alone.", p->next->key);
    const char *type = parse_on(p, ON_MYSQLS) ? p->next++->key : parse_type(p);
    struct sql_expr *typed = parse_node(p, EXPR_TYPED, at, type);
    parse_add(p, typed, NULL, parse_string(p));
    return typed;
}

static struct sql_expr *parse_clock(struct parser *p)
{
    const struct token *token = p->next++;
    const char *words = token->key;
    if (!parse_takes_on(p, ON_MYSQLS, "( )") && parse_takes_on(p, ON_STANDARD | ON_MYSQLS, "(")) {
        words = parse_printf(p, "%s(%s)", words, parse_digits(p));
        parse_needs(p, ")");
    }
    return parse_node(p, EXPR_WORDS, token->at, words);
}

static struct sql_expr *parse_word_literal(struct parser *p)
{
    const struct token *token = p->next;
    if (token_starts(token + 1, "."))
        return NULL;
    if (parse_takes(p, "NULL"))
        return parse_node(p, EXPR_NULL, token->at, NULL);
    if (!parse_on(p, ON_SQLSERVER) && (parse_takes(p, "TRUE") || parse_takes(p, "FALSE")))
        return parse_node(p, EXPR_BOOLEAN, token->at, token->key);
    if (parse_on(p, ON_MYSQLS) && parse_sees(p, "_UTF8MB4"))
        return parse_string(p);
    if (sees_interval(p))
        return parse_interval(p);
    if (sees_typed(p))
        return parse_typed(p);
    if (sql_words_find(sql_clock_words, p->dialect, token->key) != NULL)
        return parse_clock(p);
    if (parse_sees(p, "CURRENT_DATE"))
        parse_refuse(p, token->at,
                     "This dialect has no CURRENT_DATE. Write CAST(GETDATE() AS DATE).");
    return NULL;
}

struct sql_expr *parse_literal(struct parser *p)
{
    const struct token *token = p->next;
    switch (token->kind) {
    case TOKEN_NUMBER:
        p->next++;
        return parse_node(p, EXPR_NUMBER, token->at, token->text);
    case TOKEN_BYTES:
        p->next++;
        return parse_node(p, EXPR_BYTES, token->at, token->text);
    case TOKEN_STRING:
        return parse_string(p);
    case TOKEN_WORD:
        return parse_word_literal(p);
    default:
        return NULL;
    }
}
