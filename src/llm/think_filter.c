#include "llm/think_filter.h"

#include <string.h>

static const char opening[] = "<think>", closing[] = "</think>";

static void advance(struct think_filter *filter, enum think_state state)
{
    filter->state = state;
    filter->matched = 0;
}

/* False if `c` belongs to the answer. */
static bool swallow(struct think_filter *filter, char c)
{
    if (filter->state == THINK_INSIDE) {
        filter->matched = c == closing[filter->matched] ? filter->matched + 1 : c == closing[0];
        if (closing[filter->matched] == '\0')
            advance(filter, THINK_AFTER);
        return true;
    }
    if (filter->state == THINK_BEFORE && c == opening[filter->matched]) {
        if (opening[++filter->matched] == '\0')
            advance(filter, THINK_INSIDE);
        return true;
    }
    return filter->state != THINK_PASSED && filter->matched == 0 && strchr(" \t\r\n", c) != NULL;
}

bool think_filter_flush(struct think_filter *filter, struct llm_attempt *attempt, struct error *err)
{
    char held[sizeof opening] = "";
    if (filter->state == THINK_BEFORE)
        memcpy(held, opening, filter->matched);
    advance(filter, THINK_PASSED);
    return llm_attempt_say(attempt, held, err);
}

bool think_filter_say(struct think_filter *filter, struct llm_attempt *attempt, const char *text,
                      struct error *err)
{
    while (*text != '\0' && swallow(filter, *text))
        text++;
    return *text == '\0' ||
           (think_filter_flush(filter, attempt, err) && llm_attempt_say(attempt, text, err));
}
