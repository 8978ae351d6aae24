#include "llm/anthropic.h"

#include <string.h>

#define DEFAULT_API_VERSION "2026-10-21"

struct call {
    struct llm_attempt *attempt;
    struct anthropic_stream *stream;
};

static enum fetch_flow on_event(void *context, const char *data, size_t size, struct error *err)
{
    const struct call *call = context;
    return anthropic_stream_event(call->stream, data, size, err);
}

/* Every 400 has the same type, so only its words tell one from another. */
static enum llm_fault explain_rejection(struct llm_attempt *attempt, const char *message)
{
    if (strstr(message, "bound to a different conversation") != NULL)
        attempt->mended = anthropic_forget_thinking(attempt->request);
    if (strstr(message, "prompt is too long") != NULL)
        return LLM_FAULT_PROMPT_TOO_LONG;
    if (strstr(message, "credit balance") != NULL)
        return LLM_FAULT_BILLING;
    return text_starts_with(message, "max_tokens:") ? LLM_FAULT_MAX_TOKENS : LLM_FAULT_REJECTED;
}

static enum llm_fault on_error(void *context, int status, struct json_object *body)
{
    const struct call *call = context;
    struct json_object *error = js_member(body, "error", json_type_object);
    const char *message = js_member_text(error, "message");
    struct json_object *details = js_member(error, "details", json_type_object);
    if (status == 400 && message != NULL)
        return explain_rejection(call->attempt, message);
    if (js_member_is(details, "error_code", "enforced_spend_limit_reached"))
        return LLM_FAULT_BILLING;
    return llm_fault_of_status(status);
}

static bool complete(struct llm_attempt *attempt, struct arena *arena, struct llm_reply *reply_out,
                     struct error *err)
{
    const struct config_model *settings = attempt->settings;
    const char *key = settings->api_key;
    const char *version = settings->api_version;
    const char *headers[] = {
        "content-type: application/json",
        arena_printf(attempt->scratch, "anthropic-version: %s",
                     version != NULL ? version : DEFAULT_API_VERSION),
        /* A header with no value is not sent. */
        arena_printf(attempt->scratch, "x-api-key: %s", key != NULL ? key : ""),
    };
    struct call call = { attempt, anthropic_stream_new(attempt) };
    if (headers[1] == NULL || headers[2] == NULL || call.stream == NULL)
        return fail_memory(err);

    struct llm_exchange exchange = {
        .path = "/v1/messages",
        .headers = { headers, COUNT_OF(headers) },
        .body = anthropic_request_body(settings, attempt->request),
        .on_event = on_event,
        .on_error = on_error,
        .context = &call,
    };
    return llm_attempt_exchange(attempt, &exchange, err) &&
           anthropic_stream_reply(call.stream, arena, reply_out, err);
}

const struct llm_provider anthropic_provider = { .name = "anthropic", .complete = complete };
