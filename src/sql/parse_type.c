/* Types, units and collations: the words that are printed without quotes, so must be ours. */
#include "sql/grammar.h"

#include <string.h>

static bool is_made_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

const char *parse_listed(struct parser *p, const struct sql_words *vocabulary, const char *what)
{
    const struct token *token = p->next;
    if (token->kind != TOKEN_WORD && token->kind != TOKEN_STRING)
        parse_unexpected(p, parse_printf(p, "a %s", what));
    const char *word = parse_upper(p, token->text, strlen(token->text));
    if (sql_words_find(vocabulary, p->dialect, word) != NULL) {
        p->next++;
        return word;
    }
    struct text_nearest nearest = { .typed = word };
    if (!sql_words_offer(vocabulary, p->dialect, p->arena, &nearest))
        parse_out_of_memory(p);
    parse_refuse(p, token->at, "The %s %.64s is unknown or not allowed.%s", what, token->text,
                 nearest.best != NULL ? parse_printf(p, " Did you mean %s?", nearest.best) : "");
}

const char *parse_digits(struct parser *p)
{
    if (p->next->kind != TOKEN_NUMBER || !is_made_of(p->next->text, "0123456789"))
        parse_unexpected(p, "a whole number");
    return p->next++->text;
}

const char *parse_interval_unit(struct parser *p)
{
    const struct token *token = p->next;
    if (sql_words_find(sql_interval_units, p->dialect, token->key) == NULL) {
        /* The engine would take the word for an alias, and the number for seconds. */
        if (sql_words_find(sql_date_parts, ON_POSTGRESQL, token->key) != NULL)
            parse_refuse(p, token->at,
                         "%s is not a unit of INTERVAL. Use YEAR, MONTH, DAY, HOUR, MINUTE or "
                         "SECOND%s.",
                         token->key,
                         parse_on(p, ON_POSTGRESQL) ? ", or write INTERVAL '2 weeks'" : "");
        return NULL;
    }
    p->next++;
    if (!parse_takes(p, "TO"))
        return token->key;
    return parse_printf(p, "%s TO %s", token->key, parse_listed(p, sql_interval_units, "unit"));
}

static const char *parse_type_name(struct parser *p)
{
    static const struct {
        unsigned dialects;
        const char *phrase, *name;
    } long_names[] = {
        { ON_ALL & ~ON_MARIADB, "DOUBLE PRECISION", "DOUBLE PRECISION" },
        { ON_ALL & ~ON_MYSQLS, "CHARACTER VARYING", "VARCHAR" },
        { ON_ALL & ~ON_MYSQLS, "CHAR VARYING", "VARCHAR" },
        { ON_POSTGRESQL, "BIT VARYING", "VARBIT" },
        { ON_MYSQLS, "SIGNED INTEGER", "SIGNED" },
        { ON_MYSQLS, "SIGNED INT", "SIGNED" },
        { ON_MYSQLS, "UNSIGNED INTEGER", "UNSIGNED" },
        { ON_MYSQLS, "UNSIGNED INT", "UNSIGNED" },
    };
    for (size_t i = 0; i < COUNT_OF(long_names); i++)
        if (parse_takes_on(p, long_names[i].dialects, long_names[i].phrase))
            return long_names[i].name;
    if (parse_on(p, ON_SQLITE) && sql_words_contain("DATE DATETIME TIME TIMESTAMP", p->next->key))
        parse_refuse(p, p->next->at,
                     "A cast to %s gives a number in this dialect. Use DATE(), TIME() or "
                     "DATETIME().",
                     p->next->key);
    return parse_listed(p, sql_types, "type");
}

static const char *parse_type_size(struct parser *p, const char *name)
{
    if (!parse_takes(p, "("))
        return name;
    const char *size = parse_takes_on(p, ON_SQLSERVER, "MAX") ? "MAX" : parse_digits(p);
    if (parse_takes(p, ","))
        size = parse_printf(p, "%s,%s", size, parse_digits(p));
    parse_needs(p, ")");
    return parse_printf(p, "%s(%s)", name, size);
}

const char *parse_type(struct parser *p)
{
    static const char *const zones[] = { "WITH TIME ZONE", "WITHOUT TIME ZONE", NULL };
    const char *type = parse_type_size(p, parse_type_name(p));
    const char *suffix = parse_on(p, ON_STANDARD) ? parse_takes_any(p, zones) : NULL;
    if (suffix == NULL && strcmp(type, "INTERVAL") == 0)
        suffix = parse_interval_unit(p);
    if (suffix != NULL)
        type = parse_printf(p, "%s %s", type, suffix);
    if (parse_takes_on(p, ON_MYSQLS, "CHARACTER SET") || parse_takes_on(p, ON_MYSQLS, "CHARSET"))
        type = parse_printf(p, "%s CHARACTER SET %s", type,
                            parse_listed(p, sql_character_sets, "character set"));
    /* PostgreSQL ignores the number of dimensions. */
    bool array = false;
    while (parse_takes_on(p, ON_POSTGRESQL, "[ ]"))
        array = true;
    return array ? parse_printf(p, "%s[]", type) : type;
}

static const char *lower_case(struct parser *p, const char *name)
{
    char *lower = parse_made(p, arena_strdup(p->arena, name));
    for (char *c = lower; *c != '\0'; c++)
        *c = text_lower(*c);
    return lower;
}

const char *parse_collation(struct parser *p)
{
    static const struct sql_words sqlite[] = { { ON_ALL, .words = "BINARY NOCASE RTRIM" }, { 0 } };
    if (parse_on(p, ON_SQLITE))
        return parse_listed(p, sqlite, "collation");
    struct sql_name name = parse_any_name(p);
    /* SQL Server takes no quotes here. Its collations all hold an underscore, so are no keywords.
     */
    bool valid = parse_on(p, ON_SQLSERVER) ? !name.quoted && strchr(name.text, '_') != NULL &&
                                                 is_made_of(name.text, NAME_CHARACTERS)
                                           : is_made_of(name.text, NAME_CHARACTERS ".-");
    if (!valid)
        parse_refuse(p, name.at, "This is not the name of a collation.");
    if (parse_on(p, ON_SQLSERVER))
        return name.text;
    if (parse_on(p, ON_MYSQLS))
        return parse_printf(p, "`%s`", name.text);
    if (name.quoted)
        return parse_printf(p, "\"%s\"", name.text);
    return parse_printf(p, "\"%s\"",
                        parse_on(p, ON_POSTGRESQL) ? lower_case(p, name.text)
                                                   : parse_upper(p, name.text, strlen(name.text)));
}
