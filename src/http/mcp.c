/* POST /mcp: the envelope of MCP's Streamable HTTP, in both its eras. Nothing is kept between
 * requests, as the next may land in any process. */
#include "http/handlers.h"

#include "base/crypto.h"
#include "http/mcp_methods.h"

#include <string.h>
#include <strings.h>

enum { LARGEST_BATCH = 16 };

/* Whether a header's list of media types has `type`, with or without parameters. */
static bool lists_type(const char *header, const char *type)
{
    while (*header != '\0') {
        header += strspn(header, ", \t");
        size_t size = strcspn(header, ",; \t");
        if (size == strlen(type) && strncasecmp(header, type, size) == 0)
            return true;
        header += strcspn(header, ",");
    }
    return false;
}

static const char *version_header(const struct request *request)
{
    return request_variable(request, "HTTP_MCP_PROTOCOL_VERSION");
}

static struct json_object *meta_of(const struct mcp_message *message)
{
    return js_member(message->params, "_meta", json_type_object);
}

static bool is_same(const char *text, const char *other)
{
    return text != NULL && other != NULL && strcmp(text, other) == 0;
}

/* NULL if it is absent or malformed. */
static const char *name_header(const struct request *request)
{
    static const char opening[] = "=?base64?", closing[] = "?=";
    const char *header = request_variable(request, "HTTP_MCP_NAME");
    if (header == NULL || !text_starts_with(header, opening))
        return header;
    header += strlen(opening);
    size_t size = strcspn(header, "?");
    const char *coded =
        strcmp(header + size, closing) == 0 ? arena_copy(request->chat.arena, header, size) : NULL;
    const char *name =
        coded != NULL ? (const char *)crypto_from_base64(request->chat.arena, coded, &size) : NULL;
    return name != NULL && strlen(name) == size ? name : NULL;
}

/* A proxy may route or allow by these headers, so they must say what the body does. */
static bool check_header(struct mcp_message *message, const char *name, const char *header,
                         const char *in_body)
{
    return is_same(header, in_body) ||
           mcp_refuse(message, MCP_HEADER_MISMATCH,
                      "The %s header is missing, or differs from the body.", name);
}

static bool check_current(struct mcp_message *message)
{
    const struct request *request = message->request;
    const char *version = js_member_text(meta_of(message), MCP_META("protocolVersion"));
    const char *name = js_member_text(message->params, "name");
    if (version == NULL ||
        js_member(meta_of(message), MCP_META("clientCapabilities"), json_type_object) == NULL)
        return mcp_refuse(message, MCP_INVALID_PARAMS, "\"_meta\" needs \"%s\" and \"%s\".",
                          MCP_META("protocolVersion"), MCP_META("clientCapabilities"));
    if (!check_header(message, "MCP-Protocol-Version", version_header(request), version))
        return false;
    if (!is_same(version, MCP_CURRENT_VERSION))
        return mcp_refuse(message, MCP_UNSUPPORTED_VERSION, "That version is not supported.");
    return check_header(message, "Mcp-Method", request_variable(request, "HTTP_MCP_METHOD"),
                        message->method) &&
           (!is_same(message->method, "tools/call") || name == NULL ||
            check_header(message, "Mcp-Name", name_header(request), name));
}

static bool check_previous(struct mcp_message *message)
{
    const char *version = version_header(message->request);
    return version == NULL || strings_contain(mcp_previous_versions, version) ||
           is_same(message->method, "initialize") ||
           mcp_refuse(message, MCP_INVALID_REQUEST, "That MCP-Protocol-Version is not supported.");
}

/* Leaves `id` NULL in a notification. */
static bool read_message(struct mcp_message *message, struct json_object *json)
{
    struct json_object *id = NULL;
    struct json_object *params = NULL;
    bool has_id = json_object_object_get_ex(json, "id", &id);
    json_object_object_get_ex(json, "params", &params);
    if (json_object_is_type(id, json_type_int) || json_object_is_type(id, json_type_string))
        message->id = id;
    message->method = js_member_text(json, "method");
    message->params = js_member(json, "params", json_type_object);
    message->is_current =
        json_object_object_get_ex(meta_of(message), MCP_META("protocolVersion"), NULL) ||
        is_same(version_header(message->request), MCP_CURRENT_VERSION);
    if (!js_member_is(json, "jsonrpc", "2.0") || message->method == NULL ||
        (has_id && message->id == NULL))
        return mcp_refuse(message, MCP_INVALID_REQUEST,
                          "A message needs \"jsonrpc\": \"2.0\", a \"method\" and, unless it is a "
                          "notification, a string or an integer as \"id\".");
    if (params != message->params)
        return mcp_refuse(message, MCP_INVALID_PARAMS, "\"params\" must be an object.");
    return message->is_current ? message->id == NULL || check_current(message)
                               : check_previous(message);
}

static struct json_object *reply_to(const struct mcp_message *message, const char *key,
                                    struct json_object *value)
{
    struct json_object *reply = js_object("jsonrpc", js_string("2.0"), NULL);
    if (message->id != NULL)
        reply = js_with(reply, "id", json_object_get(message->id));
    return js_with(reply, key, value);
}

static struct json_object *refusal_to_json(const struct mcp_message *message)
{
    struct json_object *error =
        js_object("code", js_int(message->code), "message", js_string(message->err->message), NULL);
    if (message->code == MCP_UNSUPPORTED_VERSION) {
        const char *requested = js_member_text(meta_of(message), MCP_META("protocolVersion"));
        error = js_with(error, "data",
                        js_object("supported", mcp_versions(requested), "requested",
                                  js_string(requested), NULL));
    }
    return reply_to(message, "error", error);
}

/* In the previous era, 404 would tell a client that its session has expired. */
static int status_of_refusal(const struct mcp_message *message)
{
    if (message->is_current)
        return message->code == MCP_UNKNOWN_METHOD ? 404 : 400;
    return message->id == NULL || message->code == MCP_INVALID_REQUEST ? 400 : 200;
}

/* Fails, so that the log has the cause. */
static bool send_refusal(const struct mcp_message *message, int status)
{
    return response_json(message->request, status, refusal_to_json(message), message->err) &&
           error_false();
}

static bool accept_notification(struct request *request)
{
    response_send(request, 202, NULL, NULL, 0);
    return true;
}

static bool answer_one(struct mcp_message *message, struct json_object *json)
{
    struct json_object *result = NULL;
    if (!read_message(message, json) || (message->id != NULL && !mcp_run_method(message, &result)))
        return message->code != 0 && send_refusal(message, status_of_refusal(message));
    if (message->id == NULL)
        return accept_notification(message->request);
    return response_json(message->request, 200, reply_to(message, "result", result), message->err);
}

static bool add_reply(struct mcp_message message, struct json_object *json,
                      struct json_object *replies)
{
    struct json_object *result = NULL;
    bool answered =
        read_message(&message, json) && (message.id == NULL || mcp_run_method(&message, &result));
    if (!answered && message.code == 0)
        return false;
    if (answered && message.id == NULL)
        return true;
    return js_push(replies,
                   answered ? reply_to(&message, "result", result) : refusal_to_json(&message)) ||
           fail_memory(message.err);
}

static bool check_batch(struct mcp_message *whole, size_t count)
{
    const char *version = version_header(whole->request);
    if (version != NULL && !is_same(version, MCP_BATCH_VERSION))
        return mcp_refuse(whole, MCP_INVALID_REQUEST,
                          "Only version " MCP_BATCH_VERSION " has batches.");
    return (count > 0 && count <= LARGEST_BATCH) ||
           mcp_refuse(whole, MCP_INVALID_REQUEST, "A batch holds from 1 to %d messages.",
                      LARGEST_BATCH);
}

static bool answer_batch(struct mcp_message *whole, struct json_object *batch)
{
    struct request *request = whole->request;
    if (!check_batch(whole, js_count(batch)))
        return send_refusal(whole, 400);
    struct json_object *replies = js_own(request->chat.arena, json_object_new_array());
    if (replies == NULL)
        return fail_memory(whole->err);
    for (size_t i = 0; i < js_count(batch); i++)
        if (!add_reply(*whole, js_item(batch, i), replies))
            return false;
    return js_count(replies) == 0
               ? accept_notification(request)
               : response_json(request, 200, json_object_get(replies), whole->err);
}

static bool accepts_json(const struct request *request)
{
    const char *accept = request_variable(request, "HTTP_ACCEPT");
    return accept == NULL || lists_type(accept, "application/json") ||
           lists_type(accept, "application/*") || lists_type(accept, "*/*");
}

bool handle_mcp(struct request *request, struct error *err)
{
    const char *type = request_variable(request, "CONTENT_TYPE");
    struct mcp_message message = { .request = request, .err = err };
    struct json_object *json;
    request->caller.unattended = true;
    if (!accepts_json(request))
        return mcp_refuse(&message, MCP_INVALID_REQUEST, "Accept must allow application/json.") ||
               send_refusal(&message, 406);
    if (type == NULL || !lists_type(type, "application/json"))
        return mcp_refuse(&message, MCP_INVALID_REQUEST,
                          "Content-Type must be application/json.") ||
               send_refusal(&message, 415);
    if (!request_read_bytes(request, err))
        return false;
    if (!js_parse_container(request->chat.arena, "The body", buf_text(&request->bytes),
                            request->bytes.size, &json, err)) {
        message.code = MCP_PARSE_ERROR;
        return err->code == ERROR_INVALID_REQUEST && send_refusal(&message, 400);
    }
    return json_object_is_type(json, json_type_array) ? answer_batch(&message, json)
                                                      : answer_one(&message, json);
}
