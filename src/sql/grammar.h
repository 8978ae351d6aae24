/* What the files of the parser share. A parser belongs to one call of sql_parse().
 *
 * Nothing here returns a failure. The arena owns all that the parser makes, so there is nothing to
 * undo: a refusal, or a lack of memory, sets the error and jumps straight back to sql_parse(). */
#ifndef SQL_GRAMMAR_H
#define SQL_GRAMMAR_H

#include "base/text.h"
#include "base/error.h"
#include "sql/tree.h"
#include "sql/vocabulary.h"

#include <setjmp.h>

#define NAME_CHARACTERS TEXT_ALPHANUMERIC "_"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD, /* a keyword, or a name without quotes */
    TOKEN_NAME, /* a name in quotes */
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_BYTES,
    TOKEN_SYMBOL,
};

struct token {
    enum token_kind kind;
    size_t at, end;
    const char *text; /* with quotes and escapes undone */
    const char *key;  /* a word in upper case, or a symbol; empty for the other kinds */
    size_t span;      /* from an opening parenthesis to its partner, in tokens */
};

struct parser {
    const struct sql_language *language;
    unsigned dialect; /* as a set of one */
    const char *text;
    struct arena *arena;
    struct error *err;
    const struct token *next; /* the tokens end with a TOKEN_END */
    size_t depth;
    jmp_buf refused;
};

/* How tightly an operator binds. Which one has which level depends on the dialect. */
enum level {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_XOR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_IS,
    LEVEL_COMPARE,
    LEVEL_MATCH,
    LEVEL_OTHER,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_ADD,
    LEVEL_MULTIPLY,
    LEVEL_POWER,
    LEVEL_ZONE,
    LEVEL_COLLATE,
    LEVEL_SIGN,
    LEVEL_TIGHTEST,
};

static inline bool parse_on(const struct parser *p, unsigned dialects)
{
    return (p->dialect & dialects) != 0;
}

/* lexer.c */
const struct token *lex_all(struct parser *p);

/* lexer_quoted.c: fills `token` and returns true if a string, quoted name or bytes start there. */
bool lex_quoted(struct parser *p, struct token *token);
const char *lex_bytes_as_text(struct parser *p, const struct token *token);

/* parse_refusal.c */
_Noreturn void parse_refuse(struct parser *p, size_t at, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void parse_refuse_depth(struct parser *p, size_t at);
_Noreturn void parse_out_of_memory(struct parser *p);
/* Refuses the next token, with advice if it starts something that is known and not allowed. */
_Noreturn void parse_unexpected(struct parser *p, const char *expected);
/* What the dialect has in place of another's function, which is named in upper case; or NULL. */
const char *parse_equivalent(const struct parser *p, const char *function);

/* parse_cursor.c. A phrase is one key, or several with a space between them. */
size_t token_starts(const struct token *token, const char *phrase); /* its tokens, or 0 */
bool parse_sees(const struct parser *p, const char *phrase);
bool parse_takes(struct parser *p, const char *phrase);
bool parse_takes_on(struct parser *p, unsigned dialects, const char *phrase);
const char *parse_takes_any(struct parser *p, const char *const *phrases); /* NULL ends them */
void parse_needs(struct parser *p, const char *phrase);
void parse_enter(struct parser *p); /* around every recursion */
void parse_leave(struct parser *p);

void *parse_made(struct parser *p, void *memory); /* checks what an arena gave */
void *parse_alloc(struct parser *p, size_t size);
char *parse_upper(struct parser *p, const char *bytes, size_t size);
void parse_append(struct parser *p, struct sql_list *list, struct sql_expr *expr);
/* A node whose text runs from `at` to the last token taken, and later to its last argument. */
struct sql_expr *parse_node(struct parser *p, enum sql_expr_kind kind, size_t at,
                            const char *words);
void parse_add(struct parser *p, struct sql_expr *parent, const char *lead, struct sql_expr *arg);
struct sql_expr *parse_close(struct parser *p, struct sql_expr *expr, const char *phrase);

#define parse_printf(p, ...) ((const char *)parse_made(p, arena_printf((p)->arena, __VA_ARGS__)))
/* Adds a zeroed item to an array, and gives its address. */
#define parse_push(p, items, count)                                                                \
    ((items) = parse_made(p, arena_extend((p)->arena, items, count, sizeof *(items))),             \
     &(items)[(count)++])

/* parse_name.c */
bool parse_sees_name(const struct parser *p);
struct sql_name parse_name(struct parser *p, const char *expected);
struct sql_name parse_any_name(struct parser *p); /* where even a reserved word is a name */
struct sql_names parse_names(struct parser *p);   /* in parentheses */
struct sql_name parse_alias(struct parser *p);    /* if there is one */
bool parse_sees_star(const struct parser *p);     /* alone, or after a table's name */
struct sql_expr *parse_reference(struct parser *p);

/* parse_type.c. Each gives text of our own. */
const char *parse_listed(struct parser *p, const struct sql_words *vocabulary, const char *what);
const char *parse_digits(struct parser *p);
const char *parse_interval_unit(struct parser *p); /* standard SQL's, or NULL */
const char *parse_type(struct parser *p);
const char *parse_collation(struct parser *p);

/* parse_literal.c */
struct sql_expr *parse_literal(struct parser *p); /* or NULL, with nothing taken */
struct sql_expr *parse_string(struct parser *p);

/* parse_operand.c */
struct sql_expr *parse_operand(struct parser *p);
struct sql_expr *parse_subquery(struct parser *p, size_t at, const char *words);

/* parse_expr.c */
struct sql_expr *parse_expr(struct parser *p);
struct sql_expr *parse_expr_from(struct parser *p, enum level loosest);
void parse_list(struct parser *p, struct sql_list *list); /* of one or more */

/* parse_call.c */
bool parse_sees_call(const struct parser *p);
struct sql_expr *parse_call(struct parser *p);
struct sql_expr *parse_call_node(struct parser *p, size_t at, const char *name,
                                 enum sql_function_kind kind);
struct sql_expr *parse_cast_node(struct parser *p, size_t at, struct sql_expr *value,
                                 const char *type);

/* parse_arguments.c: all that lies between a call's parentheses. */
void parse_arguments(struct parser *p, struct sql_expr *call);

/* parse_window.c */
void parse_order(struct parser *p, struct sql_order *order); /* if there is an ORDER BY */
void parse_window(struct parser *p, struct sql_window *window);

/* parse_source.c */
struct sql_source *parse_from(struct parser *p);

/* parse_select.c */
struct sql_query *parse_select(struct parser *p);

/* parse_repeat.c: for a whole statement, whose `tokens` have all been taken. */
void parse_number_repeats(struct parser *p, const struct token *tokens, struct sql_query *query);

/* parse_query.c */
bool token_opens_query(const struct token *token);
struct sql_query *parse_query_node(struct parser *p, enum sql_query_kind kind, size_t at);
struct sql_query *parse_query(struct parser *p);
struct sql_query *parse_enclosed_query(struct parser *p);

#endif
