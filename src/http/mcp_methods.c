#include "http/mcp_methods.h"

#include "chat/unattended.h"
#include "http/sse.h"

#include <string.h>

enum { CACHE_MS = 60000 };

static const char *const previous_versions[] = { "2025-11-25", "2025-06-18", MCP_BATCH_VERSION };
const struct strings mcp_previous_versions = { previous_versions, COUNT_OF(previous_versions) };

struct json_object *mcp_versions(const char *left_out)
{
    struct json_object *list = js_append(json_object_new_array(), js_string(MCP_CURRENT_VERSION));
    for (size_t i = 0; i < COUNT_OF(previous_versions); i++)
        if (left_out == NULL || strcmp(previous_versions[i], left_out) != 0)
            list = js_append(list, js_string(previous_versions[i]));
    return list;
}

static struct json_object *server_info(void)
{
    return js_object("name", js_string(PACKAGE_NAME), "version", js_string(PACKAGE_VERSION), NULL);
}

/* What is listed depends on the caller's roles, so no cache may share it. */
static struct json_object *with_caching(const struct mcp_message *message,
                                        struct json_object *result)
{
    if (!message->is_current)
        return result;
    return js_with(js_with(result, "ttlMs", js_int(CACHE_MS)), "cacheScope", js_string("private"));
}

static bool introduce(struct mcp_message *message, struct json_object **result_out)
{
    const char *instructions;
    if (!unattended_instructions(&message->request->chat, &instructions, message->err))
        return false;
    *result_out = js_object("capabilities", js_object("tools", json_object_new_object(), NULL),
                            "instructions", js_string(instructions), NULL);
    return true;
}

static bool initialize(struct mcp_message *message, struct json_object **result_out)
{
    const char *version = js_member_text(message->params, "protocolVersion");
    if (version == NULL)
        return mcp_refuse(message, MCP_INVALID_PARAMS, "\"protocolVersion\" must be a string.");
    if (!strings_contain(mcp_previous_versions, version))
        version = previous_versions[0];
    if (!introduce(message, result_out))
        return false;
    *result_out = js_with(*result_out, "protocolVersion", js_string(version));
    *result_out = js_with(*result_out, "serverInfo", server_info());
    return true;
}

static bool discover(struct mcp_message *message, struct json_object **result_out)
{
    if (!introduce(message, result_out))
        return false;
    *result_out =
        with_caching(message, js_with(*result_out, "supportedVersions", mcp_versions(NULL)));
    return true;
}

static bool ping(struct mcp_message *message, struct json_object **result_out)
{
    (void)message;
    *result_out = json_object_new_object();
    return true;
}

static struct json_object *tool_to_json(const struct tool *tool)
{
    struct json_object *json = js_object("name", js_string(tool->definition.name), "description",
                                         js_string(tool->definition.description), "inputSchema",
                                         js_verbatim(tool->definition.input_schema), NULL);
    /* A plug-in cannot write rows here, but we cannot vouch for what else it does. */
    if (tool->connector->is_plugin)
        return json;
    return js_with(json, "annotations",
                   js_object("readOnlyHint", js_bool(true), "openWorldHint", js_bool(false), NULL));
}

static bool list_tools(struct mcp_message *message, struct json_object **result_out)
{
    struct toolset toolset;
    if (json_object_object_get(message->params, "cursor") != NULL)
        return mcp_refuse(message, MCP_INVALID_PARAMS, "The list has one page, so no cursor.");
    if (!unattended_tools(&message->request->chat, &toolset, message->err))
        return false;
    struct json_object *tools = json_object_new_array();
    for (size_t i = 0; i < toolset.count; i++)
        tools = js_append(tools, tool_to_json(&toolset.tools[i]));
    *result_out = with_caching(message, js_object("tools", tools, NULL));
    return true;
}

static struct json_object *result_to_json(const struct llm_result *result)
{
    struct json_object *content =
        js_append(json_object_new_array(),
                  js_object("type", js_string("text"), "text", js_string(result->text), NULL));
    if (result->image != NULL)
        content = js_append(content, js_object("type", js_string("image"), "data",
                                               js_string(result->image->base64), "mimeType",
                                               js_string(result->image->media_type), NULL));
    return js_object("content", content, "isError", js_bool(result->is_error), NULL);
}

static bool call_tool(struct mcp_message *message, struct json_object **result_out)
{
    struct request *request = message->request;
    const char *name = js_member_text(message->params, "name");
    struct json_object *input = json_object_object_get(message->params, "arguments");
    if (name == NULL || (input != NULL && !json_object_is_type(input, json_type_object)))
        return mcp_refuse(message, MCP_INVALID_PARAMS,
                          "\"name\" must be a string, and \"arguments\" an object.");
    if (input == NULL)
        input = js_own(request->chat.arena, json_object_new_object());
    if (input == NULL)
        return fail_memory(message->err);

    struct toolset toolset;
    const struct tool *tool;
    if (!unattended_tools(&request->chat, &toolset, message->err))
        return false;
    if (!toolset_find(&toolset, name, &tool, message->err)) {
        message->code = MCP_INVALID_PARAMS;
        return false;
    }
    /* A stream that never begins sends nothing, but its watcher ends the call if the client leaves.
     */
    struct sse watch;
    struct llm_result result;
    if (!sse_open(&watch, request, message->err))
        return false;
    bool called =
        unattended_call(&request->chat, tool, input, &result, &request->outcome.rows, message->err);
    sse_close(&watch);
    *result_out = called ? result_to_json(&result) : NULL;
    return called;
}

enum era { PREVIOUS = 1, CURRENT = 2 };

static const struct method {
    const char *name;
    unsigned eras;
    bool (*run)(struct mcp_message *, struct json_object **);
} methods[] = {
    { "initialize", PREVIOUS, initialize },
    { "ping", PREVIOUS, ping },
    { "server/discover", CURRENT, discover },
    { "tools/list", PREVIOUS | CURRENT, list_tools },
    { "tools/call", PREVIOUS | CURRENT, call_tool },
};

bool mcp_run_method(struct mcp_message *message, struct json_object **result_out)
{
    unsigned era = message->is_current ? CURRENT : PREVIOUS;
    for (const struct method *each = methods; each < methods + COUNT_OF(methods); each++) {
        if ((each->eras & era) == 0 || strcmp(each->name, message->method) != 0)
            continue;
        if (!each->run(message, result_out))
            return false;
        if (message->is_current)
            *result_out = js_with(js_with(*result_out, "resultType", js_string("complete")),
                                  "_meta", js_object(MCP_META("serverInfo"), server_info(), NULL));
        return true;
    }
    return mcp_refuse(message, MCP_UNKNOWN_METHOD,
                      "There is no such method. This server has only tools.");
}
