#include "http/request.h"

#include <stdlib.h>
#include <string.h>

const char *request_variable(const struct request *request, const char *name)
{
    return gateway_variable(request->gateway, name);
}

/* The path of the URL as the client sent it, decoded. An escaped NUL stays as it was written. */
static const char *decode_url_path(const struct request *request)
{
    const char *url = request_variable(request, "REQUEST_URI");
    struct buf path = { .arena = request->chat.arena };
    for (; url != NULL && *url != '\0' && *url != '?'; url++) {
        char c = *url;
        if (c == '%' && !text_starts_with(url, "%00") && text_hex_byte(url + 1, &c))
            url += 2;
        buf_add_char(&path, c);
    }
    return buf_text(&path);
}

bool request_fail_no_route(struct error *err)
{
    return fail(err, ERROR_NOT_FOUND, "There is nothing at this address.");
}

bool request_find_path(struct request *request, struct error *err)
{
    const char *mount = request->serve_user != NULL ? "" : request->app->config->mount;
    const char *path_info = request_variable(request, "PATH_INFO");
    if (path_info != NULL && request->serve_user == NULL) {
        request->path = path_info;
        return true;
    }
    const char *whole = decode_url_path(request);
    if (whole == NULL)
        return fail_memory(err);
    if (mount == NULL) {
        request->path = whole[0] != '\0' && whole[strlen(whole) - 1] == '/' ? "/" : "";
        return true;
    }
    if (!text_starts_with(whole, mount)) {
        request_fail_no_route(err);
        error_detail(err, "the URL is not under mount = \"%s\"", mount);
        return false;
    }
    request->path = whole + strlen(mount);
    return true;
}

static bool fail_too_large(struct error *err)
{
    return fail(err, ERROR_TOO_LARGE, "The body is over the limit of %zu bytes.", REQUEST_MAX_BODY);
}

bool request_read_bytes(struct request *request, struct error *err)
{
    /* A chunked body can come with no length, and plain CGI need not end one that has a length. */
    const char *header = request_variable(request, "CONTENT_LENGTH");
    unsigned long long declared = header != NULL ? strtoull(header, NULL, 10) : 0;
    if (declared > REQUEST_MAX_BODY)
        return fail_too_large(err);
    bool stop_at_length = header != NULL && request->gateway->fastcgi == NULL;

    struct buf body = { .arena = request->chat.arena };
    while (!stop_at_length || body.size < declared) {
        char piece[8 * KIB];
        size_t size = gateway_read(request->gateway, piece, sizeof piece);
        if (size == 0)
            break;
        buf_add_bytes(&body, piece, size);
        if (body.failed)
            return fail_memory(err);
        if (body.size > REQUEST_MAX_BODY)
            return fail_too_large(err);
    }
    if (request->gateway->body_overdue)
        return fail(err, ERROR_INVALID_REQUEST, "The body did not arrive within %d s.",
                    request->app->config->chat.client_timeout);
    if (body.size < declared)
        return fail(err, ERROR_INVALID_REQUEST, "The body is shorter than its Content-Length.");
    request->bytes = body;
    return true;
}

bool request_read_body(struct request *request, struct error *err)
{
    if (!request_read_bytes(request, err))
        return false;
    struct buf body = request->bytes;
    if (body.size == 0)
        buf_add(&body, "{}");
    if (body.failed)
        return fail_memory(err);
    return js_parse_object(body.arena, "The body", body.bytes, body.size, &request->body, err);
}

bool request_body_text(const struct request *request, const char *key, const char **text_out,
                       struct error *err)
{
    struct json_object *member = json_object_object_get(request->body, key);
    *text_out = js_as_text(member);
    if (member == NULL)
        return true;
    if (!json_object_is_type(member, json_type_string))
        return fail(err, ERROR_INVALID_REQUEST, "\"%s\" must be a string.", key);
    if (*text_out == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "\"%s\" holds a NUL character.", key);
    return text_is_clean(*text_out, strlen(*text_out)) ||
           fail(err, ERROR_INVALID_REQUEST, "\"%s\" is not valid Unicode.", key);
}

bool request_query_number(const struct request *request, const char *name, size_t lowest,
                          size_t highest, size_t *number, struct error *err)
{
    const char *query = request_variable(request, "QUERY_STRING");
    struct strings pairs = { 0 };
    if (query != NULL && !text_split(request->chat.arena, query, '&', &pairs))
        return fail_memory(err);
    for (size_t i = 0; i < pairs.count; i++) {
        if (!text_starts_with(pairs.items[i], name))
            continue;
        const char *rest = pairs.items[i] + strlen(name);
        int64_t given;
        if (rest[0] != '=' || rest[1] == '\0')
            continue;
        if (!text_to_int64(rest + 1, &given) || given < (int64_t)lowest || given > (int64_t)highest)
            return fail(err, ERROR_INVALID_REQUEST, "%s must be a whole number from %zu to %zu.",
                        name, lowest, highest);
        *number = (size_t)given;
    }
    return true;
}
