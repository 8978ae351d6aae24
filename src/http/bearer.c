#include "http/bearer.h"

#include "base/text.h"
#include "http/jwks.h"
#include "http/response.h"

#include <string.h>
#include <time.h>

struct token {
    const char *bytes;
    size_t size; /* 0 if there is none */
};

static struct token from_header(const struct request *request)
{
    static const char scheme[] = "Bearer ";
    const char *header = request_variable(request, "HTTP_AUTHORIZATION");
    /* Where Apache passes the header on only through a rewrite rule. */
    if (header == NULL)
        header = request_variable(request, "REDIRECT_HTTP_AUTHORIZATION");
    if (header == NULL || !text_starts_nocase(header, scheme))
        return (struct token){ 0 };
    header += strlen(scheme);
    header += strspn(header, " ");
    return (struct token){ header, strlen(header) };
}

/* Of several with that name, browsers send first the one whose path is nearest. */
static struct token from_cookie(const struct request *request, const char *name)
{
    const char *at = name != NULL ? request_variable(request, "HTTP_COOKIE") : NULL;
    for (; at != NULL && *at != '\0'; at += strcspn(at, ";")) {
        at += strspn(at, "; \t");
        if (!text_starts_with(at, name) || at[strlen(name)] != '=')
            continue;
        at += strlen(name) + 1;
        at += *at == '"';
        return (struct token){ at, strcspn(at, "\"; \t") };
    }
    return (struct token){ 0 };
}

static bool verify(struct request *request, struct token token, struct error *err)
{
    const struct config *config = request->app->config;
    const struct config_jwt *settings = &config->auth.jwt;
    struct arena *arena = request->chat.arena;
    struct jwt jwt;
    return jwt_parse(arena, token.bytes, token.size, &jwt, err) &&
           (settings->jwks_url != NULL
                ? jwks_check_signature(config, &jwt, request->chat.job, arena, err)
                : jwt_check_signature(&jwt, settings->key, err)) &&
           jwt_read_caller(&jwt, settings, (int64_t)time(NULL), arena, &request->caller, err);
}

bool bearer_identify(struct request *request, struct error *err)
{
    const char *cookie = request->app->config->auth.jwt.cookie;
    struct token token = from_header(request);
    if (token.size == 0)
        token = from_cookie(request, cookie);
    if (token.size == 0) {
        response_header(request, "WWW-Authenticate", "Bearer");
        error_set(err, ERROR_UNAUTHENTICATED, "You are not signed in.");
        error_detail(err, "no bearer token%s came; Apache drops the header without CGIPassAuth On",
                     cookie != NULL ? " or jwt-cookie" : "");
        return false;
    }
    if (verify(request, token, err))
        return true;
    if (err->code == ERROR_UNAUTHENTICATED)
        response_header(request, "WWW-Authenticate", "Bearer error=\"invalid_token\"");
    return false;
}
