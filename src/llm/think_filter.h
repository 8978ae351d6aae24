/* Keeps a leading <think>...</think> out of an answer, for servers that leave a model's thinking in
 * its text. The pieces may be split anywhere. One thread; start with a zeroed struct. */
#ifndef LLM_THINK_FILTER_H
#define LLM_THINK_FILTER_H

#include "llm/attempt.h"

enum think_state { THINK_BEFORE, THINK_INSIDE, THINK_AFTER, THINK_PASSED };

struct think_filter {
    enum think_state state;
    size_t matched; /* bytes of the tag that is awaited */
};

/* As llm_attempt_say(), less the thinking and the white space that leads the answer. */
MUST_CHECK bool think_filter_say(struct think_filter *filter, struct llm_attempt *attempt,
                                 const char *text, struct error *err);

/* Says what was held back because it could have begun the tag. */
MUST_CHECK bool think_filter_flush(struct think_filter *filter, struct llm_attempt *attempt,
                                   struct error *err);

#endif
