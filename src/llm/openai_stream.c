/* Null counts as absent, and unknown fields are skipped. Those that hold thinking are among them.
 */
#include "llm/openai.h"

#include "base/crypto.h"
#include "llm/think_filter.h"

#include <string.h>

enum {
    MAX_CALLS = 1000,
    LONGEST_NAME = 64,
    INVENTED_ID_LENGTH = 9, /* the only length that Mistral's templates take */
};

enum finish { FINISH_NONE, FINISH_STOP, FINISH_CALLS, FINISH_LENGTH, FINISH_FILTER, FINISH_OTHER };

struct call {
    int64_t index;         /* as the server numbers it, or -1; never used as a subscript */
    const char *id, *name; /* NULL until they come */
    struct buf arguments;
    struct json_object *extra; /* Gemini's signature, which must go back with the call */
};

struct openai_stream {
    struct llm_attempt *attempt;
    struct think_filter filter;
    struct call *calls;
    size_t call_count;
    bool refused;
    enum finish finish;
    int64_t prompt_tokens; /* with the cached ones */
    struct llm_usage usage;
};

/* One item of a delta's tool_calls. */
struct fragment {
    int64_t index;
    const char *id, *name; /* NULL if absent or empty */
    const char *arguments;
};

static bool garbled(struct error *err, const char *detail)
{
    return llm_fail(err, LLM_FAULT_GARBLED, detail);
}

static const char *filled_text(struct json_object *object, const char *key)
{
    const char *text = js_member_text(object, key);
    return text != NULL && text[0] != '\0' ? text : NULL;
}

/* Some servers repeat the name in each fragment, and others send whole calls with neither an index
 * nor an id to tell them apart. */
static bool begins_another(const struct call *call, const struct fragment *fragment)
{
    if (call->name == NULL || fragment->name == NULL)
        return false;
    const struct buf *so_far = &call->arguments;
    return strcmp(call->name, fragment->name) != 0 ||
           (so_far->size > 0 && so_far->bytes[so_far->size - 1] == '}' &&
            fragment->arguments[0] == '{');
}

static bool may_continue(const struct call *call, const struct fragment *fragment)
{
    if (fragment->index >= 0 && call->index >= 0 && fragment->index != call->index)
        return false;
    if (fragment->id == NULL)
        return true;
    return call->id != NULL ? strcmp(call->id, fragment->id) == 0 : call->name == NULL;
}

static bool find_call(struct openai_stream *stream, const struct fragment *fragment,
                      struct call **call_out, struct error *err)
{
    size_t at = stream->call_count;
    while (at > 0 && !may_continue(&stream->calls[at - 1], fragment))
        at--;
    if (at > 0 && !begins_another(&stream->calls[at - 1], fragment)) {
        *call_out = &stream->calls[at - 1];
        return true;
    }
    if (stream->call_count == MAX_CALLS)
        return llm_fail(err, LLM_FAULT_ANSWER_TOO_LARGE, "the reply has too many calls");
    struct arena *scratch = stream->attempt->scratch;
    stream->calls = arena_extend(scratch, stream->calls, stream->call_count, sizeof(struct call));
    if (stream->calls == NULL)
        return fail_memory(err);
    *call_out = &stream->calls[stream->call_count++];
    **call_out = (struct call){ .index = fragment->index, .arguments.arena = scratch };
    return true;
}

static bool set_once(struct llm_attempt *attempt, const char **field, const char *text,
                     struct error *err)
{
    if (*field != NULL || text == NULL)
        return true;
    if (!llm_attempt_keep(attempt, strlen(text), err))
        return false;
    *field = arena_strdup(attempt->scratch, text);
    return *field != NULL || fail_memory(err);
}

/* Arguments should be a piece of JSON text, but some servers send the value itself. */
static bool read_arguments(struct llm_attempt *attempt, struct json_object *function,
                           const char **text_out, struct error *err)
{
    struct json_object *arguments = json_object_object_get(function, "arguments");
    if (json_object_is_type(arguments, json_type_string))
        return llm_attempt_keep_text(attempt, arguments, text_out, err);
    *text_out = arguments != NULL ? js_text(arguments) : "";
    return *text_out != NULL ? llm_attempt_keep(attempt, strlen(*text_out), err) : fail_memory(err);
}

static bool on_fragment(struct openai_stream *stream, struct json_object *item, struct error *err)
{
    struct llm_attempt *attempt = stream->attempt;
    struct json_object *index = js_member(item, "index", json_type_int);
    struct json_object *function = js_member(item, "function", json_type_object);
    struct json_object *extra = js_member(item, "extra_content", json_type_object);
    struct fragment fragment = { .index = index != NULL ? json_object_get_int64(index) : -1,
                                 .id = filled_text(item, "id"),
                                 .name = filled_text(function, "name") };
    struct call *call;
    if (!read_arguments(attempt, function, &fragment.arguments, err) ||
        !find_call(stream, &fragment, &call, err))
        return false;
    buf_add(&call->arguments, fragment.arguments);
    if (call->arguments.failed)
        return fail_memory(err);
    return set_once(attempt, &call->id, fragment.id, err) &&
           set_once(attempt, &call->name, fragment.name, err) &&
           (extra == NULL || llm_attempt_keep_object(attempt, extra, &call->extra, err));
}

static bool on_delta(struct openai_stream *stream, struct json_object *delta, struct error *err)
{
    struct json_object *content = js_member(delta, "content", json_type_string);
    struct json_object *fragments = js_member(delta, "tool_calls", json_type_array);
    const char *text;
    stream->refused |= filled_text(delta, "refusal") != NULL;
    if (content != NULL && (!llm_attempt_keep_text(stream->attempt, content, &text, err) ||
                            !think_filter_say(&stream->filter, stream->attempt, text, err)))
        return false;
    for (size_t i = 0; i < js_count(fragments); i++)
        if (!on_fragment(stream, js_item(fragments, i), err))
            return false;
    return true;
}

static void read_finish(struct openai_stream *stream, const char *reason)
{
    static const char *const reasons[] = {
        [FINISH_STOP] = "stop",
        [FINISH_CALLS] = "tool_calls",
        [FINISH_LENGTH] = "length",
        [FINISH_FILTER] = "content_filter",
    };
    if (reason == NULL)
        return;
    enum finish finish = FINISH_STOP;
    while (finish < FINISH_OTHER && strcmp(reasons[finish], reason) != 0)
        finish++;
    /* A later chunk may say "stop", and must not undo what was worse. */
    if (finish > stream->finish)
        stream->finish = finish;
    stream->attempt->may_end = true;
}

static void read_usage(struct openai_stream *stream, struct json_object *counts)
{
    llm_read_count(counts, "prompt_tokens", &stream->prompt_tokens);
    llm_read_count(counts, "completion_tokens", &stream->usage.output_tokens);
    llm_read_count(js_member(counts, "prompt_tokens_details", json_type_object), "cached_tokens",
                   &stream->usage.cache_read_tokens);
}

static bool on_chunk(struct openai_stream *stream, struct json_object *chunk, const char *data,
                     struct error *err)
{
    if (!json_object_is_type(chunk, json_type_object))
        return garbled(err, "an event is not a JSON object");

    if (json_object_object_get(chunk, "error") != NULL || js_member_is(chunk, "object", "error"))
        return llm_fail(err, openai_fault(0, chunk), data);
    struct json_object *choice = js_item(js_member(chunk, "choices", json_type_array), 0);
    read_usage(stream, js_member(chunk, "usage", json_type_object));
    read_finish(stream, filled_text(choice, "finish_reason"));
    return on_delta(stream, js_member(choice, "delta", json_type_object), err);
}

enum fetch_flow openai_stream_event(struct openai_stream *stream, const char *data, size_t size,
                                    struct error *err)
{
    if (text_starts_with(data, "[DONE]"))
        return FETCH_ENOUGH;
    struct json_object *chunk = llm_attempt_parse(stream->attempt, data, size);
    bool taken = on_chunk(stream, chunk, data, err);
    json_object_put(chunk);
    return taken ? FETCH_MORE : FETCH_ABORT;
}

struct openai_stream *openai_stream_new(struct llm_attempt *attempt)
{
    struct openai_stream *stream = arena_alloc(attempt->scratch, sizeof *stream);
    if (stream != NULL)
        stream->attempt = attempt;
    return stream;
}

/* The server's id if it tells this call from those before it, and otherwise one of ours. */
static const char *id_for(const struct call *call, const struct llm_call *earlier, size_t count,
                          struct arena *arena)
{
    bool usable = call->id != NULL;
    for (size_t i = 0; usable && i < count; i++)
        usable = strcmp(earlier[i].id, call->id) != 0;
    if (usable)
        return arena_strdup(arena, call->id);
    char id[INVENTED_ID_LENGTH + 1];
    return crypto_random_hex(id, sizeof id) ? arena_strdup(arena, id) : NULL;
}

/* A model can call any name, but a server rejects an odd one when it comes back. */
static struct json_object *replayable_name(const char *name)
{
    char plain[LONGEST_NAME + 1] = "";
    for (size_t i = 0; i < LONGEST_NAME && name[i] != '\0'; i++) {
        plain[i] = name[i];
        if (strchr(LLM_NAME_CHARACTERS, name[i]) == NULL)
            plain[i] = '_';
    }
    return js_string(plain);
}

/* Gives the text to replay, or NULL without memory. Arguments that cannot be read are the model's
 * mistake and not the server's, so the model hears of it in the call's result. */
static const char *read_input(const struct call *call, struct arena *arena, struct llm_call *out)
{
    const char *text = buf_text(&call->arguments);
    struct error cause;
    if (!text_is_blank(text)) {
        if (js_parse_object(arena, "The input", text, call->arguments.size, &out->input, &cause))
            return text;
        out->fault = cause.code != ERROR_INTERNAL ? arena_strdup(arena, cause.message) : NULL;
        if (out->fault == NULL)
            return NULL;
    }
    out->input = js_own(arena, json_object_new_object());
    return out->input != NULL ? "{}" : NULL;
}

static bool finish_calls(const struct openai_stream *stream, struct arena *arena,
                         struct llm_reply *reply, struct error *err)
{
    struct llm_call *calls = arena_array(arena, stream->call_count, sizeof *calls);
    reply->replay = js_own(arena, json_object_new_array());
    if (calls == NULL || reply->replay == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < stream->call_count; i++) {
        const struct call *call = &stream->calls[i];
        if (call->name == NULL)
            return garbled(err, "a tool call has no name");
        if (!llm_attempt_keep_values(stream->attempt, call->arguments.bytes, call->arguments.size,
                                     err))
            return false;
        calls[i].id = id_for(call, calls, i, arena);
        calls[i].name = arena_copy(
            arena, call->name, text_prefix_size(call->name, strlen(call->name), LONGEST_NAME + 1));
        const char *arguments = read_input(call, arena, &calls[i]);
        if (calls[i].id == NULL || calls[i].name == NULL || arguments == NULL)
            return fail_memory(err);
        struct json_object *item = js_object(
            "id", js_string(calls[i].id), "type", js_string("function"), "function",
            js_object("name", replayable_name(call->name), "arguments", js_string(arguments), NULL),
            NULL);
        if (call->extra != NULL)
            item = js_with(item, "extra_content", json_object_get(call->extra));
        if (!js_push(reply->replay, item))
            return fail_memory(err);
    }
    reply->calls = calls;
    reply->call_count = stream->call_count;
    return true;
}

static bool decide_stop(const struct openai_stream *stream, enum llm_stop *stop_out,
                        struct error *err)
{
    bool has_calls = stream->call_count > 0, has_text = stream->attempt->text.size > 0;
    if (stream->refused || stream->finish == FINISH_FILTER)
        *stop_out = LLM_STOP_REFUSED;
    else if (stream->finish == FINISH_LENGTH || (stream->finish == FINISH_OTHER && has_text))
        *stop_out = LLM_STOP_TRUNCATED;
    else if (stream->finish == FINISH_OTHER)
        return garbled(err, "the model stopped for an unknown reason, with nothing said");
    else if (stream->finish == FINISH_NONE && (has_calls || !has_text))
        return garbled(err, "the stream has no finish reason");
    else if (stream->finish == FINISH_CALLS && !has_calls)
        return garbled(err, "the model stopped to use a tool, but called none");
    else
        *stop_out = has_calls ? LLM_STOP_TOOL_USE : LLM_STOP_COMPLETE;
    return true;
}

bool openai_stream_reply(struct openai_stream *stream, struct arena *arena,
                         struct llm_reply *reply_out, struct error *err)
{
    struct llm_reply reply = { .usage = stream->usage };
    if (reply.usage.cache_read_tokens < stream->prompt_tokens)
        reply.usage.input_tokens = stream->prompt_tokens - reply.usage.cache_read_tokens;
    if (stream->finish == FINISH_FILTER)
        reply.refusal_category = "content_filter";
    if (!think_filter_flush(&stream->filter, stream->attempt, err) ||
        !decide_stop(stream, &reply.stop, err) ||
        (reply.stop == LLM_STOP_TOOL_USE && !finish_calls(stream, arena, &reply, err)))
        return false;
    *reply_out = reply;
    return true;
}
