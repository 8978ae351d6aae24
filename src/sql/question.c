#include "sql/question.h"

#include "base/text.h"

#include <string.h>

/* How far apart, in words, a ranking and its "each" may be. */
enum { REACH = 16, NOUN_REACH = 3 };

/* In a list, each word has a space on both sides. */
static const char superlatives[] =
    " top bottom best worst most least fewest highest lowest largest smallest biggest greatest "
    "longest shortest cheapest latest earliest newest oldest youngest busiest fastest slowest ";
static const char periods[] = " minutes hours days weeks months quarters years calendar full ";

/* An index before the first word has wrapped around, so it is past the last too. */
static bool is_one_of(struct phrase question, size_t index, const char *list)
{
    if (index >= question.count)
        return false;
    const struct phrase_word *word = &question.words[index];
    for (const char *at = list; (at = strstr(at + 1, word->text)) != NULL;)
        if (at[-1] == ' ' && at[word->size] == ' ')
            return true;
    return false;
}

static bool any_between(struct phrase question, size_t from, size_t end, const char *list)
{
    for (size_t i = from; i < end; i++)
        if (is_one_of(question, i, list))
            return true;
    return false;
}

static bool has_any(struct phrase question, const char *list)
{
    return any_between(question, 0, question.count, list);
}

/* The word's value, or -1. */
static int64_t number_at(struct phrase question, size_t index)
{
    static const char *const small[] = {
        "zero",     "one",     "two",     "three",     "four",     "five",     "six",
        "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",   "thirteen",
        "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
    };
    static const struct {
        const char *word;
        int value;
    } others[] = { { "dozen", 12 }, { "thirty", 30 },   { "forty", 40 },
                   { "fifty", 50 }, { "hundred", 100 }, { "thousand", 1000 } };
    if (index >= question.count)
        return -1;
    const char *word = question.words[index].text;
    int64_t number;
    if (text_to_int64(word, &number))
        return number;
    for (size_t i = 0; i < COUNT_OF(small); i++)
        if (strcmp(word, small[i]) == 0)
            return (int64_t)i;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(word, others[i].word) == 0)
            return others[i].value;
    return -1;
}

bool question_names_number(struct phrase question, int64_t number)
{
    for (size_t i = 0; i < question.count; i++)
        if (number_at(question, i) == number)
            return true;
    return false;
}

bool question_asks_for_summary(struct phrase question)
{
    if (has_any(question, " list export "))
        return false;
    for (size_t i = 0; i < question.count; i++) {
        if (is_one_of(question, i, " total totals sum average averages avg median count ") ||
            (is_one_of(question, i, " how ") && is_one_of(question, i + 1, " many much ")) ||
            (is_one_of(question, i, " number ") && is_one_of(question, i + 1, " of ")))
            return true;
    }
    return false;
}

bool question_asks_for_breakdown(struct phrase question)
{
    return has_any(question, " per each every by hourly daily weekly monthly ");
}

/* Not "at least", "from highest to lowest" or "oldest first", which filter or sort. */
static bool is_superlative(struct phrase question, size_t index)
{
    return is_one_of(question, index, superlatives) &&
           !is_one_of(question, index - 1, " at from to ") &&
           !is_one_of(question, index + 1, " to first ");
}

bool question_asks_for_leaders(struct phrase question)
{
    for (size_t i = 0; i < question.count; i++)
        if (is_superlative(question, i))
            return !has_any(question, " all ");
    return false;
}

static enum question_ranking ranking_at(struct phrase question, size_t index)
{
    if (is_one_of(question, index, " first last ")) {
        bool counts_rows =
            number_at(question, index + 1) > 1 && !is_one_of(question, index + 2, periods);
        return counts_rows ? RANKS_SOME_PER_GROUP : RANKS_NO_GROUPS;
    }
    if (!is_superlative(question, index))
        return RANKS_NO_GROUPS;
    enum { FIRST_YEAR = 1900 };
    int64_t after = number_at(question, index + 1);
    int64_t count = after > 0 ? after : number_at(question, index - 1);
    return count > 1 && count < FIRST_YEAR ? RANKS_SOME_PER_GROUP : RANKS_ONE_PER_GROUP;
}

/* Not the "per" of a rate: "per capita", "average spend per order". */
static bool names_groups(struct phrase question, size_t index)
{
    if (!is_one_of(question, index, " per "))
        return is_one_of(question, index, " each every ") && index + 1 < question.count &&
               !is_one_of(question, index + 1, " other ");
    size_t from = index > NOUN_REACH + 1 ? index - NOUN_REACH - 1 : 0;
    return !is_one_of(question, index + 1, " capita cent head unit square hour minute second ") &&
           !any_between(question, from, index, " average avg mean rate ratio density ");
}

/* In "the top 5 states, and the total for each state", the groups are what is ranked. */
static bool ranks_the_groups(struct phrase question, size_t rank, size_t each)
{
    for (size_t i = rank + 1; i <= rank + NOUN_REACH && i < each && each + 1 < question.count; i++)
        if (phrase_same_word(&question.words[i], &question.words[each + 1]))
            return true;
    return false;
}

static bool in_one_clause(const char *text, struct phrase question, size_t first, size_t last)
{
    for (size_t at = question.words[first].at; at < question.words[last].at; at++)
        if (strchr(".?!;", text[at]) != NULL && strchr(" \n", text[at + 1]) != NULL)
            return false;
    return !any_between(question, first, last, " and showing including along their ");
}

static bool ranks_within(const char *text, struct phrase question, size_t rank, size_t each)
{
    if (!names_groups(question, each))
        return false;
    if (each > rank)
        return in_one_clause(text, question, rank, each) && !ranks_the_groups(question, rank, each);
    /* "For each town, the top 3 clubs", and not "sales per town for the top 3 towns". */
    return in_one_clause(text, question, each, rank) &&
           !any_between(question, rank > 2 ? rank - 2 : 0, rank, " for of among in by ");
}

enum question_ranking question_ranking(const char *text, struct phrase question)
{
    enum question_ranking found = RANKS_NO_GROUPS;
    if (!has_any(question, " per each every "))
        return found;
    for (size_t rank = 0; rank < question.count; rank++) {
        enum question_ranking ranking = ranking_at(question, rank);
        size_t each = rank > REACH ? rank - REACH : 0;
        for (; ranking > found && each <= rank + REACH; each++)
            if (ranks_within(text, question, rank, each))
                found = ranking;
    }
    return found;
}
