/* The arguments of a call, including those with a syntax of their own. */
#include "sql/grammar.h"

#include "sql/node.h"

#include <string.h>

static void add_type(struct parser *p, struct sql_expr *call, const char *lead)
{
    size_t at = p->next->at;
    parse_add(p, call, lead, parse_node(p, EXPR_WORDS, at, parse_type(p)));
}

static void add_unit(struct parser *p, struct sql_expr *call)
{
    size_t at = p->next->at;
    parse_add(p, call, NULL,
              parse_node(p, EXPR_WORDS, at, parse_listed(p, sql_date_parts, "unit")));
}

static bool add_character_set(struct parser *p, struct sql_expr *call)
{
    if (!parse_takes(p, "USING"))
        return false;
    size_t at = p->next->at;
    const char *name = parse_listed(p, sql_character_sets, "character set");
    parse_add(p, call, "USING", parse_node(p, EXPR_WORDS, at, name));
    return true;
}

static bool add_after(struct parser *p, struct sql_expr *call, const char *lead)
{
    if (!parse_takes(p, lead))
        return false;
    parse_add(p, call, lead, parse_expr(p));
    return true;
}

static void add_rest(struct parser *p, struct sql_expr *call)
{
    if (parse_takes(p, ","))
        parse_list(p, &call->args);
}

static void read_cast(struct parser *p, struct sql_expr *call)
{
    parse_add(p, call, NULL, parse_expr(p));
    parse_needs(p, "AS");
    add_type(p, call, "AS");
}

static void read_parse(struct parser *p, struct sql_expr *call)
{
    read_cast(p, call);
    add_after(p, call, "USING");
}

static void read_type_first(struct parser *p, struct sql_expr *call)
{
    add_type(p, call, NULL);
    add_rest(p, call);
}

static void read_mysql_convert(struct parser *p, struct sql_expr *call)
{
    parse_add(p, call, NULL, parse_expr(p));
    if (add_character_set(p, call))
        return;
    parse_needs(p, ",");
    add_type(p, call, NULL);
}

static void read_mysql_char(struct parser *p, struct sql_expr *call)
{
    parse_list(p, &call->args);
    add_character_set(p, call);
}

static void read_mysql_json_value(struct parser *p, struct sql_expr *call)
{
    parse_list(p, &call->args);
    if (parse_takes(p, "RETURNING"))
        add_type(p, call, "RETURNING");
}

static void read_unit_first(struct parser *p, struct sql_expr *call)
{
    add_unit(p, call);
    add_rest(p, call);
}

static void read_extract(struct parser *p, struct sql_expr *call)
{
    add_unit(p, call);
    if (!add_after(p, call, "FROM"))
        parse_unexpected(p, "FROM");
}

static void read_position(struct parser *p, struct sql_expr *call)
{
    parse_add(p, call, NULL, parse_expr_from(p, LEVEL_OTHER));
    if (!add_after(p, call, "IN"))
        parse_unexpected(p, "IN");
}

static void read_substring(struct parser *p, struct sql_expr *call)
{
    parse_add(p, call, NULL, parse_expr(p));
    add_rest(p, call);
    if (call->args.count > 1)
        return;
    if (sql_is_call(call, "OVERLAY"))
        add_after(p, call, "PLACING");
    add_after(p, call, "FROM");
    add_after(p, call, "FOR");
}

static void read_trim(struct parser *p, struct sql_expr *call)
{
    static const char *const sides[] = {
        "BOTH FROM", "LEADING FROM", "TRAILING FROM", "BOTH", "LEADING", "TRAILING", "FROM", NULL,
    };
    const char *side = parse_takes_any(p, sides);
    parse_add(p, call, side, parse_expr(p));
    if ((side != NULL && strstr(side, "FROM") != NULL) || !add_after(p, call, "FROM"))
        add_rest(p, call);
}

static void read_sqlserver_json_object(struct parser *p, struct sql_expr *call)
{
    if (parse_sees(p, ")"))
        return;
    do {
        parse_add(p, call, NULL, parse_expr(p));
        if (!add_after(p, call, ":"))
            parse_unexpected(p, "a colon");
    } while (parse_takes(p, ","));
}

/* Named arguments go to their places, and those that are left out become their default, 0. */
static void read_make_interval(struct parser *p, struct sql_expr *call)
{
    static const char *const names[] = {
        "YEARS =>", "MONTHS =>", "WEEKS =>", "DAYS =>", "HOURS =>", "MINS =>", "SECS =>",
    };
    struct sql_expr *values[COUNT_OF(names)] = { 0 };
    size_t given = 0;
    do {
        size_t at = p->next->at, place = given++;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (parse_takes(p, names[i]))
                place = i;
        if (place >= COUNT_OF(names) || values[place] != NULL)
            parse_refuse(p, at, "MAKE_INTERVAL takes each of its seven arguments only once.");
        values[place] = parse_expr(p);
    } while (parse_takes(p, ","));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        parse_add(p, call, NULL,
                  values[i] != NULL ? values[i] : parse_node(p, EXPR_NUMBER, call->at, "0"));
}

static void read_usual(struct parser *p, struct sql_expr *call)
{
    if (parse_sees(p, ")"))
        return;
    if (parse_sees(p, "* )") && sql_words_contain("COUNT COUNT_BIG", call->call->function->name)) {
        parse_add(p, call, NULL, parse_reference(p));
        return;
    }
    call->call->distinct = !parse_takes(p, "ALL") && parse_takes(p, "DISTINCT");
    parse_list(p, &call->args);
    parse_order(p, &call->call->order);
    if (sql_is_call(call, "GROUP_CONCAT") && parse_takes_on(p, ON_MYSQLS, "SEPARATOR"))
        call->call->separator = parse_string(p);
}

void parse_arguments(struct parser *p, struct sql_expr *call)
{
    static const struct {
        unsigned dialects;
        const char *names;
        void (*read)(struct parser *p, struct sql_expr *call);
    } forms[] = {
        { ON_ALL, "CAST", read_cast },
        { ON_STANDARD | ON_MYSQLS, "EXTRACT", read_extract },
        { ON_STANDARD | ON_MYSQLS, "POSITION", read_position },
        { ON_STANDARD, "OVERLAY SUBSTRING", read_substring },
        { ON_ALL & ~ON_SQLITE, "TRIM", read_trim },
        { ON_POSTGRESQL, "MAKE_INTERVAL", read_make_interval },
        { ON_MYSQLS, "MID SUBSTR SUBSTRING", read_substring },
        { ON_MYSQLS, "CHAR", read_mysql_char },
        { ON_MYSQLS, "CONVERT", read_mysql_convert },
        { ON_MYSQLS, "TIMESTAMPADD TIMESTAMPDIFF", read_unit_first },
        { ON_MYSQL, "JSON_VALUE", read_mysql_json_value },
        { ON_SQLSERVER, "TRY_CAST", read_cast },
        { ON_SQLSERVER, "PARSE TRY_PARSE", read_parse },
        { ON_SQLSERVER, "CONVERT TRY_CONVERT", read_type_first },
        { ON_SQLSERVER, "JSON_OBJECT", read_sqlserver_json_object },
        { ON_SQLSERVER, "DATE_BUCKET DATEADD DATEDIFF DATEDIFF_BIG DATENAME DATEPART DATETRUNC",
          read_unit_first },
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (parse_on(p, forms[i].dialects) &&
            sql_words_contain(forms[i].names, call->call->function->name)) {
            forms[i].read(p, call);
            return;
        }
    }
    read_usual(p, call);
}
