/* Names, aliases and references to columns. */
#include "sql/grammar.h"

static bool is_any_name(const struct token *token)
{
    return token->kind == TOKEN_WORD || token->kind == TOKEN_NAME;
}

/* No keyword is a single letter, and that is the slowest word to search for. */
static bool sees_keyword(const struct parser *p, const struct sql_words *vocabulary)
{
    return p->next->kind == TOKEN_WORD && p->next->key[1] != '\0' &&
           sql_words_find(vocabulary, p->dialect, p->next->key) != NULL;
}

static struct sql_name take_name(struct parser *p)
{
    const struct token *token = p->next++;
    return (struct sql_name){ token->text, token->kind != TOKEN_WORD, token->at };
}

bool parse_sees_name(const struct parser *p)
{
    return is_any_name(p->next) && !sees_keyword(p, sql_reserved_words);
}

struct sql_name parse_name(struct parser *p, const char *expected)
{
    if (sees_keyword(p, sql_session_words))
        parse_refuse(p, p->next->at,
                     "%s reads a fact of the session, which is not allowed. If it is a name, "
                     "quote it.",
                     p->next->key);
    if (!parse_sees_name(p))
        parse_unexpected(p, expected);
    return take_name(p);
}

struct sql_name parse_any_name(struct parser *p)
{
    if (!is_any_name(p->next))
        parse_unexpected(p, "a name");
    return take_name(p);
}

struct sql_names parse_names(struct parser *p)
{
    struct sql_names names = { 0 };
    parse_needs(p, "(");
    do {
        struct sql_name name = parse_name(p, "a column name");
        *parse_push(p, names.items, names.count) = name;
    } while (parse_takes(p, ","));
    parse_needs(p, ")");
    return names;
}

struct sql_name parse_alias(struct parser *p)
{
    bool as = parse_takes(p, "AS");
    if (p->next->kind == TOKEN_STRING && p->next->text[0] != '\0' && !parse_on(p, ON_STANDARD))
        return take_name(p);
    if (as && parse_on(p, ON_POSTGRESQL))
        return parse_any_name(p);
    if (parse_sees_name(p) && (as || !sees_keyword(p, sql_clause_words)))
        return take_name(p);
    if (as)
        parse_unexpected(p, "an alias");
    return (struct sql_name){ 0 };
}

bool parse_sees_star(const struct parser *p)
{
    const struct token *token = p->next;
    while (is_any_name(token) && token_starts(token + 1, "."))
        token += 2;
    return token_starts(token, "*") > 0;
}

struct sql_expr *parse_reference(struct parser *p)
{
    size_t at = p->next->at;
    struct sql_reference *reference = parse_alloc(p, sizeof *reference);
    bool star = parse_takes(p, "*");
    if (!star)
        reference->column = parse_name(p, "an expression");
    while (!star && parse_takes(p, ".")) {
        if (reference->schema.text != NULL)
            parse_refuse(p, at, "This name has too many parts. Write table.column.");
        reference->schema = reference->table;
        reference->table = reference->column;
        star = parse_takes(p, "*");
        reference->column = star ? (struct sql_name){ 0 } : parse_any_name(p);
    }
    struct sql_expr *expr = parse_node(p, star ? EXPR_STAR : EXPR_COLUMN, at, NULL);
    expr->reference = reference;
    return expr;
}
