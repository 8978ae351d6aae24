/* The body has no thinking, sampling, effort or tool-choice setting, because there is no value of
 * any of them that every model accepts. */
#include "llm/anthropic.h"

#include <string.h>

/* The service takes four cache marks, and the tools and the system text have one each. */
enum { MARKED_MESSAGES = 2 };

static struct json_object *with_cache_mark(struct json_object *block, bool marked)
{
    if (!marked)
        return block;
    return js_with(block, "cache_control", js_object("type", js_string("ephemeral"), NULL));
}

static struct json_object *text_content(const char *text, bool marked)
{
    struct json_object *block = js_object("type", js_string("text"), "text", js_string(text), NULL);
    return js_append(json_object_new_array(), with_cache_mark(block, marked));
}

static struct json_object *result_content(const struct llm_result *result)
{
    const struct llm_image *image = result->image;
    if (image == NULL)
        return js_string(result->text);
    struct json_object *source =
        js_object("type", js_string("base64"), "media_type", js_string(image->media_type), "data",
                  js_string(image->base64), NULL);
    return js_append(text_content(result->text, false),
                     js_object("type", js_string("image"), "source", source, NULL));
}

static struct json_object *result_block(const struct llm_result *result)
{
    struct json_object *block =
        js_object("type", js_string("tool_result"), "tool_use_id", js_string(result->call_id),
                  "content", result_content(result), NULL);
    return result->is_error ? js_with(block, "is_error", js_bool(true)) : block;
}

static struct json_object *content_of(const struct llm_message *message, bool marked)
{
    if (message->text != NULL)
        return text_content(message->text, marked);
    if (message->reply != NULL)
        return json_object_get(message->reply->replay);
    struct json_object *content = json_object_new_array();
    for (size_t i = 0; i < message->result_count; i++) {
        bool last = i + 1 == message->result_count;
        content =
            js_append(content, with_cache_mark(result_block(&message->results[i]), marked && last));
    }
    return content;
}

static bool is_thinking(struct json_object *block)
{
    const char *type = js_member_text(block, "type");
    return strcmp(type, "thinking") == 0 || strcmp(type, "redacted_thinking") == 0;
}

/* The service rejects a message that is empty, or that holds nothing but thinking. */
static bool is_worth_replaying(const struct llm_reply *reply)
{
    for (size_t i = 0; i < js_count(reply->replay); i++)
        if (!is_thinking(js_item(reply->replay, i)))
            return true;
    return false;
}

/* Marks go on the last two messages that we wrote. The last one fills the cache for the next
 * request. The one before is where the last request's mark was, however many blocks have come
 * since, or else the end of the history, which the next question will share. */
static size_t first_marked(const struct llm_request *request)
{
    size_t at = request->message_count;
    for (int marks = 0; at > 0 && marks < MARKED_MESSAGES;)
        marks += request->messages[--at].reply == NULL;
    return at;
}

static struct json_object *messages_of(const struct llm_request *request)
{
    struct json_object *messages = json_object_new_array();
    size_t marked_from = first_marked(request);
    for (size_t i = 0; i < request->message_count; i++) {
        const struct llm_message *message = &request->messages[i];
        if (message->reply != NULL && !is_worth_replaying(message->reply))
            continue;
        const char *role = message->role == LLM_USER ? "user" : "assistant";
        messages = js_append(messages, js_object("role", js_string(role), "content",
                                                 content_of(message, i >= marked_from), NULL));
    }
    return messages;
}

static struct json_object *tools_of(const struct llm_request *request)
{
    struct json_object *tools = json_object_new_array();
    for (size_t i = 0; i < request->tool_count; i++) {
        const struct llm_tool *tool = &request->tools[i];
        struct json_object *entry = js_object("name", js_string(tool->name), NULL);
        if (tool->description != NULL)
            entry = js_with(entry, "description", js_string(tool->description));
        entry = js_with(entry, "input_schema", js_verbatim(tool->input_schema));
        tools = js_append(tools, with_cache_mark(entry, i + 1 == request->tool_count));
    }
    return tools;
}

struct json_object *anthropic_request_body(const struct config_model *settings,
                                           const struct llm_request *request)
{
    struct json_object *body =
        js_object("model", js_string(settings->name), "max_tokens", js_int(settings->max_tokens),
                  "stream", js_bool(true), NULL);
    if (request->tool_count > 0)
        body = js_with(body, "tools", tools_of(request));
    if (request->system != NULL && !text_is_blank(request->system))
        body = js_with(body, "system", text_content(request->system, true));
    return js_with(body, "messages", messages_of(request));
}

bool anthropic_forget_thinking(const struct llm_request *request)
{
    bool found = false;
    for (size_t i = 0; i < request->message_count; i++) {
        const struct llm_reply *reply = request->messages[i].reply;
        for (size_t at = reply != NULL ? js_count(reply->replay) : 0; at-- > 0;)
            if (is_thinking(js_item(reply->replay, at)))
                found |= json_object_array_del_idx(reply->replay, at, 1) == 0;
    }
    return found;
}
