/* Sort orders, windows and frames. */
#include "sql/grammar.h"

void parse_order(struct parser *p, struct sql_order *order)
{
    static const char *const nulls[] = { "NULLS FIRST", "NULLS LAST", NULL };
    if (!parse_takes(p, "ORDER"))
        return;
    parse_needs(p, "BY");
    do {
        struct sql_sort *sort = parse_push(p, order->items, order->count);
        sort->expr = parse_expr(p);
        sort->descending = !parse_takes(p, "ASC") && parse_takes(p, "DESC");
        if (parse_on(p, ON_SQLITE | ON_STANDARD))
            sort->words = parse_takes_any(p, nulls);
    } while (parse_takes(p, ","));
}

static void parse_bound(struct parser *p, struct sql_bound *bound)
{
    static const char *const fixed[] = { "UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING",
                                         "CURRENT ROW", NULL };
    static const char *const directions[] = { "PRECEDING", "FOLLOWING", NULL };
    if ((bound->words = parse_takes_any(p, fixed)) != NULL)
        return;
    bound->offset = parse_expr(p);
    if ((bound->words = parse_takes_any(p, directions)) == NULL)
        parse_unexpected(p, "PRECEDING or FOLLOWING");
}

static void parse_frame(struct parser *p, struct sql_window *window)
{
    static const char *const units[] = { "ROWS", "RANGE", "GROUPS", NULL };
    static const char *const exclusions[] = { "EXCLUDE CURRENT ROW", "EXCLUDE GROUP",
                                              "EXCLUDE TIES", "EXCLUDE NO OTHERS", NULL };
    if ((window->frame_words = parse_takes_any(p, units)) == NULL)
        return;
    bool between = parse_takes(p, "BETWEEN");
    parse_bound(p, &window->start);
    if (between) {
        parse_needs(p, "AND");
        parse_bound(p, &window->end);
    }
    window->exclusion_words = parse_takes_any(p, exclusions);
}

void parse_window(struct parser *p, struct sql_window *window)
{
    parse_needs(p, "(");
    if (!sql_words_contain("PARTITION ORDER ROWS RANGE GROUPS )", p->next->key))
        window->base = parse_name(p, "PARTITION BY, ORDER BY or a frame");
    if (parse_takes(p, "PARTITION")) {
        parse_needs(p, "BY");
        parse_list(p, &window->partition);
    }
    parse_order(p, &window->order);
    parse_frame(p, window);
    parse_needs(p, ")");
}
