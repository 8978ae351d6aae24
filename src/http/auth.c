#include "http/auth.h"

#include "http/bearer.h"

#include <string.h>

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
