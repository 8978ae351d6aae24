#include "llm/openai.h"

#include <string.h>

enum { SMALLEST_WINDOW = 2048, WINDOW_SLACK = 4, SMALLEST_LOSS = 500 };

struct call {
    struct openai_stream *stream;
    bool filtered; /* a content filter refused the prompt */
};

static enum fetch_flow on_event(void *context, const char *data, size_t size, struct error *err)
{
    const struct call *call = context;
    return openai_stream_event(call->stream, data, size, err);
}

static enum llm_fault on_error(void *context, int status, struct json_object *body)
{
    struct call *call = context;
    enum llm_fault fault = openai_fault(status, body);
    call->filtered = fault == LLM_FAULT_FILTERED;
    return fault;
}

static const char *key_header(const struct config_model *settings, struct arena *arena)
{
    /* A header with no value is not sent. */
    if (settings->api_key == NULL)
        return "authorization:";
    if (strcmp(settings->api_key_header, "api-key") == 0)
        return arena_printf(arena, "api-key: %s", settings->api_key);
    return arena_printf(arena, "authorization: Bearer %s", settings->api_key);
}

static const char *path_of(const struct config_model *settings, struct arena *arena)
{
    if (settings->api_version == NULL)
        return "/chat/completions";
    return arena_printf(arena, "/chat/completions?api-version=%s", settings->api_version);
}

/* Servers' windows are nearly always powers of two, and a prompt that is cut to one fills it. */
static bool fills_a_window(int64_t tokens)
{
    int64_t window = SMALLEST_WINDOW;
    while (window < tokens)
        window *= 2;
    return window - tokens <= WINDOW_SLACK;
}

/* Some servers drop what does not fit, and the only sign is how few tokens they count. Ours is an
 * estimate, so it takes a wide gap, or a narrower one with a telling count. */
static void notice_cut(const struct llm_request *request, struct llm_reply *reply)
{
    int64_t read = reply->usage.input_tokens + reply->usage.cache_read_tokens;
    int64_t sent = openai_request_tokens(request);
    if (read > 0 && sent - read >= SMALLEST_LOSS && (sent > 2 * read || fills_a_window(read)))
        reply->cut = (struct llm_cut){ sent, read };
}

static bool complete(struct llm_attempt *attempt, struct arena *arena, struct llm_reply *reply_out,
                     struct error *err)
{
    const struct config_model *settings = attempt->settings;
    const char *headers[] = { "content-type: application/json",
                              key_header(settings, attempt->scratch) };
    const char *path = path_of(settings, attempt->scratch);
    struct call call = { .stream = openai_stream_new(attempt) };
    if (headers[1] == NULL || path == NULL || call.stream == NULL)
        return fail_memory(err);

    struct llm_exchange exchange = {
        .path = path,
        .headers = { headers, COUNT_OF(headers) },
        .body = openai_request_body(settings, attempt->request, attempt->scratch),
        .on_event = on_event,
        .on_error = on_error,
        .context = &call,
    };
    if (!llm_attempt_exchange(attempt, &exchange, err)) {
        if (call.filtered)
            *reply_out = (struct llm_reply){ .stop = LLM_STOP_REFUSED,
                                             .refusal_category = "content_filter" };
        return call.filtered;
    }
    if (!openai_stream_reply(call.stream, arena, reply_out, err))
        return false;
    notice_cut(attempt->request, reply_out);
    return true;
}

const struct llm_provider openai_provider = {
    .name = "openai",
    .complete = complete,
    .limits = { .most_tools = 128, .refuses_gif = true },
};
