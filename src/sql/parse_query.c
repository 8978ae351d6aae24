/* A whole query: WITH, set operations, VALUES, ORDER BY and the limits. */
#include "sql/grammar.h"
#include "sql/node.h"

#include <string.h>

bool token_opens_query(const struct token *token)
{
    if (!token_starts(token, "("))
        return false;
    /* In ((SELECT 1) + 2) and ((SELECT 1) a JOIN b), what follows the inner pair tells. */
    for (token++; token_starts(token, "("); token++)
        if (!sql_words_contain(") UNION INTERSECT EXCEPT ORDER LIMIT OFFSET FETCH",
                               token[token->span + 1].key))
            return false;
    return token_starts(token, "SELECT") || token_starts(token, "WITH") ||
           token_starts(token, "VALUES (") || token_starts(token, "VALUES ROW");
}

struct sql_query *parse_query_node(struct parser *p, enum sql_query_kind kind, size_t at)
{
    struct sql_query *query = parse_alloc(p, sizeof *query);
    query->kind = kind;
    query->at = at;
    return query;
}

static void add_operand(struct parser *p, struct sql_query *query, struct sql_query *operand)
{
    query->operands = parse_made(p, arena_extend(p->arena, query->operands, query->operand_count,
                                                 sizeof(struct sql_query *)));
    query->operands[query->operand_count++] = operand;
}

static struct sql_query *combine(struct parser *p, struct sql_query *left, const char *words,
                                 struct sql_query *right)
{
    struct sql_query *set = left;
    if (left->kind != QUERY_SET || strcmp(left->words, words) != 0 || sql_has_own_clauses(left)) {
        set = parse_query_node(p, QUERY_SET, left->at);
        set->words = words;
        add_operand(p, set, left);
    }
    add_operand(p, set, right);
    return set;
}

static struct sql_query *parse_row(struct parser *p)
{
    struct sql_query *row = parse_query_node(p, QUERY_SELECT, p->next->at);
    parse_takes_on(p, ON_MYSQL, "ROW");
    parse_needs(p, "(");
    do {
        struct sql_output *output = parse_push(p, row->outputs.items, row->outputs.count);
        output->name.at = p->next->at;
        output->name.text = parse_printf(p, "column%zu", row->outputs.count);
        output->expr = parse_expr(p);
    } while (parse_takes(p, ","));
    parse_needs(p, ")");
    return row;
}

static struct sql_query *parse_set_operand(struct parser *p)
{
    if (parse_sees(p, "("))
        return parse_enclosed_query(p);
    if (!parse_takes(p, "VALUES"))
        return parse_select(p);
    struct sql_query *rows = parse_row(p);
    while (parse_takes(p, ","))
        rows = combine(p, rows, "UNION ALL", parse_row(p));
    return rows;
}

/* INTERSECT binds more tightly than the other two, except on SQLite. */
static const char *take_set_operator(struct parser *p, bool tight)
{
    static const struct {
        const char *word, *with_all;
        unsigned tight_on, all_on;
    } operators[] = {
        { "UNION", "UNION ALL", 0, ON_ALL },
        { "EXCEPT", "EXCEPT ALL", 0, ON_STANDARD | ON_MYSQLS },
        { "INTERSECT", "INTERSECT ALL", ON_ALL & ~ON_SQLITE, ON_STANDARD | ON_MYSQLS },
    };
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (parse_on(p, operators[i].tight_on) != tight || !parse_takes(p, operators[i].word))
            continue;
        if (parse_takes_on(p, operators[i].all_on, "ALL"))
            return operators[i].with_all;
        parse_takes(p, "DISTINCT");
        return operators[i].word;
    }
    return NULL;
}

static struct sql_query *parse_intersection(struct parser *p)
{
    struct sql_query *query = parse_set_operand(p);
    for (const char *words; (words = take_set_operator(p, true)) != NULL;)
        query = combine(p, query, words, parse_set_operand(p));
    return query;
}

static struct sql_query *parse_union(struct parser *p)
{
    struct sql_query *query = parse_intersection(p);
    for (const char *words; (words = take_set_operator(p, false)) != NULL;)
        query = combine(p, query, words, parse_intersection(p));
    return query;
}

static void parse_ctes(struct parser *p, struct sql_query *query)
{
    static const char *const hints[] = { "MATERIALIZED", "NOT MATERIALIZED", NULL };
    query->with_recursive = parse_takes_on(p, ON_ALL & ~ON_SQLSERVER, "RECURSIVE");
    if (parse_sees(p, "RECURSIVE") && !parse_sees(p, "RECURSIVE AS"))
        parse_refuse(p, p->next->at, "Leave out RECURSIVE here. The query can still read itself.");
    do {
        struct sql_cte *cte = parse_push(p, query->ctes, query->cte_count);
        cte->name = parse_name(p, "a name for the query");
        if (parse_sees(p, "("))
            cte->column_aliases = parse_names(p);
        parse_needs(p, "AS");
        if (parse_on(p, ON_SQLITE | ON_POSTGRESQL))
            cte->words = parse_takes_any(p, hints);
        cte->query = parse_enclosed_query(p);
    } while (parse_takes(p, ","));
}

static bool take_rows(struct parser *p)
{
    return parse_takes(p, "ROWS") || parse_takes(p, "ROW");
}

static struct sql_expr *parse_count(struct parser *p)
{
    size_t at = p->next->at;
    return parse_on(p, ON_MYSQLS) ? parse_node(p, EXPR_NUMBER, at, parse_digits(p)) : parse_expr(p);
}

static bool parse_limit(struct parser *p, struct sql_query *query)
{
    if (!parse_takes_on(p, ON_SQLITE | ON_POSTGRESQL | ON_MYSQLS, "LIMIT"))
        return false;
    if (parse_takes_on(p, ON_POSTGRESQL, "ALL"))
        return true;
    struct sql_expr *limit = parse_count(p);
    if (query->offset == NULL && parse_takes_on(p, ON_SQLITE | ON_MYSQLS, ",")) {
        query->offset = limit;
        limit = parse_count(p);
    }
    bool unlimited =
        parse_on(p, ON_SQLITE) && limit->kind == EXPR_NUMBER && strcmp(limit->words, "-1") == 0;
    query->limit = unlimited ? NULL : limit;
    return true;
}

static bool parse_fetch(struct parser *p, struct sql_query *query)
{
    size_t at = p->next->at;
    if (!parse_takes_on(p, ON_STANDARD | ON_MARIADB | ON_SQLSERVER, "FETCH"))
        return false;
    if (!parse_takes(p, "NEXT"))
        parse_needs(p, "FIRST");
    if (take_rows(p)) {
        query->limit = parse_node(p, EXPR_NUMBER, at, "1");
    } else {
        query->limit = parse_count(p);
        query->percent = parse_takes_on(p, ON_GENERIC, "PERCENT");
        if (!take_rows(p))
            parse_unexpected(p, "ROWS");
    }
    query->with_ties = parse_takes(p, "WITH TIES");
    if (!query->with_ties)
        parse_needs(p, "ONLY");
    return true;
}

static void parse_limits(struct parser *p, struct sql_query *query)
{
    if (query->limit != NULL) {
        if (parse_sees(p, "OFFSET") || parse_sees(p, "FETCH"))
            parse_refuse(p, p->next->at, "Use either TOP, or OFFSET and FETCH.");
        return;
    }
    bool limited = parse_limit(p, query) || parse_fetch(p, query);
    if (query->offset == NULL && parse_takes(p, "OFFSET")) {
        query->offset = parse_count(p);
        take_rows(p);
    }
    if (!limited && !parse_limit(p, query))
        parse_fetch(p, query);
}

/* Gives the query that the clauses around `body` belong to. */
static struct sql_query *clause_owner(struct parser *p, struct sql_query *body, bool enclosed,
                                      bool has_ctes)
{
    bool more = has_ctes || sql_words_contain("ORDER LIMIT OFFSET FETCH", p->next->key);
    if (!enclosed || !more || !sql_has_own_clauses(body))
        return body;
    struct sql_query *nested = parse_query_node(p, QUERY_NESTED, body->at);
    add_operand(p, nested, body);
    return nested;
}

struct sql_query *parse_query(struct parser *p)
{
    parse_enter(p);
    struct sql_query *with = NULL;
    if (parse_takes(p, "WITH")) {
        with = parse_query_node(p, QUERY_SELECT, p->next[-1].at);
        parse_ctes(p, with);
    }
    bool enclosed = parse_sees(p, "(");
    struct sql_query *query = clause_owner(p, parse_union(p), enclosed, with != NULL);
    if (with != NULL) {
        query->at = with->at;
        query->ctes = with->ctes;
        query->cte_count = with->cte_count;
        query->with_recursive = with->with_recursive;
    }
    parse_order(p, &query->order);
    parse_limits(p, query);
    parse_leave(p);
    return query;
}

struct sql_query *parse_enclosed_query(struct parser *p)
{
    parse_needs(p, "(");
    struct sql_query *query = parse_query(p);
    parse_needs(p, ")");
    return query;
}
