#include "http/routes.h"

#include "http/auth.h"
#include "http/origin.h"
#include "http/handlers.h"

#include <string.h>

/* Zero closes the route, so a forgotten field opens nothing. */
enum access { NOBODY, ANYONE, SIGNED_IN, SLACK };
/* A raw body is read by the handler, or by the check of Slack's signature. */
enum body { NO_BODY, JSON_BODY, RAW_BODY };

static const struct route {
    const char *method;
    const char *pattern; /* each * is one segment */
    enum access access;
    enum body body;
    bool (*handle)(struct request *, struct error *);
} routes[] = {
    { "GET", "", ANYONE, NO_BODY, handle_bare_mount },
    { "GET", "/", ANYONE, NO_BODY, handle_page },
    { "GET", "/assets/*/*", ANYONE, NO_BODY, handle_asset },
    { "GET", "/health", ANYONE, NO_BODY, handle_health },
    { "GET", "/probe", ANYONE, NO_BODY, handle_probe },
    { "POST", "/probe", SIGNED_IN, JSON_BODY, handle_probe_stream },
    { "GET", "/session", SIGNED_IN, NO_BODY, handle_session },
    { "POST", "/mcp", SIGNED_IN, RAW_BODY, handle_mcp },
    { "GET", "/conversations", SIGNED_IN, NO_BODY, handle_list_conversations },
    { "POST", "/conversations", SIGNED_IN, JSON_BODY, handle_create_conversation },
    { "PATCH", "/conversations/*", SIGNED_IN, JSON_BODY, handle_rename_conversation },
    { "DELETE", "/conversations/*", SIGNED_IN, NO_BODY, handle_delete_conversation },
    { "GET", "/conversations/*/messages", SIGNED_IN, NO_BODY, handle_list_messages },
    { "POST", "/conversations/*/messages", SIGNED_IN, JSON_BODY, handle_question },
    { "POST", "/conversations/*/confirmations/*", SIGNED_IN, JSON_BODY, handle_decision },
    { "GET", "/conversations/*/results/*", SIGNED_IN, NO_BODY, handle_export },
    { "GET", "/media/*/*", SIGNED_IN, NO_BODY, handle_media },
    { "POST", "/slack/events", SLACK, RAW_BODY, handle_slack_event },
    { "POST", "/slack/interactions", SLACK, RAW_BODY, handle_slack_click },
};

static bool path_matches(const char *pattern, const char *path)
{
    for (; *pattern != '\0'; pattern++) {
        size_t size = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;
        if (size == 0)
            return false;
        path += size;
    }
    return *path == '\0';
}

static bool take_parameters(struct request *request, const char *pattern, struct error *err)
{
    const char **parameter = request->parameters;
    for (const char *path = request->path; *pattern != '\0'; pattern++) {
        size_t size = *pattern == '*' ? strcspn(path, "/") : 1;
        if (*pattern == '*') {
            *parameter = text_repair(request->chat.arena, path, size);
            if (*parameter++ == NULL)
                return fail_memory(err);
        }
        path += size;
    }
    return true;
}

static bool is_read(const struct route *route)
{
    return strcmp(route->method, "GET") == 0;
}

static bool run_route(struct request *request, const struct route *route, struct error *err)
{
    if (route->access == NOBODY)
        return fail(err, ERROR_DENIED, "This route is closed.");
    if (route->access == SLACK)
        return read_from_slack(request, err) && route->handle(request, err);
    return (route->access == ANYONE || auth_identify(request, err)) &&
           (is_read(route) || origin_check(request, err)) &&
           (route->body != JSON_BODY || request_read_body(request, err)) &&
           take_parameters(request, route->pattern, err) && route->handle(request, err);
}

bool routes_dispatch(struct request *request, struct error *err)
{
    origin_add_cors_headers(request);
    if (!origin_check_host(request, err) || !request_find_path(request, err))
        return false;
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    struct buf allowed = { .arena = request->chat.arena };
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (!path_matches(route->pattern, request->path))
            continue;
        if (strcmp(route->method, method) == 0)
            return run_route(request, route, err);
        buf_printf(&allowed, "%s%s", allowed.size > 0 ? ", " : "",
                   is_read(route) ? "GET, HEAD" : route->method);
    }
    if (allowed.failed)
        return fail_memory(err);
    if (allowed.size == 0)
        return request_fail_no_route(err);
    if (origin_is_preflight(request))
        return origin_answer_preflight(request, allowed.bytes, err);
    response_header(request, "Allow", allowed.bytes);
    return fail(err, ERROR_METHOD_NOT_ALLOWED, "This address takes only %s.", allowed.bytes);
}
