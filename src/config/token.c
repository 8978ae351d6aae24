#include "config/token.h"

#include "base/text.h"

#include <string.h>

#define LONGEST_QUOTED_VALUE (256 * KIB)
#define LONGEST_WORD (4 * KIB)

size_t token_space_size(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return *text == ' ' || (*text >= '\t' && *text <= '\r');
    if ((unsigned char)*text < 0xC0)
        return 0;
    char character[5] = "";
    size_t size = text_prefix_size(text, strnlen(text, 4), 1);
    memcpy(character, text, size);
    return text_is_blank(character) ? size : 0;
}

static bool is_curly_quote(const char *text)
{
    /* U+2018 to U+201F */
    return text[0] == '\xE2' && text[1] == '\x80' && ((unsigned char)text[2] & 0xF8) == 0x98;
}

/* The size of the space or the whole comment at `text`, or 0. */
static size_t gap_size(const char *text)
{
    if (text[0] == '#' || (text[0] == '/' && text[1] == '/'))
        return strcspn(text, "\n");
    if (text[0] == '/' && text[1] == '*') {
        const char *end = strstr(text + 2, "*/");
        return end != NULL ? (size_t)(end + 2 - text) : 0;
    }
    return token_space_size(text);
}

static bool is_word_character(const char *text)
{
    return (unsigned char)*text > ' ' && strchr("#\"'={}()+,*;\x7F", *text) == NULL &&
           token_space_size(text) == 0 && !is_curly_quote(text);
}

static void set_fault(struct token *token, const char *fault)
{
    token->kind = TOKEN_FAULT;
    token->fault = fault;
}

static void read_quoted(struct token *token)
{
    char *at = token->start + 1;
    for (; *at != *token->start && *at != '\0'; at++) {
        at += at[0] == '\\' && at[1] != '\0';
        token->end_line += *at == '\n';
    }
    token->kind = TOKEN_QUOTED;
    token->end = at + (*at != '\0');
    if (*at == '\0')
        set_fault(token,
                  "a quote is never closed; close it, with a straight quote of the same kind");
    else if ((size_t)(at - token->start) > LONGEST_QUOTED_VALUE)
        set_fault(token, "a quoted value is longer than 256 KiB; shorten or split it");
}

static void read_word(struct token *token)
{
    token->kind = TOKEN_WORD;
    token->end = token->start;
    if (text_starts_with(token->start, "${")) {
        token->end += strcspn(token->start, "}\n");
        token->end += *token->end == '}';
        return;
    }
    while (is_word_character(token->end))
        token->end++;
    if (is_curly_quote(token->end))
        set_fault(token, "a curly (smart) quote stands outside a value; type a straight \" or '");
    else if (token->end == token->start)
        set_fault(token, "a control character stands outside a value; remove it");
    else if ((size_t)(token->end - token->start) > LONGEST_WORD)
        set_fault(token, "an unquoted value is longer than 4 KiB; put it in quotes");
}

void token_next(struct token *token)
{
    char *at = token->end;
    int line = token->end_line;
    for (size_t size; (size = gap_size(at)) > 0;) {
        for (; size > 0; size--, at++) {
            line += *at == '\n';
            *at = '\n';
        }
    }
    *token = (struct token){ (unsigned char)*at, at, at + 1, line, line, NULL };
    if (*at == '\0') {
        token->kind = TOKEN_END;
        token->end = at;
    } else if (*at == '"' || *at == '\'') {
        read_quoted(token);
    } else if (at[0] == '+' && at[1] == '=') {
        token->kind = TOKEN_APPEND;
        token->end++;
    } else if (at[0] == '/' && at[1] == '*') {
        set_fault(token, "a comment is never closed; end it with */");
    } else if (strchr("={}()+,*;", *at) == NULL) {
        read_word(token);
    }
}
