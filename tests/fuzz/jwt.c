/* The input is tried as a token. Its first two lines are then signed, as a header and claims, and
 * the rest is a set of keys such as jwks-url gives. */
#include "fuzz.h"

#include "http/jwt.h"
#include "token.h"

#include <string.h>

enum { NOW = 1000000 };

static const struct config_jwt settings = {
    .issuer = "i", .audience = "a", .tenant_claim = "org.id", .roles_claim = "roles"
};

static bool is_refusal(const struct error *err)
{
    return err->code == ERROR_DENIED || is_error(err, ERROR_UNAUTHENTICATED);
}

static bool verifies(struct arena *arena, const char *bytes, size_t size, struct jwt *jwt)
{
    struct error err;
    bool verified = jwt_parse(arena, bytes, size, jwt, &err) &&
                    jwt_check_signature(jwt, signature_secret_key(arena, TOKEN_SECRET), &err);
    require(verified ? strcmp(jwt->algorithm, "HS256") == 0 : is_refusal(&err));
    return verified;
}

static void check_caller(struct arena *arena, const struct jwt *jwt)
{
    struct caller caller;
    struct error err;
    if (!jwt_read_caller(jwt, &settings, NOW, arena, &caller, &err)) {
        require(is_refusal(&err));
        return;
    }
    require(is_clean(caller.user) && caller.user[0] != '\0');
    require(caller.tenant == NULL || (is_clean(caller.tenant) && caller.tenant[0] != '\0'));
    for (size_t i = 0; i < caller.roles.count; i++)
        require(is_clean(caller.roles.items[i]));
    require(json_object_get_double(json_object_object_get(jwt->claims, "exp")) > NOW - JWT_LEEWAY);
    require_same(js_member_text(jwt->claims, "iss"), settings.issuer);
}

/* No public key made the signature, whatever the header calls it. */
static void check_against_keys(struct arena *arena, const char *token, const char *key_set)
{
    struct json_object *keys;
    struct jwt jwt;
    struct error err;
    if (!js_parse_container(arena, "The keys", key_set, strlen(key_set), &keys, &err) ||
        !jwt_parse(arena, token, strlen(token), &jwt, &err))
        return;
    require(!jwt_check_signature_among(&jwt, keys, arena, &err) && is_refusal(&err));
}

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    struct jwt jwt;
    struct strings lines;
    require(!verifies(arena, bytes, size, &jwt));
    require(text_split(arena, arena_copy(arena, bytes, size), '\n', &lines));
    if (lines.count < 2)
        return;
    char *token = arena_strdup(arena, token_sign(arena, lines.items[0], lines.items[1]));
    if (lines.count > 2)
        check_against_keys(arena, token, lines.items[2]);
    if (!verifies(arena, token, strlen(token), &jwt))
        return;
    check_caller(arena, &jwt);
    char *changed = &token[size * size % strlen(token)];
    *changed = *changed == 'A' ? 'B' : 'A';
    require(!verifies(arena, token, strlen(token), &jwt));
}
