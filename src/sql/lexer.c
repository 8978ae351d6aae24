/* Cuts the text into tokens where the dialect's own engine would. */
#include "sql/grammar.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (unsigned char)c > 127;
}

static bool continues_word(char c)
{
    return starts_word(c) || is_digit(c) || c == '$';
}

static bool starts_line_comment(const struct parser *p, const char *c)
{
    if (!parse_on(p, ON_MYSQLS))
        return c[0] == '-' && c[1] == '-';
    return c[0] == '#' ||
           (c[0] == '-' && c[1] == '-' && ((unsigned char)c[2] <= ' ' || c[2] == '\x7f'));
}

static size_t skip_line_comment(struct parser *p, size_t at)
{
    at += strcspn(p->text + at, parse_on(p, ON_SQLITE | ON_MYSQLS) ? "\n" : "\r\n");
    const char *end = p->text + at;
    if (parse_on(p, ON_SQLSERVER | ON_GENERIC) && end[0] == '\r' && end[1] != '\n')
        parse_refuse(p, at,
                     "A carriage return may or may not end this comment. Remove the comment.");
    return at;
}

static size_t skip_block_comment(struct parser *p, size_t start)
{
    const char *c = p->text + start + 2;
    if (parse_on(p, ON_MYSQLS) && (c[0] == '!' || c[0] == '+' || text_starts_with(c, "M!")))
        parse_refuse(p, start, "A comment that holds code or a hint is not allowed. Remove it.");
    bool nests = parse_on(p, ON_STANDARD | ON_SQLSERVER);
    for (size_t open = 1; open > 0; c++) {
        if (c[0] == '\0')
            parse_refuse(p, start, "This comment is not closed.");
        if (c[0] == '*' && c[1] == '/') {
            open--;
            c++;
        } else if (nests && c[0] == '/' && c[1] == '*') {
            open++;
            c++;
        }
    }
    return (size_t)(c - p->text);
}

static size_t skip_blanks(struct parser *p, size_t at)
{
    for (;;) {
        const char *c = p->text + at;
        if (*c == ' ' || *c == '\t' || *c == '\n' || *c == '\r' || *c == '\f')
            at++;
        else if (starts_line_comment(p, c))
            at = skip_line_comment(p, at);
        else if (c[0] == '/' && c[1] == '*')
            at = skip_block_comment(p, at);
        else
            return at;
    }
}

static void cut(struct parser *p, struct token *token, enum token_kind kind, size_t size)
{
    token->kind = kind;
    token->end = token->at + size;
    token->text = parse_made(p, arena_copy(p->arena, p->text + token->at, size));
}

/* To an engine these are letters, which would give a baffling message about an unknown name. */
static void check_lookalike(struct parser *p, size_t at)
{
    static const char *const spaces[] = { "\xC2\xA0", "\xE2\x80\x8B", "\xE2\x80\xAF",
                                          "\xE3\x80\x80", "\xEF\xBB\xBF" };
    static const char *const quotes[] = { "\xE2\x80\x98", "\xE2\x80\x99", "\xE2\x80\x9C",
                                          "\xE2\x80\x9D" };
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text_starts_with(p->text + at, spaces[i]))
            parse_refuse(p, at, "This is an invisible Unicode character. Write a plain space.");
    for (size_t i = 0; i < COUNT_OF(quotes); i++)
        if (text_starts_with(p->text + at, quotes[i]))
            parse_refuse(p, at, "This is a curly quote. Write a straight one.");
}

static void lex_word(struct parser *p, struct token *token)
{
    size_t size = 0;
    for (; continues_word(p->text[token->at + size]); size++)
        if ((unsigned char)p->text[token->at + size] > 127)
            check_lookalike(p, token->at + size);
    cut(p, token, TOKEN_WORD, size);
    token->key = parse_upper(p, token->text, size);
}

/* 0x41 is bytes on SQL Server and an integer on SQLite. Elsewhere the version or context decides.
 */
static void lex_hexadecimal(struct parser *p, struct token *token)
{
    size_t digits = strspn(p->text + token->at + 2, DIGITS "abcdefABCDEF");
    if (parse_on(p, ON_SQLSERVER)) {
        cut(p, token, TOKEN_BYTES, 2 + digits);
        token->text = parse_printf(p, "%s%s", digits % 2 != 0 ? "0" : "", token->text + 2);
        return;
    }
    cut(p, token, TOKEN_NUMBER, 2 + digits);
    errno = 0;
    intmax_t value = strtoimax(token->text, NULL, 16);
    if (!parse_on(p, ON_SQLITE) || digits == 0 || errno != 0)
        parse_refuse(p, token->at, "Write a number in decimal, or bytes as X'41'.");
    token->text = parse_printf(p, "%jd", value);
}

static void lex_decimal(struct parser *p, struct token *token)
{
    const char *start = p->text + token->at;
    const char *c = start + strspn(start, DIGITS);
    if (*c == '.')
        c += 1 + strspn(c + 1, DIGITS);
    if (*c == 'e' || *c == 'E') {
        const char *exponent = c + 1 + (c[1] == '+' || c[1] == '-');
        if (is_digit(*exponent))
            c = exponent + strspn(exponent, DIGITS);
    }
    cut(p, token, TOKEN_NUMBER, (size_t)(c - start));
    /* An engine reads ORDER BY 01 as a position, so the resolver must see one too. */
    while (token->text[0] == '0' && is_digit(token->text[1]))
        token->text++;
}

static void lex_number(struct parser *p, struct token *token)
{
    const char *c = p->text + token->at;
    if (c[0] == '0' && (c[1] == 'x' || c[1] == 'X'))
        lex_hexadecimal(p, token);
    else
        lex_decimal(p, token);
    if (continues_word(p->text[token->end]))
        parse_refuse(p, token->at,
                     "A number runs into a word. Put a space between them, or quote the name.");
}

/* PostgreSQL takes the longest run of these characters. It leaves a closing + or - to the operand,
 * unless the run holds a character that standard SQL's operators lack. */
static size_t postgresql_operator_size(struct parser *p, size_t at)
{
    enum { LONGEST_RUN = 63 };
    const char *c = p->text + at;
    size_t size = 0;
    bool unusual = false;
    while (c[size] != '\0' && strchr("+-*/<>=~!@#%^&|?", c[size]) != NULL &&
           !text_starts_with(c + size, "--") && !text_starts_with(c + size, "/*")) {
        unusual = unusual || strchr("+-*/<>=", c[size]) == NULL;
        if (c[size] == '?')
            parse_refuse(p, at,
                         "Parameters, and operators with a question mark, are not allowed. Write "
                         "the value itself, or use jsonb_exists, jsonb_exists_any, "
                         "jsonb_exists_all or jsonb_path_exists.");
        if (++size > LONGEST_RUN)
            parse_refuse(p, at, "This operator is too long.");
    }
    while (!unusual && size > 1 && (c[size - 1] == '+' || c[size - 1] == '-'))
        size--;
    return size;
}

static size_t symbol_size(struct parser *p, size_t at)
{
    static const char *const long_symbols[] = {
        "<=>", "->>", "->", "<=", ">=", "<>", "!=", "==", "<<", ">>", "||", "&&", "!<", "!>", "::",
    };
    const char *c = p->text + at;
    if (strchr("(),.", *c) != NULL)
        return 1;
    size_t size = parse_on(p, ON_POSTGRESQL) ? postgresql_operator_size(p, at) : 0;
    if (size > 0)
        return size;
    for (size_t i = 0; i < COUNT_OF(long_symbols); i++)
        if (long_symbols[i][0] == *c && text_starts_with(c, long_symbols[i]))
            return strlen(long_symbols[i]);
    if (strchr("?@$", *c) != NULL)
        parse_refuse(p, at, "Parameters and variables are not allowed. Write the value itself.");
    if (*c == '{' || *c == '}')
        parse_refuse(p, at, "ODBC escapes in braces are not allowed. Write plain SQL.");
    if (*c == '`')
        parse_refuse(p, at, "Backticks do not quote a name in this dialect. Use double quotes.");
    if (strchr("+-*/%<>=~!^&|#:;[]", *c) == NULL)
        parse_refuse(p, at, "This character is allowed only inside quotes.");
    return 1;
}

static void lex_token(struct parser *p, struct token *token)
{
    const char *c = p->text + token->at;
    if (*c == '\0' || lex_quoted(p, token))
        return;
    if (starts_word(*c)) {
        lex_word(p, token);
    } else if (is_digit(c[0]) || (c[0] == '.' && is_digit(c[1]))) {
        lex_number(p, token);
    } else {
        cut(p, token, TOKEN_SYMBOL, symbol_size(p, token->at));
        token->key = token->text;
    }
}

/* Knowing where each parenthesis closes lets the parser look past it, and so never go back. */
static void pair_parentheses(struct parser *p, struct token *tokens)
{
    struct token *open[GATE_MAX_DEPTH];
    size_t depth = 0;
    for (struct token *token = tokens; token->kind != TOKEN_END; token++) {
        if (token->key[0] == '(') {
            if (depth == COUNT_OF(open))
                parse_refuse_depth(p, token->at);
            open[depth++] = token;
        } else if (token->key[0] == ')') {
            if (depth == 0)
                parse_refuse(p, token->at, "This parenthesis closes nothing.");
            depth--;
            open[depth]->span = (size_t)(token - open[depth]);
        }
    }
    if (depth > 0)
        parse_refuse(p, open[depth - 1]->at, "This parenthesis is not closed.");
}

const struct token *lex_all(struct parser *p)
{
    struct token *tokens = NULL;
    struct token *token;
    size_t count = 0, at = 0;
    do {
        at = skip_blanks(p, at);
        token = parse_push(p, tokens, count);
        *token = (struct token){ .kind = TOKEN_END, .at = at, .end = at, .text = "", .key = "" };
        lex_token(p, token);
        at = token->end;
    } while (token->kind != TOKEN_END);
    pair_parentheses(p, tokens);
    return tokens;
}
