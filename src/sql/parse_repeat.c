/* PostgreSQL requires some keys of GROUP BY and ORDER BY to be the very expression of a select
 * item. Two copies of a subquery stop being that once each has its own aliases and scope
 * parameters. So a key that repeats such an item, token for token, becomes the item's position. */
#include "sql/grammar.h"

#include "sql/node.h"
#include "sql/walk.h"

#include <string.h>

struct statement {
    struct parser *parser;
    const struct token *tokens; /* up to the parser's next */
};

static const struct token *token_at(const struct statement *statement, size_t at)
{
    const struct token *low = statement->tokens, *high = statement->parser->next;
    while (low < high) {
        const struct token *middle = low + (high - low) / 2;
        if (middle->at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool are_spelt_alike(const struct statement *statement, const struct sql_expr *a,
                            const struct sql_expr *b)
{
    const struct token *x = token_at(statement, a->at), *y = token_at(statement, b->at);
    for (; x->at < a->end && y->at < b->end; x++, y++)
        if (x->kind != y->kind ||
            (x->kind == TOKEN_WORD ? strcmp(x->key, y->key) : strcmp(x->text, y->text)) != 0)
            return false;
    return x->at >= a->end && y->at >= b->end;
}

static bool note_subquery(void *found, const struct sql_query *query)
{
    (void)query;
    *(bool *)found = true;
    return false;
}

static void number_key(const struct statement *statement, const struct sql_query *query,
                       struct sql_expr *key)
{
    bool has_subquery = false;
    sql_walk_expr(&(struct sql_visitor){ .query = note_subquery, .context = &has_subquery }, key);
    for (size_t i = 0; has_subquery && i < query->outputs.count; i++) {
        const struct sql_expr *item = query->outputs.items[i].expr;
        if (item->kind == EXPR_STAR) /* the positions after it are not yet known */
            return;
        if (are_spelt_alike(statement, item, key)) {
            *key = (struct sql_expr){ .kind = EXPR_NUMBER,
                                      .at = key->at,
                                      .end = key->end,
                                      .words = parse_printf(statement->parser, "%zu", i + 1) };
            return;
        }
    }
}

static void number_group(const struct statement *statement, const struct sql_query *query,
                         struct sql_list keys)
{
    for (size_t i = 0; i < keys.count; i++) {
        if (sql_is_key_list(keys.items[i]))
            number_group(statement, query, keys.items[i]->args);
        else
            number_key(statement, query, keys.items[i]);
    }
}

static bool number_keys(void *statement, const struct sql_query *query)
{
    number_group(statement, query, query->group);
    for (size_t i = 0; i < query->distinct_on.count; i++)
        number_key(statement, query, query->distinct_on.items[i]);
    for (size_t i = 0; i < query->order.count; i++)
        number_key(statement, query, query->order.items[i].expr);
    return true;
}

void parse_number_repeats(struct parser *p, const struct token *tokens, struct sql_query *query)
{
    struct statement statement = { p, tokens };
    sql_walk_query(&(struct sql_visitor){ .query = number_keys, .context = &statement }, query);
}
