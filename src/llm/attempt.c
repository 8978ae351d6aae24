#include "llm/attempt.h"

#include "llm/sse_reader.h"

#include <string.h>

struct receiver {
    const struct llm_request *request;
    const struct llm_exchange *exchange;
    struct sse_reader reader;
    bool finished;
    struct error *err;
};

static enum fetch_flow deliver(struct receiver *receiver)
{
    const struct llm_exchange *exchange = receiver->exchange;
    const struct buf *data = &receiver->reader.data;
    if (text_is_clean(data->bytes, data->size))
        return exchange->on_event(exchange->context, data->bytes, data->size, receiver->err);

    struct arena *arena = arena_new(16 * SSE_MAX_EVENT);
    const char *repaired = arena != NULL ? text_repair(arena, data->bytes, data->size) : NULL;
    enum fetch_flow flow = FETCH_ABORT;
    if (repaired != NULL)
        flow = exchange->on_event(exchange->context, repaired, strlen(repaired), receiver->err);
    else
        (void)fail_memory(receiver->err);
    arena_free(arena);
    return flow;
}

static enum fetch_flow receive(void *context, const char *bytes, size_t size)
{
    struct receiver *receiver = context;
    const char *end = bytes + size;
    enum fetch_flow flow = FETCH_MORE;
    while (flow == FETCH_MORE) {
        switch (sse_read(&receiver->reader, &bytes, end)) {
        case SSE_EVENT:
            flow = deliver(receiver);
            break;
        case SSE_PENDING:
            return FETCH_MORE;
        case SSE_TOO_LARGE:
            llm_fault_set(receiver->err, LLM_FAULT_ANSWER_TOO_LARGE, "an event is over its limit");
            return FETCH_ABORT;
        case SSE_NO_MEMORY:
            (void)fail_memory(receiver->err);
            return FETCH_ABORT;
        }
    }
    receiver->finished = flow == FETCH_ENOUGH;
    return flow;
}

static void pass_on_lull(void *context)
{
    const struct llm_request *request = ((struct receiver *)context)->request;
    if (request->on_lull != NULL)
        request->on_lull(request->context);
}

static int64_t wait_asked_for(const struct fetch_response *response)
{
    int64_t ms;
    if (text_to_int64(fetch_header(response, "retry-after-ms"), &ms) && ms >= 0)
        return ms;
    return fetch_retry_after_ms(response);
}

/* Gemini wraps its error in an array. */
static struct json_object *parse_error_body(struct arena *scratch, const char *text, size_t size)
{
    const char *end = strrchr(text, ']');
    if (text[0] == '[' && end != NULL)
        size = (size_t)(end - ++text);
    struct json_object *body;
    struct error unused;
    return js_parse_object(scratch, "The body", text, size, &body, &unused) ? body : NULL;
}

static bool fail_status(struct llm_attempt *attempt, const struct llm_exchange *exchange,
                        const struct fetch_response *response, struct error *err)
{
    const char *text = buf_text(&response->error_body);
    struct json_object *body = parse_error_body(attempt->scratch, text, response->error_body.size);
    llm_fault_set(err, exchange->on_error(exchange->context, response->status, body), "");
    error_detail(err, "HTTP %d %s", response->status, text);

    const char *advice = fetch_header(response, "x-should-retry");
    if (strcmp(advice, "true") == 0 || strcmp(advice, "false") == 0)
        err->retryable = advice[0] == 't';
    attempt->retry_after_ms = wait_asked_for(response);
    return false;
}

static bool fail_early_end(const struct fetch_response *response, struct error *err)
{
    const char *type = fetch_header(response, "content-type");
    if (text_starts_with(type, "text/event-stream"))
        return llm_fail(err, LLM_FAULT_CUT, "the stream ended before its last event");
    llm_fault_set(err, LLM_FAULT_WRONG_ADDRESS, "");
    error_detail(err, "HTTP %d with content type \"%s\"", response->status, type);
    return false;
}

static bool check_outcome(const struct fetch_response *response, struct error *err)
{
    switch (response->outcome) {
    case FETCH_ANSWERED:
        return true;
    case FETCH_UNREACHABLE:
        return llm_fail(err, LLM_FAULT_UNREACHABLE, response->cause);
    case FETCH_UNTRUSTED:
        return llm_fail(err, LLM_FAULT_UNTRUSTED, response->cause);
    case FETCH_SILENT:
        return llm_fail(err, LLM_FAULT_TIMED_OUT, "silent for as long as timeout allows");
    case FETCH_OVERDUE:
        return llm_fail(err, LLM_FAULT_OVERDUE, "unfinished when time-limit passed");
    case FETCH_CUT:
        return llm_fail(err, LLM_FAULT_CUT, response->cause);
    case FETCH_TOO_LARGE:
        return llm_fail(err, LLM_FAULT_ANSWER_TOO_LARGE, "the response is over its limit");
    case FETCH_ABORTED:
        break; /* receive() has said why */
    }
    return false;
}

bool llm_attempt_exchange(struct llm_attempt *attempt, const struct llm_exchange *exchange,
                          struct error *err)
{
    struct arena *scratch = attempt->scratch;
    struct receiver receiver = {
        .request = attempt->request,
        .exchange = exchange,
        .reader = { .line.arena = scratch, .data.arena = scratch },
        .err = err,
    };
    struct fetch_request request = {
        .url = arena_printf(scratch, "%s%s", attempt->settings->base_url, exchange->path),
        .headers = exchange->headers,
        .body = js_print(scratch, exchange->body),
        .timeout = attempt->settings->timeout,
        .time_limit = attempt->settings->time_limit,
        .size_limit = LLM_MAX_STREAM,
        .on_body = receive,
        .on_lull = pass_on_lull,
        .context = &receiver,
    };
    if (request.url == NULL || request.body == NULL)
        return fail_memory(err);
    if (strlen(request.body) > LLM_MAX_REQUEST)
        return llm_fail(err, LLM_FAULT_PROMPT_TOO_LONG, "the request is over its limit");

    struct fetch_response response;
    if (!fetch_post(attempt->pool, attempt->job, &request, scratch, &response, err))
        return false;
    if (attempt->may_end && response.outcome != FETCH_ABORTED)
        return true;
    if (!check_outcome(&response, err))
        return false;
    if (response.status / 100 != 2)
        return fail_status(attempt, exchange, &response, err);
    return receiver.finished || fail_early_end(&response, err);
}

static void drop_tokener(void *tokener)
{
    json_tokener_free(tokener);
}

struct json_object *llm_attempt_parse(struct llm_attempt *attempt, const char *data, size_t size)
{
    if (size >= JS_MAX_VALUES && js_values_in(data, size) > JS_MAX_VALUES)
        return NULL;
    if (attempt->tokener == NULL)
        attempt->tokener =
            arena_own(attempt->scratch, json_tokener_new_ex(JS_MAX_DEPTH), drop_tokener);
    if (attempt->tokener == NULL)
        return NULL;
    json_tokener_reset(attempt->tokener);
    json_tokener_set_flags(attempt->tokener, JSON_TOKENER_STRICT);
    return json_tokener_parse_ex(attempt->tokener, data, (int)size);
}

bool llm_attempt_keep(struct llm_attempt *attempt, size_t size, struct error *err)
{
    attempt->kept_size += size;
    return attempt->kept_size <= LLM_MAX_REPLY ||
           llm_fail(err, LLM_FAULT_ANSWER_TOO_LARGE, "the reply is over its limit");
}

bool llm_attempt_keep_text(struct llm_attempt *attempt, struct json_object *string,
                           const char **text_out, struct error *err)
{
    const char *text = json_object_get_string(string);
    size_t size = (size_t)json_object_get_string_len(string);
    if (!llm_attempt_keep(attempt, size, err))
        return false;
    *text_out = text_is_clean(text, size) ? text : text_repair(attempt->scratch, text, size);
    return *text_out != NULL || fail_memory(err);
}

bool llm_attempt_keep_values(struct llm_attempt *attempt, const char *json, size_t size,
                             struct error *err)
{
    attempt->kept_values += js_values_in(json, size);
    return attempt->kept_values <= JS_MAX_VALUES ||
           llm_fail(err, LLM_FAULT_ANSWER_TOO_LARGE, "the reply has too many JSON values");
}

bool llm_attempt_keep_object(struct llm_attempt *attempt, struct json_object *object,
                             struct json_object **copy_out, struct error *err)
{
    const char *json = js_text(object);
    if (json == NULL)
        return fail_memory(err);
    size_t size = strlen(json);
    if (!llm_attempt_keep(attempt, size, err) || !llm_attempt_keep_values(attempt, json, size, err))
        return false;
    if (js_parse_object(attempt->scratch, "An event", json, size, copy_out, err))
        return true;
    struct error cause = *err;
    return cause.code != ERROR_INTERNAL && llm_fail(err, LLM_FAULT_GARBLED, cause.message);
}

void llm_read_count(struct json_object *counts, const char *key, int64_t *count)
{
    struct json_object *number = js_member(counts, key, json_type_int);
    /* Read as 32 bits, which clamps it, so that callers can add counts up. */
    if (number != NULL && json_object_get_int(number) >= 0)
        *count = json_object_get_int(number);
}

bool llm_attempt_say(struct llm_attempt *attempt, const char *text, struct error *err)
{
    if (text[0] == '\0')
        return true;
    buf_add(&attempt->text, text);
    if (attempt->text.failed)
        return fail_memory(err);
    attempt->request->on_text(attempt->request->context, text);
    return true;
}
