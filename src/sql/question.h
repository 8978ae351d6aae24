/* What the wording of an English question says of the result that it expects. To a question in
 * another language, or an empty one, every answer is no. No state. */
#ifndef SQL_QUESTION_H
#define SQL_QUESTION_H

#include "base/phrase.h"

/* "How many", "total", "average", and not "list". */
bool question_asks_for_summary(struct phrase question);

/* "Per", "each", "by". */
bool question_asks_for_breakdown(struct phrase question);

/* "Top", "largest", and not "all". */
bool question_asks_for_leaders(struct phrase question);

/* In digits or in a word. */
bool question_names_number(struct phrase question, int64_t number);

enum question_ranking {
    RANKS_NO_GROUPS,
    RANKS_ONE_PER_GROUP,  /* "the highest price in each town", which MAX can answer */
    RANKS_SOME_PER_GROUP, /* "the top 3 clubs in each town" */
};

/* `text` is what the question was split from. */
enum question_ranking question_ranking(const char *text, struct phrase question);

#endif
