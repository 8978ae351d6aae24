/* Settles what a turn's question means, before the model is asked. */
#ifndef CHAT_SETTLE_H
#define CHAT_SETTLE_H

#include "chat/turn_state.h"

/* Call it once the question is stored. It settles the turn's `question`, fills its `settled`, and
 * makes up for what the history has lost of that. If a doubt is open, it calls turn_clarify(). */
MUST_CHECK bool settle_question(struct turn *turn, struct error *err);

#endif
