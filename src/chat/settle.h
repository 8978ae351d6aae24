/* Settles what a turn's question means, before the model is asked. */
#ifndef CHAT_SETTLE_H
#define CHAT_SETTLE_H

#include "chat/turn_state.h"

/* Call it once `message` is stored. It fills the turn's `settled`, and makes up for what the
 * history has lost of that. The request's arena owns the clarification, which is the data of the
 * event to end the turn with, or NULL if the model may go ahead. */
MUST_CHECK bool settle_question(struct turn *turn, const char *message,
                                struct json_object **clarification_out, struct error *err);

#endif
