#include "http/response.h"

#include <stdio.h>
#include <string.h>

static const char *status_phrase(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        { 200, "OK" },
        { 202, "Accepted" },
        { 204, "No Content" },
        { 304, "Not Modified" },
        { 308, "Permanent Redirect" },
        { 400, "Bad Request" },
        { 401, "Unauthorized" },
        { 403, "Forbidden" },
        { 404, "Not Found" },
        { 405, "Method Not Allowed" },
        { 406, "Not Acceptable" },
        { 409, "Conflict" },
        { 413, "Content Too Large" },
        { 415, "Unsupported Media Type" },
        { 429, "Too Many Requests" },
        { 503, "Service Unavailable" },
    };
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (phrases[i].status == status)
            return phrases[i].phrase;
    return "Internal Server Error";
}

static int status_of(enum error_code code)
{
    switch (code) {
    case ERROR_INVALID_REQUEST:
        return 400;
    case ERROR_UNAUTHENTICATED:
        return 401;
    case ERROR_DENIED:
        return 403;
    case ERROR_NOT_FOUND:
        return 404;
    case ERROR_METHOD_NOT_ALLOWED:
        return 405;
    case ERROR_STREAM_IN_PROGRESS:
        return 409;
    case ERROR_TOO_LARGE:
        return 413;
    case ERROR_QUOTA_EXCEEDED:
        return 429;
    case ERROR_TOO_MANY_STREAMS:
    case ERROR_UNAVAILABLE:
    case ERROR_STITCH_INCOMPLETE:
        return 503;
    default:
        return 500;
    }
}

void response_header(struct request *request, const char *name, const char *value)
{
    size_t used = strlen(request->headers);
    size_t room = sizeof request->headers - used;
    if ((size_t)snprintf(request->headers + used, room, "%s: %s\r\n", name, value) >= room)
        request->headers[used] = '\0';
}

/* `framing` is the Content-Type and Content-Length lines. */
static bool write_head(struct request *request, int status, const char *framing)
{
    bool says_caching = strstr(request->headers, "Cache-Control:") != NULL;
    char head[sizeof request->headers + KIB];
    int size = snprintf(head, sizeof head,
                        "Status: %d %s\r\n%s%s%sX-Content-Type-Options: nosniff\r\n"
                        "X-Request-Id: %s\r\n\r\n",
                        status, status_phrase(status), framing, request->headers,
                        says_caching ? "" : "Cache-Control: no-store\r\n", request->chat.job->id);
    request->status = status;
    return gateway_write(request->gateway, head, (size_t)size);
}

bool response_begin(struct request *request, int status, const char *content_type)
{
    char framing[256];
    snprintf(framing, sizeof framing, "Content-Type: %s\r\n", content_type);
    return write_head(request, status, framing);
}

void response_send(struct request *request, int status, const char *content_type, const void *bytes,
                   size_t size)
{
    char framing[256] = "";
    if (content_type != NULL)
        snprintf(framing, sizeof framing, "Content-Type: %s\r\nContent-Length: %zu\r\n",
                 content_type, size);
    bool has_body = size > 0 && strcmp(request->method, "HEAD") != 0;
    bool sent = write_head(request, status, framing) &&
                (!has_body || gateway_write(request->gateway, bytes, size)) &&
                gateway_flush(request->gateway);
    if (!sent && has_body)
        job_cancel(request->chat.job, JOB_CLIENT_GONE);
}

void response_send_versioned(struct request *request, const char *version, const char *content_type,
                             const void *bytes, size_t size)
{
    char tag[80];
    snprintf(tag, sizeof tag, "\"%s\"", version);
    response_header(request, "ETag", tag);
    const char *cached = request_variable(request, "HTTP_IF_NONE_MATCH");
    if (cached != NULL && strstr(cached, tag) != NULL)
        response_send(request, 304, NULL, NULL, 0);
    else
        response_send(request, 200, content_type, bytes, size);
}

bool response_json(struct request *request, int status, struct json_object *body, struct error *err)
{
    const char *text = js_text(body);
    if (text != NULL)
        response_send(request, status, RESPONSE_JSON_TYPE, text, strlen(text));
    json_object_put(body);
    return text != NULL || fail_memory(err);
}

void response_error(struct request *request, const struct error *err)
{
    static const char no_memory[] = RESPONSE_NO_MEMORY;
    enum error_code code = err->code == ERROR_CANCELLED ? ERROR_UNAVAILABLE : err->code;
    struct json_object *body =
        js_object("code", js_string(error_name(code)), "message", js_string(err->message), NULL);
    if (code == ERROR_UNAUTHENTICATED && request->app != NULL &&
        request->app->config->auth.login_url != NULL)
        body = js_with(body, "loginUrl", js_string(request->app->config->auth.login_url));
    struct error unsent;
    if (!response_json(request, status_of(code), body, &unsent))
        response_send(request, 500, RESPONSE_JSON_TYPE, no_memory, strlen(no_memory));
}

void response_unavailable(struct request *request)
{
    struct error vague;
    error_set(&vague, ERROR_UNAVAILABLE, "The service is unavailable.");
    response_error(request, &vague);
}
