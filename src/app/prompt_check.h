/* Builds the prompt at load, so that a fault in it does not wait for someone's first question.
 * It touches no database. One thread. */
#ifndef APP_PROMPT_CHECK_H
#define APP_PROMPT_CHECK_H

#include "chat/chat.h"

/* Tries it for a caller who sees the least and for one who sees everything, and adds every problem
 * that it finds. `chat` may lack its model. */
void prompt_check(const struct chat *chat, struct job *job, struct problems *problems);

#endif
