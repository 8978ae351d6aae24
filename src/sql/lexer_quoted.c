/* Strings, quoted names and bytes, under each engine's default settings. */
#include "sql/grammar.h"

#include <string.h>

enum escapes { ESCAPES_NONE, ESCAPES_MYSQL, ESCAPES_POSTGRESQL };

/* No escape is shorter than its meaning, so `to` needs no more room than the text has. */
struct decoder {
    const char *from;
    char *to;
};

/* Reads up to `most` digits, and tells how many there were. */
static size_t read_digits(struct decoder *d, unsigned base, size_t most, uint32_t *value_out)
{
    static const char digits[] = "0123456789abcdef";
    size_t count = 0;
    for (*value_out = 0; count < most; count++, d->from++) {
        const char *digit = memchr(digits, text_lower(*d->from), base);
        if (digit == NULL)
            break;
        *value_out = *value_out * base + (uint32_t)(digit - digits);
    }
    return count;
}

static void put_code_point(struct decoder *d, uint32_t point)
{
    static const unsigned char leads[] = { 0x00, 0xC0, 0xE0, 0xF0 };
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *d->to++ = (char)(leads[more] | point >> 6 * more);
    while (more-- > 0)
        *d->to++ = (char)(0x80 | (point >> 6 * more & 0x3F));
}

static void put_escaped(struct decoder *d, const char *letters, const char *meanings)
{
    const char *letter = strchr(letters, *d->from);
    *d->to++ = *(letter != NULL ? meanings + (letter - letters) : d->from);
    d->from++;
}

static void decode_mysql_escape(struct decoder *d)
{
    if (*d->from == '%' || *d->from == '_')
        *d->to++ = '\\';
    put_escaped(d, "bnrtZ0", "\b\n\r\t\x1a\0");
}

static void decode_postgresql_escape(struct parser *p, struct decoder *d)
{
    uint32_t value;
    char letter = *d->from;
    if (letter == 'u' || letter == 'U') {
        size_t digits = letter == 'u' ? 4 : 8;
        size_t at = (size_t)(d->from++ - p->text) - 1;
        if (read_digits(d, 16, digits, &value) < digits || value > 0x10FFFF)
            parse_refuse(p, at, "This Unicode escape is not valid. Write the character itself.");
        put_code_point(d, value);
    } else if (letter == 'x') {
        d->from++;
        *d->to++ = (char)(read_digits(d, 16, 2, &value) > 0 ? value : 'x');
    } else if (read_digits(d, 8, 3, &value) > 0) {
        *d->to++ = (char)value;
    } else {
        put_escaped(d, "bfnrt", "\b\f\n\r\t");
    }
}

static void check_clean(struct parser *p, size_t at, const char *bytes, size_t size)
{
    if (!text_is_clean(bytes, size))
        parse_refuse(p, at, "A string must be valid UTF-8, with no NUL.");
}

static const char *find_close(struct parser *p, const char *open, char close, enum escapes escapes)
{
    bool doubles = close != ']' || !parse_on(p, ON_SQLITE);
    for (const char *c = open + 1; *c != '\0'; c++) {
        if (*c == close && !(doubles && c[1] == close))
            return c;
        if (*c == close || (*c == '\\' && escapes != ESCAPES_NONE && c[1] != '\0'))
            c++;
    }
    parse_refuse(p, (size_t)(open - p->text), "This quote is not closed.");
}

static void check_backslashes(struct parser *p, const struct token *token)
{
    if (parse_on(p, ON_GENERIC) && strchr(token->text, '\\') != NULL)
        parse_refuse(
            p, token->at,
            "A backslash is not allowed in quotes, since databases differ on its meaning.");
    if (parse_on(p, ON_SQLSERVER) &&
        (strstr(token->text, "\\\n") != NULL || strstr(token->text, "\\\r") != NULL))
        parse_refuse(p, token->at,
                     "A backslash before a line break would join the lines. Write one line.");
}

static bool read_quoted(struct parser *p, struct token *token, enum token_kind kind,
                        const char *open, enum escapes escapes)
{
    const char *close = find_close(p, open, *(*open == '[' ? "]" : open), escapes);
    char *value = parse_alloc(p, (size_t)(close - open));
    struct decoder d = { open + 1, value };
    while (d.from < close) {
        char c = *d.from++;
        if (c == '\\' && escapes == ESCAPES_MYSQL) {
            decode_mysql_escape(&d);
        } else if (c == '\\' && escapes == ESCAPES_POSTGRESQL) {
            decode_postgresql_escape(p, &d);
        } else {
            *d.to++ = c;
            d.from += c == *close;
        }
    }
    token->kind = kind;
    token->text = value;
    token->end = (size_t)(close + 1 - p->text);
    check_clean(p, token->at, value, (size_t)(d.to - value));
    check_backslashes(p, token);
    if (kind == TOKEN_NAME && value[0] == '\0')
        parse_refuse(p, token->at, "A name cannot be empty. Write a string in single quotes.");
    return true;
}

static bool read_bytes(struct parser *p, struct token *token, const char *open)
{
    size_t digits = strspn(open + 1, "0123456789abcdefABCDEF");
    if (open[1 + digits] != '\'' || digits % 2 != 0)
        parse_refuse(p, token->at, "X'...' takes an even number of hexadecimal digits.");
    return read_quoted(p, token, TOKEN_BYTES, open, ESCAPES_NONE);
}

static bool read_dollar_quoted(struct parser *p, struct token *token)
{
    const char *open = p->text + token->at;
    size_t tag_size = strspn(open + 1, NAME_CHARACTERS) + 2;
    if (open[tag_size - 1] != '$' || (open[1] >= '0' && open[1] <= '9'))
        return false;
    const char *body = open + tag_size;
    const char *close = strstr(body, parse_made(p, arena_copy(p->arena, open, tag_size)));
    if (close == NULL)
        parse_refuse(p, token->at, "This quote is not closed.");
    token->kind = TOKEN_STRING;
    token->text = parse_made(p, arena_copy(p->arena, body, (size_t)(close - body)));
    token->end = (size_t)(close - p->text) + tag_size;
    return true;
}

static bool is_prefix(const char *c, char letter, const char *rest)
{
    return text_upper(c[0]) == letter && text_starts_with(c + 1, rest);
}

bool lex_quoted(struct parser *p, struct token *token)
{
    const char *c = p->text + token->at;
    bool mysql = parse_on(p, ON_MYSQLS);
    enum escapes usual = mysql ? ESCAPES_MYSQL : ESCAPES_NONE;
    if (*c == '\'' || (*c == '"' && mysql))
        return read_quoted(p, token, TOKEN_STRING, c, usual);
    if (*c == '"' || (*c == '`' && parse_on(p, ON_SQLITE | ON_MYSQLS)) ||
        (*c == '[' && parse_on(p, ON_SQLITE | ON_SQLSERVER)))
        return read_quoted(p, token, TOKEN_NAME, c, ESCAPES_NONE);
    if (*c == '$' && parse_on(p, ON_POSTGRESQL))
        return read_dollar_quoted(p, token);
    if (is_prefix(c, 'E', "'") && parse_on(p, ON_POSTGRESQL))
        return read_quoted(p, token, TOKEN_STRING, c + 1, ESCAPES_POSTGRESQL);
    if (is_prefix(c, 'N', "'") && parse_on(p, ON_MYSQLS | ON_SQLSERVER | ON_GENERIC))
        return read_quoted(p, token, TOKEN_STRING, c + 1, usual);
    if (is_prefix(c, 'X', "'") && !parse_on(p, ON_SQLSERVER))
        return read_bytes(p, token, c + 1);
    if (is_prefix(c, 'B', "'") && parse_on(p, ON_STANDARD | ON_MYSQLS))
        parse_refuse(p, token->at, "Bit strings are not allowed. Write a number, or X'41'.");
    if (parse_on(p, ON_STANDARD) &&
        (is_prefix(c, 'U', "&'") || is_prefix(c, 'U', "&\"") || is_prefix(c, 'N', "'")))
        parse_refuse(p, token->at, "This prefix is not allowed. Write the characters in quotes.");
    return false;
}

const char *lex_bytes_as_text(struct parser *p, const struct token *token)
{
    size_t size = strlen(token->text) / 2;
    char *text = parse_alloc(p, size + 1);
    struct decoder d = { token->text, text };
    for (uint32_t byte; read_digits(&d, 16, 2, &byte) > 0;)
        *d.to++ = (char)byte;
    check_clean(p, token->at, text, size);
    return text;
}
