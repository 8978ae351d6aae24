/* Operators, each at the precedence that the dialect gives it. */
#include "sql/grammar.h"

#include "sql/node.h"

#include <string.h>

enum form {
    FORM_PLAIN,
    FORM_CHAIN,      /* AND, OR */
    FORM_COMPARISON, /* may take ANY or ALL */
    FORM_LIKE,       /* this and the next three may follow NOT */
    FORM_REGEXP,
    FORM_BETWEEN,
    FORM_IN,
    FORM_IS,
    FORM_POSTFIX,
    FORM_COLLATE,
    FORM_MEMBER,
    FORM_JSON_PATH,
};

struct infix {
    const char *phrase;
    unsigned dialects;
    enum level level;
    enum form form;
    const char *words; /* where that is not the phrase */
};

#define INFIX(phrase, dialects, level, form, words)                                                \
    {                                                                                              \
        phrase, dialects, LEVEL_##level, FORM_##form, words                                        \
    }

/* The first row that fits wins. SQLite has equality and its kin one level below < and >. */
static const struct infix operators[] = {
    INFIX("AND", ON_ALL, AND, CHAIN, NULL),
    INFIX("&&", ON_MYSQLS, AND, CHAIN, "AND"),
    INFIX("OR", ON_ALL, OR, CHAIN, NULL),
    INFIX("XOR", ON_MYSQLS, XOR, PLAIN, NULL),

    INFIX("=", ON_SQLITE, IS, COMPARISON, NULL),
    INFIX("==", ON_SQLITE, IS, COMPARISON, "="),
    INFIX("<>", ON_SQLITE, IS, COMPARISON, NULL),
    INFIX("!=", ON_SQLITE, IS, COMPARISON, "<>"),
    INFIX("=", ON_ALL, COMPARE, COMPARISON, NULL),
    INFIX("<>", ON_ALL, COMPARE, COMPARISON, NULL),
    INFIX("!=", ON_ALL, COMPARE, COMPARISON, "<>"),
    INFIX("<", ON_ALL, COMPARE, COMPARISON, NULL),
    INFIX("<=", ON_ALL, COMPARE, COMPARISON, NULL),
    INFIX(">", ON_ALL, COMPARE, COMPARISON, NULL),
    INFIX(">=", ON_ALL, COMPARE, COMPARISON, NULL),
    INFIX("!<", ON_SQLSERVER, COMPARE, COMPARISON, ">="),
    INFIX("!>", ON_SQLSERVER, COMPARE, COMPARISON, "<="),
    INFIX("<=>", ON_MYSQLS, COMPARE, PLAIN, NULL),

    INFIX("IS", ON_MYSQLS, COMPARE, IS, NULL),
    INFIX("IS", ON_ALL, IS, IS, NULL),
    INFIX("ISNULL", ON_SQLITE | ON_POSTGRESQL, IS, POSTFIX, "IS NULL"),
    INFIX("NOTNULL", ON_SQLITE | ON_POSTGRESQL, IS, POSTFIX, "IS NOT NULL"),
    INFIX("NOT NULL", ON_SQLITE, IS, POSTFIX, "IS NOT NULL"),

    INFIX("IN", ON_SQLITE, IS, IN, NULL),
    INFIX("IN", ON_ALL, MATCH, IN, NULL),
    INFIX("BETWEEN SYMMETRIC", ON_STANDARD, MATCH, BETWEEN, NULL),
    INFIX("BETWEEN", ON_SQLITE, IS, BETWEEN, NULL),
    INFIX("BETWEEN", ON_ALL, MATCH, BETWEEN, NULL),
    INFIX("LIKE", ON_SQLITE, IS, LIKE, NULL),
    INFIX("LIKE", ON_ALL, MATCH, LIKE, NULL),
    INFIX("ILIKE", ON_POSTGRESQL, MATCH, LIKE, NULL),
    INFIX("SIMILAR TO", ON_STANDARD, MATCH, LIKE, NULL),
    INFIX("GLOB", ON_SQLITE, IS, REGEXP, NULL),
    INFIX("REGEXP", ON_SQLITE, IS, REGEXP, NULL),
    INFIX("REGEXP", ON_MYSQLS, MATCH, REGEXP, NULL),
    INFIX("RLIKE", ON_MYSQLS, MATCH, REGEXP, "REGEXP"),
    INFIX("SOUNDS LIKE", ON_MYSQLS, MATCH, PLAIN, NULL),
    INFIX("MEMBER OF", ON_MYSQL, MATCH, MEMBER, NULL),

    INFIX("|", ON_SQLITE | ON_POSTGRESQL | ON_MYSQLS, OTHER, PLAIN, NULL),
    INFIX("&", ON_SQLITE | ON_POSTGRESQL, OTHER, PLAIN, NULL),
    INFIX("<<", ON_SQLITE | ON_POSTGRESQL, OTHER, PLAIN, NULL),
    INFIX(">>", ON_SQLITE | ON_POSTGRESQL, OTHER, PLAIN, NULL),
    INFIX("||", ON_STANDARD, OTHER, PLAIN, NULL),
    INFIX("&", ON_MYSQLS, BIT_AND, PLAIN, NULL),
    INFIX("<<", ON_MYSQLS, SHIFT, PLAIN, NULL),
    INFIX(">>", ON_MYSQLS, SHIFT, PLAIN, NULL),

    INFIX("+", ON_ALL, ADD, PLAIN, NULL),
    INFIX("-", ON_ALL, ADD, PLAIN, NULL),
    INFIX("&", ON_SQLSERVER, ADD, PLAIN, NULL),
    INFIX("|", ON_SQLSERVER, ADD, PLAIN, NULL),
    INFIX("^", ON_SQLSERVER, ADD, PLAIN, NULL),
    INFIX("*", ON_ALL, MULTIPLY, PLAIN, NULL),
    INFIX("/", ON_ALL, MULTIPLY, PLAIN, NULL),
    INFIX("%", ON_ALL & ~ON_GENERIC, MULTIPLY, PLAIN, NULL),
    INFIX("MOD", ON_MYSQLS, MULTIPLY, PLAIN, "%"),
    INFIX("DIV", ON_MYSQLS, MULTIPLY, PLAIN, NULL),
    INFIX("^", ON_POSTGRESQL | ON_MYSQLS, POWER, PLAIN, NULL),
    INFIX("||", ON_SQLITE, POWER, PLAIN, NULL),
    INFIX("->", ON_SQLITE, POWER, PLAIN, NULL),
    INFIX("->>", ON_SQLITE, POWER, PLAIN, NULL),

    INFIX("AT TIME ZONE", ON_STANDARD | ON_SQLSERVER, ZONE, PLAIN, NULL),
    INFIX("COLLATE", ON_MYSQLS, TIGHTEST, COLLATE, NULL),
    INFIX("COLLATE", ON_ALL, COLLATE, COLLATE, NULL),
    INFIX("OVERLAPS", ON_STANDARD, TIGHTEST, PLAIN, NULL),
    INFIX("->", ON_MYSQL, TIGHTEST, JSON_PATH, NULL),
    INFIX("->>", ON_MYSQL, TIGHTEST, JSON_PATH, NULL),
};

/* PostgreSQL gives all the rest one level. */
static const struct infix postgresql_other = INFIX(NULL, ON_POSTGRESQL, OTHER, COMPARISON, NULL);
static const char postgresql_others[] = "-> ->> #> #>> #- @> <@ && @@ ~ ~* !~ !~* ~~ ~~* !~~ !~~* "
                                        "^@ # -|- &< &> <<= >>= <->";

static bool may_follow_not(const struct infix *infix)
{
    return infix->form >= FORM_LIKE && infix->form <= FORM_IN;
}

static const struct infix *find_infix(const struct parser *p, const struct token *token)
{
    char first = token->key[0];
    if (first == '\0' || first == ',' || first == ')')
        return NULL;
    for (const struct infix *row = operators; row < operators + COUNT_OF(operators); row++)
        if (row->phrase[0] == first && parse_on(p, row->dialects) &&
            token_starts(token, row->phrase))
            return row;
    if (token->kind == TOKEN_SYMBOL && parse_on(p, ON_POSTGRESQL) &&
        sql_words_contain(postgresql_others, token->key))
        return &postgresql_other;
    return NULL;
}

static const struct infix *next_infix(const struct parser *p)
{
    const struct infix *infix = find_infix(p, p->next);
    if (infix != NULL || !parse_sees(p, "NOT"))
        return infix;
    infix = find_infix(p, p->next + 1);
    return infix != NULL && may_follow_not(infix) ? infix : NULL;
}

/* Takes the operator, and gives its one spelling. */
static const char *take_infix(struct parser *p, const struct infix *infix)
{
    if (infix->phrase == NULL)
        return p->next++->key;
    bool negated = may_follow_not(infix) && parse_takes(p, "NOT");
    parse_needs(p, infix->phrase);
    const char *words = infix->words != NULL ? infix->words : infix->phrase;
    return negated ? parse_printf(p, "NOT %s", words) : words;
}

static struct sql_expr *parse_right(struct parser *p, const struct infix *infix)
{
    return parse_expr_from(p, infix->level + 1);
}

static struct sql_expr *parse_quantified(struct parser *p, const struct infix *infix)
{
    if (!parse_sees(p, "ANY (") && !parse_sees(p, "SOME (") && !parse_sees(p, "ALL ("))
        return parse_right(p, infix);
    size_t at = p->next->at;
    if (parse_on(p, ON_SQLITE))
        parse_refuse(p, at, "This dialect has no ANY or ALL. Use IN, EXISTS, MIN or MAX.");
    const char *words = parse_sees(p, "ALL") ? "ALL" : "ANY";
    p->next++;
    if (token_opens_query(p->next) || !parse_on(p, ON_POSTGRESQL))
        return parse_subquery(p, at, words);
    parse_needs(p, "(");
    struct sql_expr *call = parse_call_node(p, at, words, FUNCTION_SCALAR);
    parse_add(p, call, NULL, parse_expr(p));
    return parse_close(p, call, ")");
}

static struct sql_expr *parse_enclosed_list(struct parser *p)
{
    size_t at = p->next->at;
    if (!parse_takes(p, "("))
        parse_unexpected(p, "a list or a SELECT in parentheses");
    struct sql_expr *row = parse_node(p, EXPR_ROW, at, NULL);
    if (!parse_on(p, ON_SQLITE) || !parse_sees(p, ")"))
        parse_list(p, &row->args);
    return parse_close(p, row, ")");
}

static void add_link(struct parser *p, struct sql_expr *chain, struct sql_expr *link)
{
    if (!sql_is_infix(link, chain->words)) {
        parse_add(p, chain, NULL, link);
        return;
    }
    for (size_t i = 0; i < link->args.count; i++)
        parse_add(p, chain, NULL, link->args.items[i]);
}

static void make_postfix(struct parser *p, struct sql_expr *expr, const char *words)
{
    expr->kind = EXPR_POSTFIX;
    expr->words = words;
    expr->end = p->next[-1].end;
}

/* SQLite's IS takes any expression, and is older than its IS DISTINCT FROM. */
static void finish_sqlite_is(struct parser *p, const struct infix *infix, struct sql_expr *expr)
{
    bool negated = parse_takes(p, "NOT");
    if (parse_takes(p, "DISTINCT FROM"))
        negated = !negated;
    expr->words = negated ? "IS NOT" : "IS";
    struct sql_expr *right = parse_right(p, infix);
    if (right->kind == EXPR_NULL || right->kind == EXPR_BOOLEAN)
        make_postfix(p, expr,
                     parse_printf(p, "%s %s", expr->words,
                                  right->kind == EXPR_NULL ? "NULL" : right->words));
    else
        parse_add(p, expr, NULL, right);
}

static void finish_is(struct parser *p, const struct infix *infix, struct sql_expr *expr)
{
    static const char *const truths[] = { "TRUE", "FALSE", "UNKNOWN", NULL };
    bool negated = parse_takes(p, "NOT");
    if (parse_on(p, ON_MYSQLS) && parse_sees(p, "DISTINCT"))
        parse_refuse(p, p->next->at, "This dialect has no IS DISTINCT FROM. Use <=>.");
    if (parse_takes(p, "DISTINCT FROM")) {
        expr->words = negated ? "IS NOT DISTINCT FROM" : "IS DISTINCT FROM";
        parse_add(p, expr, NULL, parse_right(p, infix));
        return;
    }
    const char *truth = parse_on(p, ON_SQLSERVER) ? NULL : parse_takes_any(p, truths);
    if (truth == NULL)
        parse_needs(p, "NULL");
    make_postfix(p, expr,
                 parse_printf(p, "IS %s%s", negated ? "NOT " : "", truth != NULL ? truth : "NULL"));
}

static void finish_between(struct parser *p, const struct infix *infix, struct sql_expr *expr)
{
    parse_add(p, expr, NULL, parse_expr_from(p, LEVEL_IS));
    parse_needs(p, "AND");
    parse_add(p, expr, "AND",
              parse_on(p, ON_MYSQLS) ? parse_expr_from(p, infix->level) : parse_right(p, infix));
}

/* MySQL's -> and ->> take only a bare column and a plain string; their functions take anything. */
static struct sql_expr *finish_json_path(struct parser *p, struct sql_expr *expr)
{
    struct sql_expr *extract = parse_call_node(p, expr->at, "JSON_EXTRACT", FUNCTION_SCALAR);
    extract->args = expr->args;
    parse_add(p, extract, NULL, parse_string(p));
    if (strcmp(expr->words, "->") == 0)
        return extract;
    struct sql_expr *unquote = parse_call_node(p, expr->at, "JSON_UNQUOTE", FUNCTION_SCALAR);
    parse_add(p, unquote, NULL, extract);
    return unquote;
}

static struct sql_expr *parse_infix(struct parser *p, const struct infix *infix, size_t at,
                                    struct sql_expr *left)
{
    const char *words = take_infix(p, infix);
    struct sql_expr *expr = left;
    if (infix->form != FORM_CHAIN || !sql_is_infix(left, words)) {
        expr = parse_node(p, EXPR_INFIX, at, words);
        parse_add(p, expr, NULL, left);
    }
    switch (infix->form) {
    case FORM_PLAIN:
    case FORM_REGEXP:
        parse_add(p, expr, NULL, parse_right(p, infix));
        break;
    case FORM_CHAIN:
        expr->at = at;
        add_link(p, expr, parse_right(p, infix));
        break;
    case FORM_COMPARISON:
        parse_add(p, expr, NULL, parse_quantified(p, infix));
        break;
    case FORM_LIKE:
        parse_add(p, expr, NULL, parse_quantified(p, infix));
        if (parse_takes(p, "ESCAPE"))
            parse_add(p, expr, "ESCAPE", parse_right(p, infix));
        break;
    case FORM_BETWEEN:
        finish_between(p, infix, expr);
        break;
    case FORM_IN:
        parse_add(p, expr, NULL,
                  token_opens_query(p->next) ? parse_subquery(p, p->next->at, NULL)
                                             : parse_enclosed_list(p));
        break;
    case FORM_IS:
        (parse_on(p, ON_SQLITE) ? finish_sqlite_is : finish_is)(p, infix, expr);
        break;
    case FORM_POSTFIX:
        make_postfix(p, expr, words);
        break;
    case FORM_COLLATE:
        make_postfix(p, expr, parse_printf(p, "COLLATE %s", parse_collation(p)));
        break;
    case FORM_MEMBER:
        parse_add(p, expr, NULL, parse_enclosed_list(p));
        break;
    case FORM_JSON_PATH:
        return finish_json_path(p, expr);
    }
    return expr;
}

static struct sql_expr *parse_prefix(struct parser *p, size_t at, const char *words,
                                     enum level loosest)
{
    struct sql_expr *operand = parse_expr_from(p, loosest);
    /* Some engines read ORDER BY +1 and ORDER BY - -1 as positions, so they become numbers. */
    if (operand->kind == EXPR_NUMBER && (words[0] == '+' || words[0] == '-')) {
        const char *number = operand->words;
        if (words[0] == '-')
            number = number[0] == '-' ? number + 1 : parse_printf(p, "-%s", number);
        return parse_node(p, EXPR_NUMBER, at, number);
    }
    if (words[0] == '+' && parse_on(p, ON_MYSQLS)) /* which sees an alias through it */
        return operand;
    struct sql_expr *expr = parse_node(p, EXPR_PREFIX, at, words);
    parse_add(p, expr, NULL, operand);
    return expr;
}

static struct sql_expr *parse_unary(struct parser *p)
{
    const struct token *token = p->next;
    if (parse_takes(p, "NOT"))
        return parse_prefix(p, token->at, "NOT", LEVEL_NOT);
    /* On SQL Server a sign binds as loosely as a subtraction, so 8 / -2 * 2 is -2. */
    if (parse_takes(p, "-") || parse_takes(p, "+"))
        return parse_prefix(p, token->at, token->key,
                            parse_on(p, ON_SQLSERVER) ? LEVEL_MULTIPLY : LEVEL_SIGN);
    if (parse_takes_on(p, ON_ALL & ~ON_GENERIC, "~"))
        return parse_prefix(p, token->at, "~",
                            parse_on(p, ON_POSTGRESQL) ? LEVEL_OTHER + 1 : LEVEL_SIGN);
    if (parse_takes_on(p, ON_MYSQLS, "!"))
        return parse_prefix(p, token->at, "NOT", LEVEL_SIGN);
    if (parse_takes_on(p, ON_MYSQLS, "BINARY"))
        return parse_cast_node(p, token->at, parse_expr_from(p, LEVEL_SIGN), "BINARY");
    return parse_operand(p);
}

static void check_sequence(struct parser *p, const struct infix *last, const struct infix *next)
{
    if (last == NULL || last->level != next->level)
        return;
    if (last->level == LEVEL_COMPARE && parse_on(p, ON_STANDARD | ON_SQLSERVER))
        parse_refuse(p, p->next->at, "Comparisons do not chain. Join them with AND.");
    /* MariaDB groups a LIKE b IN (c) from the left, and a LIKE b NOT IN (c) from the right. */
    if ((last->form == FORM_LIKE || last->form == FORM_REGEXP) && parse_on(p, ON_MYSQLS))
        parse_refuse(p, p->next->at, "It is unclear what this applies to. Add parentheses.");
}

struct sql_expr *parse_expr_from(struct parser *p, enum level loosest)
{
    parse_enter(p);
    size_t at = p->next->at;
    struct sql_expr *expr = parse_unary(p);
    const struct infix *last = NULL;
    for (const struct infix *infix; (infix = next_infix(p)) != NULL && infix->level >= loosest;) {
        check_sequence(p, last, infix);
        expr = parse_infix(p, infix, at, expr);
        last = infix;
    }
    parse_leave(p);
    return expr;
}

struct sql_expr *parse_expr(struct parser *p)
{
    return parse_expr_from(p, LEVEL_OR);
}

void parse_list(struct parser *p, struct sql_list *list)
{
    do
        parse_append(p, list, parse_expr(p));
    while (parse_takes(p, ","));
}
