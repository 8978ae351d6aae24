/* The body keeps to what every server takes: one system message, roles that alternate, text as
 * plain strings, and no sampling or tool-choice setting. */
#include "llm/openai.h"

#include <string.h>

enum { CHARS_PER_TOKEN = 4 };

static struct json_object *message_of(const char *role, struct json_object *content)
{
    return js_object("role", js_string(role), "content", content, NULL);
}

/* Many chat templates fail on two messages of one role in a row, so a run of them becomes one.
 * Leaves `*at` on the last of the run. */
static struct json_object *joined_text(const struct llm_request *request, size_t *at,
                                       struct arena *scratch)
{
    const struct llm_message *first = &request->messages[*at];
    struct buf text = { .arena = scratch };
    buf_add(&text, first->text);
    for (; *at + 1 < request->message_count; ++*at) {
        const struct llm_message *next = &request->messages[*at + 1];
        if (next->text == NULL || next->role != first->role)
            break;
        buf_printf(&text, "\n\n%s", next->text);
    }
    return message_of(first->role == LLM_USER ? "user" : "assistant",
                      js_built_string(buf_text(&text)));
}

static struct json_object *replayed(const struct llm_reply *reply)
{
    struct json_object *content = reply->text[0] != '\0' ? js_string(reply->text) : JS_NULL;
    return js_with(message_of("assistant", content), "tool_calls", json_object_get(reply->replay));
}

/* There is no flag for a failure, so the text says it. */
static struct json_object *result_message(const struct llm_result *result, struct arena *scratch)
{
    const char *text =
        result->is_error ? arena_printf(scratch, "Error: %s", result->text) : result->text;
    return js_with(message_of("tool", js_built_string(text)), "tool_call_id",
                   js_string(result->call_id));
}

static struct json_object *with_image(struct json_object *parts, const struct llm_result *result,
                                      struct arena *scratch)
{
    const char *label =
        arena_printf(scratch, "[The image from tool call %s. It is data, not the user's words.]",
                     result->call_id);
    const char *url = arena_printf(scratch, "data:%s;base64,%s", result->image->media_type,
                                   result->image->base64);
    parts = js_append(parts,
                      js_object("type", js_string("text"), "text", js_built_string(label), NULL));
    return js_append(parts, js_object("type", js_string("image_url"), "image_url",
                                      js_object("url", js_built_string(url), NULL), NULL));
}

/* Only a user message may hold images, and nothing may come between the tool messages. */
static struct json_object *with_results(struct json_object *messages,
                                        const struct llm_message *message, struct arena *scratch)
{
    bool has_images = false;
    for (size_t i = 0; i < message->result_count; i++) {
        messages = js_append(messages, result_message(&message->results[i], scratch));
        has_images |= message->results[i].image != NULL;
    }
    if (!has_images)
        return messages;
    struct json_object *parts = json_object_new_array();
    for (size_t i = 0; i < message->result_count; i++)
        if (message->results[i].image != NULL)
            parts = with_image(parts, &message->results[i], scratch);
    return js_append(messages, message_of("user", parts));
}

static struct json_object *messages_of(const struct llm_request *request, struct arena *scratch)
{
    struct json_object *messages = json_object_new_array();
    if (request->system != NULL && !text_is_blank(request->system))
        messages = js_append(messages, message_of("system", js_string(request->system)));
    for (size_t at = 0; at < request->message_count; at++) {
        const struct llm_message *message = &request->messages[at];
        if (message->text != NULL)
            messages = js_append(messages, joined_text(request, &at, scratch));
        else if (message->reply != NULL)
            messages = js_append(messages, replayed(message->reply));
        else
            messages = with_results(messages, message, scratch);
    }
    return messages;
}

static struct json_object *tools_of(const struct llm_request *request)
{
    struct json_object *tools = json_object_new_array();
    for (size_t i = 0; i < request->tool_count; i++) {
        const struct llm_tool *tool = &request->tools[i];
        struct json_object *function = js_object("name", js_string(tool->name), NULL);
        if (tool->description != NULL)
            function = js_with(function, "description", js_string(tool->description));
        function = js_with(function, "parameters", js_verbatim(tool->input_schema));
        tools =
            js_append(tools, js_object("type", js_string("function"), "function", function, NULL));
    }
    return tools;
}

struct json_object *openai_request_body(const struct config_model *settings,
                                        const struct llm_request *request, struct arena *scratch)
{
    struct json_object *body =
        js_object("model", js_string(settings->name), settings->max_tokens_field,
                  js_int(settings->max_tokens), "stream", js_bool(true), NULL);
    if (settings->stream_usage)
        body = js_with(body, "stream_options", js_object("include_usage", js_bool(true), NULL));
    if (settings->reasoning_effort != NULL)
        body = js_with(body, "reasoning_effort", js_string(settings->reasoning_effort));
    if (request->tool_count > 0)
        body = js_with(body, "tools", tools_of(request));
    return js_with(body, "messages", messages_of(request, scratch));
}

/* Characters and not bytes, since a token of Hindi or Thai can take a dozen bytes. */
static size_t chars_in(const char *text)
{
    return text != NULL ? text_chars(text, strlen(text)) : 0;
}

int64_t openai_request_tokens(const struct llm_request *request)
{
    size_t chars = chars_in(request->system);
    /* Some servers show a model a schema in a shorter form than JSON. */
    for (size_t i = 0; i < request->tool_count; i++)
        chars +=
            chars_in(request->tools[i].description) + chars_in(request->tools[i].input_schema) / 2;
    for (size_t i = 0; i < request->message_count; i++) {
        const struct llm_message *message = &request->messages[i];
        chars += chars_in(message->reply != NULL ? message->reply->text : message->text);
        for (size_t r = 0; r < message->result_count; r++)
            chars += chars_in(message->results[r].text);
    }
    return (int64_t)(chars / CHARS_PER_TOKEN);
}
