/* Runs one of the model's tool calls as the caller. For this folder alone. */
#ifndef CHAT_TOOL_CALL_H
#define CHAT_TOOL_CALL_H

#include "chat/turn_state.h"

#define CALL_MEMORY_LIMIT (256 * MIB)

/* Emits the call's events and logs it. A fault of the tool becomes an error result for the model;
 * this fails only when the turn cannot go on. The request's arena owns the result. */
MUST_CHECK bool tool_call_run(struct turn *turn, const struct llm_call *request,
                              struct llm_result *result_out, struct error *err);

/* Whether the call would end the turn with a question, if it succeeded. */
bool tool_call_asks_user(const struct turn *turn, const struct llm_call *request);

/* The call's image, in an arena that outlives the call's own. NULL without memory. */
const struct llm_image *tool_call_copy_image(const struct tablechat_call *call,
                                             struct arena *arena);

/* `conversation_id` may be NULL, and `started` is a clock_ms() value. */
void tool_call_log(const struct tablechat_call *call, const char *conversation_id, bool succeeded,
                   int64_t started);

#endif
