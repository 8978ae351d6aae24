/* Anthropic's Messages API. A reply's `replay` is the array of its content blocks. */
#ifndef LLM_ANTHROPIC_H
#define LLM_ANTHROPIC_H

#include "llm/attempt.h"

extern const struct llm_provider anthropic_provider;

/* The body of a request, which the caller owns, or NULL without memory. */
struct json_object *anthropic_request_body(const struct config_model *settings,
                                           const struct llm_request *request);

/* Removes the thinking blocks from the request's replies for good. False if there were none. */
bool anthropic_forget_thinking(const struct llm_request *request);

/* Gathers a reply from the events of one stream. */
struct anthropic_stream;

/* The attempt's scratch arena owns it. NULL without memory. */
struct anthropic_stream *anthropic_stream_new(struct llm_attempt *attempt);

/* Takes in one event, as llm_exchange's on_event. */
enum fetch_flow anthropic_stream_event(struct anthropic_stream *stream, const char *data,
                                       size_t size, struct error *err);

/* After the last event. The arena owns the reply. */
MUST_CHECK bool anthropic_stream_reply(struct anthropic_stream *stream, struct arena *arena,
                                       struct llm_reply *reply_out, struct error *err);

#endif
