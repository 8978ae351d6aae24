/* Moves through the tokens, and makes nodes. */
#include "sql/grammar.h"

size_t token_starts(const struct token *token, const char *phrase)
{
    for (size_t count = 0;; count++, phrase++) {
        const char *key = token[count].key;
        for (; *key != '\0' && *key == *phrase; key++)
            phrase++;
        if (*key != '\0' || (*phrase != '\0' && *phrase != ' '))
            return 0;
        if (*phrase == '\0')
            return count + 1;
    }
}

bool parse_sees(const struct parser *p, const char *phrase)
{
    return token_starts(p->next, phrase) > 0;
}

bool parse_takes(struct parser *p, const char *phrase)
{
    size_t count = token_starts(p->next, phrase);
    p->next += count;
    return count > 0;
}

bool parse_takes_on(struct parser *p, unsigned dialects, const char *phrase)
{
    return parse_on(p, dialects) && parse_takes(p, phrase);
}

const char *parse_takes_any(struct parser *p, const char *const *phrases)
{
    while (*phrases != NULL && !parse_takes(p, *phrases))
        phrases++;
    return *phrases;
}

void parse_needs(struct parser *p, const char *phrase)
{
    if (!parse_takes(p, phrase))
        parse_unexpected(p, phrase);
}

void parse_enter(struct parser *p)
{
    /* A level of the tree takes two when it has parentheses of its own, as printed text does. */
    if (++p->depth > 2 * GATE_MAX_DEPTH)
        parse_refuse_depth(p, p->next->at);
}

void parse_leave(struct parser *p)
{
    p->depth--;
}

void *parse_made(struct parser *p, void *memory)
{
    if (memory == NULL)
        parse_out_of_memory(p);
    return memory;
}

void *parse_alloc(struct parser *p, size_t size)
{
    return parse_made(p, arena_alloc(p->arena, size));
}

char *parse_upper(struct parser *p, const char *bytes, size_t size)
{
    char *upper = parse_alloc(p, size + 1);
    for (size_t i = 0; i < size; i++)
        upper[i] = text_upper(bytes[i]);
    return upper;
}

void parse_append(struct parser *p, struct sql_list *list, struct sql_expr *expr)
{
    list->items =
        parse_made(p, arena_extend(p->arena, list->items, list->count, sizeof(struct sql_expr *)));
    list->items[list->count++] = expr;
}

struct sql_expr *parse_node(struct parser *p, enum sql_expr_kind kind, size_t at, const char *words)
{
    struct sql_expr *expr = parse_alloc(p, sizeof *expr);
    expr->kind = kind;
    expr->at = at;
    expr->end = p->next[-1].end;
    expr->words = words;
    return expr;
}

void parse_add(struct parser *p, struct sql_expr *parent, const char *lead, struct sql_expr *arg)
{
    arg->lead = lead;
    parse_append(p, &parent->args, arg);
    parent->end = p->next[-1].end;
}

struct sql_expr *parse_close(struct parser *p, struct sql_expr *expr, const char *phrase)
{
    parse_needs(p, phrase);
    expr->end = p->next[-1].end;
    return expr;
}
