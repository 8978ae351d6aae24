#include "provider.h"

#include <stdlib.h>
#include <string.h>

enum { STATUS_DIGITS = 3, LONGEST_CHUNK = 24 };

struct turn {
    bool done;
    struct buf said;
    struct llm_reply reply;
    struct error err;
};

/* What the next request is answered with. */
static struct {
    const char *bytes;
    size_t size;
    bool in_chunks;
} served;

static int status_served(void)
{
    char digits[STATUS_DIGITS + 1] = "";
    int64_t status;
    if (served.size >= STATUS_DIGITS)
        memcpy(digits, served.bytes, STATUS_DIGITS);
    return text_to_int64(digits, &status) && status >= 300 ? (int)status : 200;
}

/* The cuts follow from the input, so a finding repeats. A chunk is a block of its own, so that the
 * sanitizer sees a read past its end. */
static enum fetch_flow deliver(const struct fetch_request *request)
{
    enum fetch_flow flow = FETCH_MORE;
    for (size_t at = 0, size; at < served.size && flow == FETCH_MORE; at += size) {
        size = served.size - at;
        size_t cut = 1 + (size + (unsigned char)served.bytes[at]) % LONGEST_CHUNK;
        if (served.in_chunks && cut < size)
            size = cut;
        char *chunk = malloc(size);
        require(chunk != NULL);
        flow = request->on_body(request->context, memcpy(chunk, served.bytes + at, size), size);
        free(chunk);
    }
    return flow;
}

/* The linker puts this in the place of fetch_post(), so there is no network. */
bool __wrap_fetch_post(struct fetch_pool *pool, struct job *job,
                       const struct fetch_request *request, struct arena *arena,
                       struct fetch_response *response_out, struct error *err);

bool __wrap_fetch_post(struct fetch_pool *pool, struct job *job,
                       const struct fetch_request *request, struct arena *arena,
                       struct fetch_response *response_out, struct error *err)
{
    (void)pool, (void)job, (void)err;
    require(is_json(request->body));
    *response_out = (struct fetch_response){ .cause = "",
                                             .status = status_served(),
                                             .error_body.arena = arena };
    if (response_out->status != 200)
        buf_add_bytes(&response_out->error_body, served.bytes + STATUS_DIGITS,
                      served.size - STATUS_DIGITS);
    else if (deliver(request) == FETCH_ABORT)
        response_out->outcome = FETCH_ABORTED;
    return true;
}

static void on_text(void *said, const char *text)
{
    require(is_clean(text) && text[0] != '\0');
    buf_printf(said, "%s|", text);
}

/* The scratch arena is gone before the reply is used, as in the product. */
static void take_turn(const struct llm_provider *provider, struct arena *arena,
                      const struct llm_message *messages, size_t count, struct turn *turn)
{
    static const struct config_model settings = {
        .name = "model", .base_url = "", .max_tokens = 100, .max_tokens_field = "max_tokens"
    };
    *turn = (struct turn){ .said.arena = arena };
    struct llm_request request = { .system = "Answer.",
                                   .messages = messages,
                                   .message_count = count,
                                   .on_text = on_text,
                                   .context = &turn->said };
    struct arena *scratch = arena_new(128 * MIB);
    struct llm_attempt attempt = {
        .settings = &settings, .request = &request, .scratch = scratch, .text.arena = scratch
    };
    turn->done = provider->complete(&attempt, arena, &turn->reply, &turn->err);
    turn->reply.text = arena_copy(arena, attempt.text.bytes, attempt.text.size);
    arena_free(scratch);
    require(turn->done || is_error(&turn->err, ERROR_PROVIDER));
}

static void compare(const struct turn *a, const struct turn *b)
{
    require(a->done == b->done);
    require_same(buf_text(&a->said), buf_text(&b->said));
    if (!a->done) {
        require_same(a->err.message, b->err.message);
        return;
    }
    require(a->reply.stop == b->reply.stop && a->reply.call_count == b->reply.call_count);
    require(memcmp(&a->reply.usage, &b->reply.usage, sizeof a->reply.usage) == 0);
    for (size_t i = 0; i < a->reply.call_count; i++) {
        require_same(a->reply.calls[i].name, b->reply.calls[i].name);
        require_same(js_text(a->reply.calls[i].input), js_text(b->reply.calls[i].input));
    }
}

static void check_reply(const struct llm_reply *reply)
{
    require((reply->call_count > 0) == (reply->stop == LLM_STOP_TOOL_USE));
    require(reply->refusal_category == NULL || is_clean(reply->refusal_category));
    require(reply->usage.input_tokens >= 0 && reply->usage.output_tokens >= 0);
    for (size_t i = 0; i < reply->call_count; i++) {
        const struct llm_call *call = &reply->calls[i];
        require(is_clean(call->id) && is_clean(call->name) && call->name[0] != '\0');
        require(json_object_is_type(call->input, json_type_object));
        require(is_json(js_text(call->input)));
        for (size_t earlier = 0; earlier < i; earlier++)
            require(strcmp(reply->calls[earlier].id, call->id) != 0);
    }
}

/* The request that carries the reply back must be JSON too. */
static void replay(const struct llm_provider *provider, struct arena *arena,
                   const struct llm_message *question, const struct llm_reply *reply)
{
    struct llm_result *results = arena_array(arena, reply->call_count, sizeof *results);
    for (size_t i = 0; i < reply->call_count; i++)
        results[i] = (struct llm_result){ .call_id = reply->calls[i].id, .text = "Done." };
    const struct llm_message messages[] = {
        *question,
        { .role = LLM_ASSISTANT, .reply = reply },
        { .role = LLM_USER, .results = results, .result_count = reply->call_count },
    };
    struct turn next;
    served.size = 0;
    take_turn(provider, arena, messages, reply->call_count > 0 ? 3 : 2, &next);
    require(!next.done);
}

void fuzz_provider(const struct llm_provider *provider, struct arena *arena, const char *bytes,
                   size_t size)
{
    static const struct llm_message question = { .role = LLM_USER, .text = "Why?" };
    struct turn whole, chunked;
    served.bytes = bytes;
    served.size = size;
    served.in_chunks = false;
    take_turn(provider, arena, &question, 1, &whole);
    served.in_chunks = true;
    take_turn(provider, arena, &question, 1, &chunked);
    compare(&whole, &chunked);
    if (!whole.done)
        return;
    check_reply(&whole.reply);
    if (whole.reply.stop == LLM_STOP_TOOL_USE || whole.reply.stop == LLM_STOP_PAUSED)
        replay(provider, arena, &question, &whole.reply);
}
