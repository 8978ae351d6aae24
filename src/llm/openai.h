/* OpenAI's chat completions, as its own service and the many compatible servers speak it. A reply's
 * `replay` is its array of tool calls. */
#ifndef LLM_OPENAI_H
#define LLM_OPENAI_H

#include "llm/attempt.h"

extern const struct llm_provider openai_provider;

/* The body of a request, which the caller owns, or NULL without memory. */
struct json_object *openai_request_body(const struct config_model *settings,
                                        const struct llm_request *request, struct arena *scratch);

/* About how many tokens the request holds, erring on the low side. */
int64_t openai_request_tokens(const struct llm_request *request);

/* What an error means, from a response's body or an event. `status` is 0 for an event. */
enum llm_fault openai_fault(int status, struct json_object *body);

/* Gathers a reply from the events of one stream. */
struct openai_stream;

/* The attempt's scratch arena owns it. NULL without memory. */
struct openai_stream *openai_stream_new(struct llm_attempt *attempt);

/* Takes in one event, as llm_exchange's on_event. */
enum fetch_flow openai_stream_event(struct openai_stream *stream, const char *data, size_t size,
                                    struct error *err);

/* After the last event. The arena owns the reply. */
MUST_CHECK bool openai_stream_reply(struct openai_stream *stream, struct arena *arena,
                                    struct llm_reply *reply_out, struct error *err);

#endif
