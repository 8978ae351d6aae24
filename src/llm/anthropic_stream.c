/* Unknown events, deltas and fields are skipped, since the service adds them without notice. */
#include "llm/anthropic.h"

#include <string.h>

enum { MAX_BLOCKS = 1000, LONGEST_NAME = 200 };

enum block_kind { BLOCK_TEXT, BLOCK_THINKING, BLOCK_CALL, BLOCK_OTHER };

struct block {
    enum block_kind kind;
    bool open;
    struct json_object *start; /* as it was announced */
    struct buf content;        /* text, thinking, or the JSON of an input */
};

struct anthropic_stream {
    struct llm_attempt *attempt;
    struct block *blocks;
    size_t block_count;
    bool has_stop;
    enum llm_stop stop;
    char refusal_category[64];
    struct llm_usage usage;
};

static bool garbled(struct error *err, const char *detail)
{
    return llm_fail(err, LLM_FAULT_GARBLED, detail);
}

static bool is_identifier(const char *text)
{
    return text != NULL && text[0] != '\0' && text[strspn(text, LLM_NAME_CHARACTERS)] == '\0';
}

/* Appends a string to a block, and passes it on if the block is text. */
static bool append(struct anthropic_stream *stream, struct block *block, struct json_object *piece,
                   struct error *err)
{
    if (piece == NULL)
        return garbled(err, "a delta has no text");
    const char *text;
    if (!llm_attempt_keep_text(stream->attempt, piece, &text, err))
        return false;
    buf_add(&block->content, text);
    if (block->content.failed)
        return fail_memory(err);
    return block->kind != BLOCK_TEXT || llm_attempt_say(stream->attempt, text, err);
}

/* Each count is a running total, and may be absent. */
static void read_usage(struct llm_usage *usage, struct json_object *holder)
{
    struct json_object *counts = js_member(holder, "usage", json_type_object);
    llm_read_count(counts, "input_tokens", &usage->input_tokens);
    llm_read_count(counts, "output_tokens", &usage->output_tokens);
    llm_read_count(counts, "cache_read_input_tokens", &usage->cache_read_tokens);
    llm_read_count(counts, "cache_creation_input_tokens", &usage->cache_write_tokens);
}

static bool on_message_start(struct anthropic_stream *stream, struct json_object *event,
                             struct error *err)
{
    read_usage(&stream->usage, js_member(event, "message", json_type_object));
    return stream->block_count == 0 || garbled(err, "a second message began");
}

static int64_t index_of(struct json_object *event)
{
    struct json_object *index = js_member(event, "index", json_type_int);
    return index != NULL ? json_object_get_int64(index) : -1;
}

static enum block_kind kind_of(const char *type)
{
    if (strcmp(type, "text") == 0)
        return BLOCK_TEXT;
    if (strcmp(type, "thinking") == 0)
        return BLOCK_THINKING;
    return strcmp(type, "tool_use") == 0 ? BLOCK_CALL : BLOCK_OTHER;
}

static bool on_block_start(struct anthropic_stream *stream, struct json_object *event,
                           struct error *err)
{
    struct arena *scratch = stream->attempt->scratch;
    struct json_object *start = js_member(event, "content_block", json_type_object);
    const char *type = js_member_text(start, "type");
    if (type == NULL || index_of(event) != (int64_t)stream->block_count)
        return garbled(err, "a block has no type, or is out of order");
    if (stream->block_count == MAX_BLOCKS)
        return llm_fail(err, LLM_FAULT_ANSWER_TOO_LARGE, "the reply has too many blocks");
    if (!llm_attempt_keep_object(stream->attempt, start, &start, err))
        return false;
    stream->blocks =
        arena_extend(scratch, stream->blocks, stream->block_count, sizeof(struct block));
    if (stream->blocks == NULL)
        return fail_memory(err);

    struct block *block = &stream->blocks[stream->block_count++];
    *block = (struct block){ kind_of(type), true, start, { .arena = scratch } };
    /* Text and thinking hold their content under the name of their type. */
    struct json_object *first = js_member(start, type, json_type_string);
    bool is_prose = block->kind == BLOCK_TEXT || block->kind == BLOCK_THINKING;
    return !is_prose || first == NULL || append(stream, block, first, err);
}

static struct block *open_block(struct anthropic_stream *stream, struct json_object *event)
{
    int64_t index = index_of(event);
    if (index < 0 || index >= (int64_t)stream->block_count || !stream->blocks[index].open)
        return NULL;
    return &stream->blocks[index];
}

static bool set_member(struct json_object *object, const char *key, struct json_object *value,
                       struct error *err)
{
    /* js_with() gives up its reference to the object when it fails. */
    if (js_with(json_object_get(object), key, value) == NULL)
        return fail_memory(err);
    json_object_put(object);
    return true;
}

static bool set_signature(struct anthropic_stream *stream, struct block *block,
                          struct json_object *signature, struct error *err)
{
    if (signature == NULL)
        return garbled(err, "a delta has no signature");
    return llm_attempt_keep(stream->attempt, (size_t)json_object_get_string_len(signature), err) &&
           set_member(block->start, "signature", json_object_get(signature), err);
}

static bool on_block_delta(struct anthropic_stream *stream, struct json_object *event,
                           struct error *err)
{
    static const struct {
        const char *type, *key;
        enum block_kind kind;
        bool (*apply)(struct anthropic_stream *, struct block *, struct json_object *,
                      struct error *);
    } deltas[] = {
        { "text_delta", "text", BLOCK_TEXT, append },
        { "thinking_delta", "thinking", BLOCK_THINKING, append },
        { "signature_delta", "signature", BLOCK_THINKING, set_signature },
        { "input_json_delta", "partial_json", BLOCK_CALL, append },
        { "input_json_delta", "partial_json", BLOCK_OTHER, append },
    };
    struct block *block = open_block(stream, event);
    struct json_object *delta = js_member(event, "delta", json_type_object);
    if (block == NULL || delta == NULL)
        return garbled(err, "a delta is empty, or its block is not open");
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(deltas); i++) {
        if (!js_member_is(delta, "type", deltas[i].type))
            continue;
        if (deltas[i].kind == block->kind)
            return deltas[i].apply(stream, block, js_member(delta, deltas[i].key, json_type_string),
                                   err);
        known = true;
    }
    return !known || block->kind == BLOCK_OTHER || garbled(err, "a delta does not fit its block");
}

static bool on_block_stop(struct anthropic_stream *stream, struct json_object *event,
                          struct error *err)
{
    struct block *block = open_block(stream, event);
    if (block == NULL)
        return garbled(err, "a block that is not open was closed");
    block->open = false;
    return true;
}

static enum llm_stop stop_of(const char *reason)
{
    static const struct {
        const char *reason;
        enum llm_stop stop;
    } stops[] = {
        { "end_turn", LLM_STOP_COMPLETE }, { "stop_sequence", LLM_STOP_COMPLETE },
        { "tool_use", LLM_STOP_TOOL_USE }, { "pause_turn", LLM_STOP_PAUSED },
        { "refusal", LLM_STOP_REFUSED },
    };
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (strcmp(stops[i].reason, reason) == 0)
            return stops[i].stop;
    /* max_tokens and model_context_window_exceeded; nor can an unknown reason count as complete. */
    return LLM_STOP_TRUNCATED;
}

static bool on_message_delta(struct anthropic_stream *stream, struct json_object *event,
                             struct error *err)
{
    (void)err;
    read_usage(&stream->usage, event);
    struct json_object *delta = js_member(event, "delta", json_type_object);
    const char *reason = js_member_text(delta, "stop_reason");
    if (reason != NULL) {
        stream->has_stop = true;
        stream->stop = stop_of(reason);
    }
    /* The category reaches the client, so it must be a plain name. */
    const char *category =
        js_member_text(js_member(delta, "stop_details", json_type_object), "category");
    if (is_identifier(category) && strlen(category) < sizeof stream->refusal_category)
        memcpy(stream->refusal_category, category, strlen(category) + 1);
    return true;
}

static bool on_error(struct anthropic_stream *stream, struct json_object *event, struct error *err)
{
    static const struct {
        const char *type;
        enum llm_fault fault;
    } faults[] = {
        { "overloaded_error", LLM_FAULT_OVERLOADED },
        { "rate_limit_error", LLM_FAULT_RATE_LIMITED },
        { "timeout_error", LLM_FAULT_TIMED_OUT },
        { "invalid_request_error", LLM_FAULT_REJECTED },
        { "authentication_error", LLM_FAULT_KEY_REFUSED },
        { "permission_error", LLM_FAULT_FORBIDDEN },
        { "billing_error", LLM_FAULT_BILLING },
    };
    (void)stream;
    enum llm_fault fault = LLM_FAULT_SERVER;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (js_member_is(js_member(event, "error", json_type_object), "type", faults[i].type))
            fault = faults[i].fault;
    const char *text = js_text(event);
    return llm_fail(err, fault, text != NULL ? text : "");
}

static enum fetch_flow dispatch(struct anthropic_stream *stream, struct json_object *event,
                                struct error *err)
{
    static const struct {
        const char *type;
        bool (*handle)(struct anthropic_stream *, struct json_object *, struct error *);
    } events[] = {
        { "content_block_delta", on_block_delta }, { "content_block_start", on_block_start },
        { "content_block_stop", on_block_stop },   { "message_start", on_message_start },
        { "message_delta", on_message_delta },     { "error", on_error },
    };
    const char *type = js_member_text(event, "type");
    if (type == NULL) {
        garbled(err, "an event is not a JSON object with a type");
        return FETCH_ABORT;
    }
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (strcmp(events[i].type, type) == 0)
            return events[i].handle(stream, event, err) ? FETCH_MORE : FETCH_ABORT;
    return strcmp(type, "message_stop") == 0 ? FETCH_ENOUGH : FETCH_MORE;
}

enum fetch_flow anthropic_stream_event(struct anthropic_stream *stream, const char *data,
                                       size_t size, struct error *err)
{
    struct json_object *event = llm_attempt_parse(stream->attempt, data, size);
    enum fetch_flow flow = dispatch(stream, event, err);
    json_object_put(event);
    return flow;
}

struct anthropic_stream *anthropic_stream_new(struct llm_attempt *attempt)
{
    struct anthropic_stream *stream = arena_alloc(attempt->scratch, sizeof *stream);
    if (stream != NULL)
        stream->attempt = attempt;
    return stream;
}

/* Puts the input that came in pieces into its block. With no pieces, the announced one stands. */
static bool finish_input(struct llm_attempt *attempt, struct block *block, struct error *err)
{
    const struct buf *json = &block->content;
    struct json_object *input;
    if (json->size == 0)
        return true;
    if (!llm_attempt_keep_values(attempt, json->bytes, json->size, err))
        return false;
    if (js_parse_object(json->arena, "A tool's input", json->bytes, json->size, &input, err))
        return set_member(block->start, "input", json_object_get(input), err);
    struct error cause = *err;
    return cause.code != ERROR_INTERNAL && garbled(err, cause.message);
}

static bool read_call(struct llm_attempt *attempt, struct block *block, struct llm_call *calls,
                      size_t count, struct error *err)
{
    if (block->open)
        return garbled(err, "a tool call was not finished");
    if (!finish_input(attempt, block, err))
        return false;
    struct llm_call call = {
        .id = js_member_text(block->start, "id"),
        .name = js_member_text(block->start, "name"),
        .input = js_member(block->start, "input", json_type_object),
    };
    if (!is_identifier(call.id) || strlen(call.id) > LONGEST_NAME)
        return garbled(err, "a tool call has no usable id");
    if (call.name == NULL || call.name[0] == '\0' || strlen(call.name) > LONGEST_NAME)
        return garbled(err, "a tool call has no usable name");
    if (call.input == NULL)
        return garbled(err, "a tool's input is not an object");
    for (size_t i = 0; i < count; i++)
        if (strcmp(calls[i].id, call.id) == 0)
            return garbled(err, "two tool calls have the same id");
    calls[count] = call;
    return true;
}

/* The service rejects blank text, unsigned thinking, and a call that gets no result. */
static bool is_replayed(const struct block *block, enum llm_stop stop)
{
    const char *signature = js_member_text(block->start, "signature");
    switch (block->kind) {
    case BLOCK_TEXT:
        return !text_is_blank(buf_text(&block->content));
    case BLOCK_THINKING:
        return signature != NULL && signature[0] != '\0';
    case BLOCK_CALL:
        return stop == LLM_STOP_TOOL_USE;
    case BLOCK_OTHER:
        break;
    }
    return !block->open;
}

static bool finish_block(struct llm_attempt *attempt, struct block *block, struct llm_call *calls,
                         size_t *call_count, struct error *err)
{
    if (block->kind == BLOCK_CALL)
        return read_call(attempt, block, calls, (*call_count)++, err);
    if (block->kind == BLOCK_OTHER)
        return finish_input(attempt, block, err);
    /* Citations come in deltas that are not kept, and an empty list of them is of no use. */
    json_object_object_del(block->start, "citations");
    const char *key = block->kind == BLOCK_TEXT ? "text" : "thinking";
    return set_member(block->start, key, js_string(buf_text(&block->content)), err);
}

bool anthropic_stream_reply(struct anthropic_stream *stream, struct arena *arena,
                            struct llm_reply *reply_out, struct error *err)
{
    if (!stream->has_stop)
        return garbled(err, "the stream has no stop reason");
    struct llm_call *calls = arena_array(arena, stream->block_count, sizeof *calls);
    struct llm_reply reply = { .stop = stream->stop, .calls = calls, .usage = stream->usage };
    reply.replay = js_own(arena, json_object_new_array());
    if (calls == NULL || reply.replay == NULL)
        return fail_memory(err);

    /* The calls point into the blocks, which the replay keeps alive. */
    for (size_t i = 0; i < stream->block_count; i++) {
        struct block *block = &stream->blocks[i];
        if (!is_replayed(block, reply.stop))
            continue;
        if (!finish_block(stream->attempt, block, calls, &reply.call_count, err))
            return false;
        if (!js_push(reply.replay, json_object_get(block->start)))
            return fail_memory(err);
    }
    if (reply.stop == LLM_STOP_TOOL_USE && reply.call_count == 0)
        return garbled(err, "the model stopped to use a tool, but called none");
    if (reply.stop == LLM_STOP_REFUSED && stream->refusal_category[0] != '\0') {
        reply.refusal_category = arena_strdup(arena, stream->refusal_category);
        if (reply.refusal_category == NULL)
            return fail_memory(err);
    }
    *reply_out = reply;
    return true;
}
