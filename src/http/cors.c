#include "http/cors.h"

#include "http/response.h"

#include <string.h>

static const char *listed_origin(const struct request *request)
{
    const char *origin = request_variable(request, "HTTP_ORIGIN");
    return origin != NULL && strings_contain(request->app->config->auth.allowed_origins, origin)
               ? origin
               : NULL;
}

void cors_add_headers(struct request *request)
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

bool cors_is_preflight(const struct request *request)
{
    return strcmp(request->method, "OPTIONS") == 0 &&
           request_variable(request, "HTTP_ACCESS_CONTROL_REQUEST_METHOD") != NULL;
}

bool cors_answer_preflight(struct request *request, const char *methods, struct error *err)
{
    if (listed_origin(request) == NULL) {
        const char *origin = request_variable(request, "HTTP_ORIGIN");
        error_set(err, ERROR_DENIED, "Pages of that site cannot call this service.");
        error_detail(err, "origin %s is not in allowed-origins",
                     origin != NULL ? origin : "(none)");
        return false;
    }
    response_header(request, "Access-Control-Allow-Methods", methods);
    response_header(request, "Access-Control-Allow-Headers",
                    "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name");
    response_header(request, "Access-Control-Max-Age", "600");
    response_send(request, 204, NULL, NULL, 0);
    return true;
}
