/* FROM: tables, subqueries, table functions, and joins grouped as the dialect groups them. */
#include "sql/grammar.h"

static struct sql_source *parse_sources(struct parser *p, enum sql_join comma);
static struct sql_source *parse_joins(struct parser *p, struct sql_source *left);

static struct sql_source *new_source(struct parser *p, enum sql_source_kind kind, size_t at)
{
    struct sql_source *source = parse_alloc(p, sizeof *source);
    source->kind = kind;
    source->at = at;
    return source;
}

static void parse_table(struct parser *p, struct sql_source *source)
{
    if (p->next->kind == TOKEN_STRING)
        parse_refuse(p, p->next->at, "A string cannot name a table. Write the name %s.",
                     parse_on(p, ON_MYSQLS) ? "bare or in backticks" : "without single quotes");
    source->name = parse_name(p, "a table");
    while (parse_takes(p, ".")) {
        if (source->schema.text != NULL || parse_sees(p, "."))
            parse_refuse(p, source->at,
                         "This name has too many parts. Write table or schema.table.");
        source->schema = source->name;
        source->name = parse_any_name(p);
    }
}

static void parse_table_function(struct parser *p, struct sql_source *source)
{
    source->kind = SOURCE_FUNCTION;
    source->call = parse_call(p);
    const struct sql_function *function = source->call->call->function;
    if (function->kind != FUNCTION_TABLE)
        parse_refuse(p, source->at, "%s gives no rows. Call it in a select list.", function->name);
    source->with_ordinality = parse_takes_on(p, ON_STANDARD, "WITH ORDINALITY");
}

/* Only SQLite and MySQL take commas in here. MySQL's mean what CROSS JOIN does. */
static struct sql_source *parse_enclosed_sources(struct parser *p)
{
    parse_enter(p);
    parse_needs(p, "(");
    struct sql_source *source = parse_sources(p, parse_on(p, ON_SQLITE) ? JOIN_COMMA : JOIN_CROSS);
    parse_needs(p, ")");
    parse_leave(p);
    struct sql_name alias = parse_alias(p);
    if (alias.text != NULL)
        parse_refuse(p, alias.at, "Tables in parentheses cannot take an alias. Use a subquery.");
    return source;
}

static struct sql_source *parse_single(struct parser *p)
{
    if (parse_sees(p, "(") && !token_opens_query(p->next))
        return parse_enclosed_sources(p);
    struct sql_source *source = new_source(p, SOURCE_TABLE, p->next->at);
    source->lateral = parse_takes_on(p, ON_STANDARD | ON_MYSQL, "LATERAL");
    if (parse_sees(p, "LATERAL ("))
        parse_refuse(p, source->at, "This dialect has no LATERAL. Use %s.",
                     parse_on(p, ON_SQLSERVER) ? "CROSS APPLY" : "a subquery in the select list");
    if (parse_sees_call(p)) {
        parse_table_function(p, source);
    } else if (source->lateral || parse_sees(p, "(")) {
        source->kind = SOURCE_QUERY;
        source->query = parse_enclosed_query(p);
    } else {
        parse_table(p, source);
    }
    source->alias = parse_alias(p);
    if (source->alias.text != NULL && parse_sees(p, "(") &&
        (source->kind != SOURCE_TABLE || parse_on(p, ON_STANDARD)))
        source->column_aliases = parse_names(p);
    if (parse_sees(p, "WITH ("))
        parse_refuse(p, p->next->at, "WITH (...) is not allowed after a table. Remove it.");
    return source;
}

static const struct join_phrase {
    const char *phrase;
    unsigned dialects;
    enum sql_join join;
} join_phrases[] = {
    { "JOIN", ON_ALL, JOIN_INNER },
    { "INNER JOIN", ON_ALL, JOIN_INNER },
    { "LEFT JOIN", ON_ALL, JOIN_LEFT },
    { "LEFT OUTER JOIN", ON_ALL, JOIN_LEFT },
    { "RIGHT JOIN", ON_ALL, JOIN_RIGHT },
    { "RIGHT OUTER JOIN", ON_ALL, JOIN_RIGHT },
    { "FULL JOIN", ON_ALL & ~ON_MYSQLS, JOIN_FULL },
    { "FULL OUTER JOIN", ON_ALL & ~ON_MYSQLS, JOIN_FULL },
    { "CROSS JOIN", ON_ALL, JOIN_CROSS },
    { "CROSS APPLY", ON_SQLSERVER, JOIN_CROSS_APPLY },
    { "OUTER APPLY", ON_SQLSERVER, JOIN_OUTER_APPLY },
    { ",", ON_SQLITE, JOIN_COMMA }, /* elsewhere a comma binds more loosely than any JOIN */
};

static struct sql_source *new_join(struct parser *p, size_t at, enum sql_join kind,
                                   struct sql_source *left)
{
    struct sql_source *join = new_source(p, SOURCE_JOIN, at);
    join->join = kind;
    join->left = left;
    return join;
}

/* Takes the words of a join, if there is one. */
static struct sql_source *start_join(struct parser *p, struct sql_source *left)
{
    size_t at = p->next->at;
    bool natural = parse_takes_on(p, ON_ALL & ~ON_SQLSERVER, "NATURAL");
    for (size_t i = 0; i < COUNT_OF(join_phrases); i++) {
        const struct join_phrase *row = &join_phrases[i];
        if (natural && (row->join == JOIN_CROSS || row->join == JOIN_COMMA))
            continue;
        if (parse_takes_on(p, row->dialects, row->phrase)) {
            struct sql_source *join = new_join(p, at, row->join, left);
            join->natural = natural;
            return join;
        }
    }
    if (natural)
        parse_unexpected(p, "JOIN");
    return NULL;
}

static bool parse_condition(struct parser *p, struct sql_source *join)
{
    if (parse_takes(p, "ON"))
        join->on = parse_expr(p);
    else if (parse_takes_on(p, ON_ALL & ~ON_SQLSERVER, "USING"))
        join->using = parse_names(p);
    return join->on != NULL || join->using.count > 0;
}

/* Where a join must have a condition, the joins that come before it belong to its right side. */
static void finish_strict_join(struct parser *p, struct sql_source *join)
{
    parse_enter(p);
    join->right = parse_joins(p, join->right);
    parse_leave(p);
    if (!parse_condition(p, join))
        parse_unexpected(p, "ON");
}

static void finish_lax_join(struct parser *p, struct sql_source *join)
{
    bool plain = join->join == JOIN_COMMA || join->join == JOIN_CROSS || join->join == JOIN_INNER;
    bool conditional = parse_condition(p, join);
    if (!plain && !conditional)
        join->on = parse_node(p, EXPR_BOOLEAN, join->at, "TRUE");
    if (plain && conditional)
        join->join = JOIN_INNER;
    struct sql_source *right = join->right;
    if (join->join == JOIN_COMMA && right->kind == SOURCE_JOIN && right->join == JOIN_COMMA)
        right->join = JOIN_INNER;
}

static struct sql_source *parse_joins(struct parser *p, struct sql_source *left)
{
    for (struct sql_source *join; (join = start_join(p, left)) != NULL; left = join) {
        join->right = parse_single(p);
        enum sql_join kind = join->join;
        if (join->natural || kind == JOIN_CROSS_APPLY || kind == JOIN_OUTER_APPLY)
            continue;
        if (parse_on(p, ON_SQLITE) ||
            (parse_on(p, ON_MYSQLS) && (kind == JOIN_INNER || kind == JOIN_CROSS)))
            finish_lax_join(p, join);
        else if (kind != JOIN_CROSS)
            finish_strict_join(p, join);
    }
    return left;
}

static struct sql_source *parse_sources(struct parser *p, enum sql_join comma)
{
    struct sql_source *source = parse_joins(p, parse_single(p));
    while ((comma == JOIN_COMMA || parse_on(p, ON_MYSQLS)) && parse_sees(p, ",")) {
        source = new_join(p, p->next++->at, comma, source);
        source->right = parse_joins(p, parse_single(p));
    }
    return source;
}

struct sql_source *parse_from(struct parser *p)
{
    return parse_takes_on(p, ON_MYSQLS, "DUAL") ? NULL : parse_sources(p, JOIN_COMMA);
}
