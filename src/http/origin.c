#include "http/origin.h"

#include "http/response.h"

#include <string.h>

static const char *listed_origin(const struct request *request)
{
    const char *origin = request_variable(request, "HTTP_ORIGIN");
    return origin != NULL && strings_contain(request->app->config->auth.allowed_origins, origin)
               ? origin
               : NULL;
}

static bool fail_unlisted(const struct request *request, const char *message, struct error *err)
{
    const char *origin = request_variable(request, "HTTP_ORIGIN");
    error_set(err, ERROR_DENIED, "%s", message);
    error_detail(err, "origin %s is not in allowed-origins", origin != NULL ? origin : "(none)");
    return false;
}

/* Behind a proxy that ends TLS we may not know our own scheme, so only a downgrade counts. */
static bool is_own_origin(const struct request *request, const char *origin)
{
    const char *host = request_variable(request, "HTTP_HOST");
    const char *https = request_variable(request, "HTTPS");
    bool secure = https != NULL && text_same_nocase(https, "on");
    const char *authority = text_starts_with(origin, "https://") ? strchr(origin, '/') + 2
                            : text_starts_with(origin, "http://") && !secure
                                ? strchr(origin, '/') + 2
                                : NULL;
    return host != NULL && authority != NULL && text_same_nocase(authority, host);
}

bool origin_check(const struct request *request, struct error *err)
{
    const char *origin = request_variable(request, "HTTP_ORIGIN");
    const char *site = request_variable(request, "HTTP_SEC_FETCH_SITE");
    if (listed_origin(request) != NULL)
        return true;
    /* The browser's own verdict holds even where a proxy has rewritten Host. */
    if (site != NULL ? strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0
                     : origin == NULL || is_own_origin(request, origin))
        return true;
    return fail_unlisted(request, "Requests from another site cannot change anything here.", err);
}

bool origin_check_host(const struct request *request, struct error *err)
{
    static const char *const loopback_names[] = { "localhost", "127.0.0.1", "[::1]" };
    if (request->serve_user == NULL)
        return true;
    const char *host = request_variable(request, "HTTP_HOST");
    for (size_t i = 0; host != NULL && i < COUNT_OF(loopback_names); i++) {
        size_t size = strlen(loopback_names[i]);
        if (text_starts_nocase(host, loopback_names[i]) &&
            (host[size] == '\0' || host[size] == ':'))
            return true;
    }
    return fail(err, ERROR_DENIED, "This server answers only to localhost and 127.0.0.1.");
}

void origin_add_cors_headers(struct request *request)
{
    if (request->app->config->auth.allowed_origins.count > 0)
        response_header(request, "Vary", "Origin");
    const char *origin = listed_origin(request);
    if (origin == NULL)
        return;
    response_header(request, "Access-Control-Allow-Origin", origin);
    response_header(request, "Access-Control-Allow-Credentials", "true");
    response_header(request, "Access-Control-Expose-Headers", "X-Request-Id, WWW-Authenticate");
}

bool origin_is_preflight(const struct request *request)
{
    return strcmp(request->method, "OPTIONS") == 0 &&
           request_variable(request, "HTTP_ACCESS_CONTROL_REQUEST_METHOD") != NULL;
}

bool origin_answer_preflight(struct request *request, const char *methods, struct error *err)
{
    if (listed_origin(request) == NULL)
        return fail_unlisted(request, "Pages of that site cannot call this service.", err);
    response_header(request, "Access-Control-Allow-Methods", methods);
    response_header(request, "Access-Control-Allow-Headers",
                    "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name");
    response_header(request, "Access-Control-Max-Age", "600");
    response_send(request, 204, NULL, NULL, 0);
    return true;
}
