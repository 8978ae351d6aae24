#include "http/auth.h"

#include "http/bearer.h"

#include <string.h>
#include <strings.h>

static bool fail_anonymous(struct error *err, const char *cause)
{
    error_set(err, ERROR_UNAUTHENTICATED, "You are not signed in.");
    error_detail(err, "%s", cause);
    return false;
}

/* A `user` section says more than a variable does, so it wins. */
static bool add_claims_from_variables(struct request *request, struct error *err)
{
    const struct config_auth *auth = &request->app->config->auth;
    struct caller *caller = &request->caller;
    if (caller->tenant == NULL && auth->tenant_variable != NULL)
        caller->tenant = request_variable(request, auth->tenant_variable);
    if (caller->tenant != NULL && !text_is_clean(caller->tenant, strlen(caller->tenant)))
        return fail(err, ERROR_DENIED, "The tenant of your sign-in is not valid UTF-8.");

    const char *roles = caller->roles.count == 0 && auth->roles_variable != NULL
                            ? request_variable(request, auth->roles_variable)
                            : NULL;
    if (roles != NULL && !text_is_clean(roles, strlen(roles)))
        return fail(err, ERROR_DENIED, "The roles of your sign-in are not valid UTF-8.");
    return roles == NULL || text_split(request->chat.arena, roles, ',', &caller->roles) ||
           fail_memory(err);
}

static bool identify_remote_user(struct request *request, struct error *err)
{
    const char *name = request_variable(request, "REMOTE_USER");
    if (name == NULL)
        return fail_anonymous(err, "the web server set no REMOTE_USER");
    /* nginx fills REMOTE_USER from any Basic header, checked or not. */
    if (request_variable(request, "AUTH_TYPE") == NULL)
        return fail_anonymous(err, "REMOTE_USER is not trusted without AUTH_TYPE");
    if (!text_is_clean(name, strlen(name)))
        return fail_anonymous(err, "REMOTE_USER is not valid UTF-8");
    request->caller = app_caller(request->app, name);
    return add_claims_from_variables(request, err);
}

bool auth_identify(struct request *request, struct error *err)
{
    const struct config_auth *auth = &request->app->config->auth;
    if (request->serve_user != NULL)
        request->caller = app_caller(request->app, request->serve_user);
    else if (!(auth->mode == AUTH_JWT ? bearer_identify : identify_remote_user)(request, err))
        return false;
    if (!app_admits(request->app, &request->caller))
        return fail(err, ERROR_DENIED, "Your sign-in has no role that admits you to this service.");
    return true;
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

bool auth_check_origin(const struct request *request, struct error *err)
{
    const char *origin = request_variable(request, "HTTP_ORIGIN");
    const char *site = request_variable(request, "HTTP_SEC_FETCH_SITE");
    if (origin != NULL && strings_contain(request->app->config->auth.allowed_origins, origin))
        return true;
    /* The browser's own verdict holds even where a proxy has rewritten Host. */
    if (site != NULL ? strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0
                     : origin == NULL || is_own_origin(request, origin))
        return true;
    error_set(err, ERROR_DENIED, "Requests from another site cannot change anything here.");
    error_detail(err, "origin %s is not in allowed-origins", origin != NULL ? origin : "(none)");
    return false;
}

bool auth_check_host(const struct request *request, struct error *err)
{
    static const char *const loopback_names[] = { "localhost", "127.0.0.1", "[::1]" };
    if (request->serve_user == NULL)
        return true;
    const char *host = request_variable(request, "HTTP_HOST");
    for (size_t i = 0; host != NULL && i < COUNT_OF(loopback_names); i++) {
        size_t size = strlen(loopback_names[i]);
        if (strncasecmp(host, loopback_names[i], size) == 0 &&
            (host[size] == '\0' || host[size] == ':'))
            return true;
    }
    return fail(err, ERROR_DENIED, "This server answers only to localhost and 127.0.0.1.");
}
