/* Asks the model, and runs the tools that it calls, until it answers. For this folder alone. */
#ifndef CHAT_TOOL_LOOP_H
#define CHAT_TOOL_LOOP_H

#include "chat/turn_state.h"

/* Ends with the model's answer in `last_out`, which the request's arena owns, or with
 * turn->clarifying. Fails as llm_complete() does, or with ERROR_REFUSAL or ERROR_TOOL_LOOP_LIMIT.
 */
MUST_CHECK bool tool_loop_run(struct turn *turn, struct llm_reply **last_out, struct error *err);

#endif
