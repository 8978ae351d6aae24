/* The servers share no list of error codes, so most faults are known by their words. */
#include "llm/openai.h"

#include <string.h>

/* The first that fits decides. */
static const struct {
    const char *key, *words;
    enum llm_fault fault;
} signs[] = {
    { "code", "insufficient_quota", LLM_FAULT_BILLING },
    { "code", "content_filter", LLM_FAULT_FILTERED },
    { "code", "context_length_exceeded", LLM_FAULT_PROMPT_TOO_LONG },
    { "type", "exceed_context_size_error", LLM_FAULT_PROMPT_TOO_LONG },
    { "message", "maximum context length", LLM_FAULT_PROMPT_TOO_LONG },
    { "message", "Use 'max_completion_tokens'", LLM_FAULT_MAX_TOKENS_FIELD },
    { "param", "max_tokens", LLM_FAULT_MAX_TOKENS },
    { "param", "max_completion_tokens", LLM_FAULT_MAX_TOKENS },
    { "param", "reasoning_effort", LLM_FAULT_REASONING_EFFORT },
    { "message", "stream_options", LLM_FAULT_STREAM_USAGE },
    { "message", "--jinja", LLM_FAULT_NO_TOOLS },
    { "message", "--enable-auto-tool-choice", LLM_FAULT_NO_TOOLS },
    { "message", "does not support tools", LLM_FAULT_NO_TOOLS },
    /* llama.cpp gives these status 500, but no retry mends them. */
    { "message", "Jinja", LLM_FAULT_REJECTED },
    { "message", "template", LLM_FAULT_REJECTED },
};

static int status_in(struct json_object *error)
{
    int64_t code = js_member_int(error, "code");
    return code >= 400 && code < 600 ? (int)code : 500;
}

enum llm_fault openai_fault(int status, struct json_object *body)
{
    struct json_object *error = js_member(body, "error", json_type_object);
    if (error == NULL)
        error = body; /* older vLLM */
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *text = js_member_text(error, signs[i].key);
        if (text != NULL && strstr(text, signs[i].words) != NULL)
            return signs[i].fault;
    }
    return llm_fault_of_status(status != 0 ? status : status_in(error));
}
