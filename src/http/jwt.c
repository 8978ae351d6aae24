#include "http/jwt.h"

#include "base/crypto.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static bool refuse(struct error *err, const char *cause)
{
    error_set(err, ERROR_UNAUTHENTICATED, "Your sign-in is not valid, or has expired.");
    error_detail(err, "the token %s", cause);
    return false;
}

static bool is_text(struct json_object *value, const char *expected)
{
    const char *text = js_as_text(value);
    return text != NULL && strcmp(text, expected) == 0;
}

static bool has_member(struct json_object *object, const char *key)
{
    return json_object_object_get_ex(object, key, NULL);
}

static bool decode(struct arena *arena, const char *start, const char *end, struct octets *out,
                   struct error *err)
{
    out->bytes = crypto_from_base64url(arena, start, (size_t)(end - start), &out->size);
    if (out->bytes != NULL)
        return true;
    return errno == EINVAL ? refuse(err, "has a part that is not base64url") : fail_memory(err);
}

/* json-c ends a member's name at a NUL, so "sub\u0000x" would pass for "sub". */
static bool escapes_nul(const char *json)
{
    for (const char *at = json; (at = strchr(at, '\\')) != NULL && at[1] != '\0'; at += 2)
        if (text_starts_with(at + 1, "u0000"))
            return true;
    return false;
}

static bool decode_object(struct arena *arena, const char *start, const char *end,
                          struct json_object **object_out, struct error *err)
{
    struct octets part;
    if (!decode(arena, start, end, &part, err))
        return false;
    const char *json = (const char *)part.bytes;
    if (!js_parse_object(arena, "A part", json, part.size, object_out, err))
        return err->code != ERROR_INTERNAL && refuse(err, "has a part that is not a JSON object");
    return !escapes_nul(json) || refuse(err, "holds a NUL");
}

/* Headers that bring or point to a key (jwk, jku, x5c, x5u) are never read. */
bool jwt_parse(struct arena *arena, const char *bytes, size_t size, struct jwt *jwt_out,
               struct error *err)
{
    if (size > JWT_LONGEST)
        return refuse(err, "is over 16 KiB");
    const char *end = bytes + size;
    const char *first = memchr(bytes, '.', size);
    const char *second = first != NULL ? memchr(first + 1, '.', (size_t)(end - first - 1)) : NULL;
    if (second == NULL || memchr(second + 1, '.', (size_t)(end - second - 1)) != NULL)
        return refuse(err, "does not have three parts");

    struct json_object *header;
    struct jwt jwt = { .signed_part = { (const unsigned char *)bytes, (size_t)(second - bytes) } };
    if (!decode_object(arena, bytes, first, &header, err) ||
        !decode_object(arena, first + 1, second, &jwt.claims, err) ||
        !decode(arena, second + 1, end, &jwt.signature, err))
        return false;
    jwt.algorithm = js_member_text(header, "alg");
    jwt.key_id = js_member_text(header, "kid");
    static const char *const algorithms[] = { "HS256", "RS256", "ES256" };
    if (jwt.algorithm == NULL || !strings_contain(STRINGS_OF(algorithms), jwt.algorithm))
        return refuse(err, "has an alg other than HS256, RS256 or ES256");
    if (jwt.key_id == NULL && has_member(header, "kid"))
        return refuse(err, "has a kid that is not a string");
    if (has_member(header, "crit"))
        return refuse(err, "has a crit header");
    *jwt_out = jwt;
    return true;
}

bool jwt_check_signature(const struct jwt *jwt, const struct signature_key *key, struct error *err)
{
    if (strcmp(jwt->algorithm, signature_algorithm(key)) != 0)
        return refuse(err, "has an alg that does not fit the key");
    return signature_matches(key, jwt->signed_part, jwt->signature) ||
           refuse(err, "has a signature that does not match");
}

static bool read_number(struct json_object *jwk, const char *name, struct arena *arena,
                        struct octets *out)
{
    const char *text = js_member_text(jwk, name);
    out->bytes = text != NULL ? crypto_from_base64url(arena, text, strlen(text), &out->size) : NULL;
    return out->bytes != NULL;
}

/* NULL if the entry is not for this token, or cannot be used. None ever becomes an HMAC secret. */
static const struct signature_key *key_for(const struct jwt *jwt, struct json_object *jwk,
                                           struct arena *arena)
{
    if ((jwt->key_id != NULL && !js_member_is(jwk, "kid", jwt->key_id)) ||
        (has_member(jwk, "use") && !js_member_is(jwk, "use", "sig")) ||
        (has_member(jwk, "alg") && !js_member_is(jwk, "alg", jwt->algorithm)))
        return NULL;
    struct octets a, b;
    if (strcmp(jwt->algorithm, "RS256") == 0 && js_member_is(jwk, "kty", "RSA") &&
        read_number(jwk, "n", arena, &a) && read_number(jwk, "e", arena, &b))
        return signature_rsa_key(arena, a, b);
    if (strcmp(jwt->algorithm, "ES256") == 0 && js_member_is(jwk, "kty", "EC") &&
        js_member_is(jwk, "crv", "P-256") && read_number(jwk, "x", arena, &a) &&
        read_number(jwk, "y", arena, &b))
        return signature_p256_key(arena, a, b);
    return NULL;
}

bool jwt_check_signature_among(const struct jwt *jwt, struct json_object *keys, struct arena *arena,
                               struct error *err)
{
    const struct signature_key *found = NULL;
    for (size_t i = 0; i < js_count(keys) && (found == NULL || jwt->key_id == NULL); i++) {
        const struct signature_key *key = key_for(jwt, js_item(keys, i), arena);
        if (key != NULL && found != NULL)
            return refuse(err, "has no kid, and several keys from jwks-url fit it");
        found = key != NULL ? key : found;
    }
    if (found == NULL)
        return refuse(err, "fits no key from jwks-url");
    return jwt_check_signature(jwt, found, err);
}

/* Leaves `seconds` alone if the claim is absent. False if it is not a number. */
static bool read_time(struct json_object *claims, const char *name, double *seconds)
{
    struct json_object *value;
    if (!json_object_object_get_ex(claims, name, &value))
        return true;
    *seconds = json_object_get_double(value);
    return json_object_is_type(value, json_type_int) ||
           (json_object_is_type(value, json_type_double) && isfinite(*seconds));
}

static bool check_times(struct json_object *claims, int64_t now, struct error *err)
{
    double expires = 0, starts = 0, issued = 0;
    if (!has_member(claims, "exp"))
        return refuse(err, "has no exp");
    if (!read_time(claims, "exp", &expires) || !read_time(claims, "nbf", &starts) ||
        !read_time(claims, "iat", &issued))
        return refuse(err, "has an exp, nbf or iat that is not a number");
    if (expires <= (double)now - JWT_LEEWAY)
        return refuse(err, "has expired");
    if (starts > (double)now + JWT_LEEWAY || issued > (double)now + JWT_LEEWAY)
        return refuse(err, "has an nbf or iat in the future; check both clocks");
    return true;
}

static bool names_audience(struct json_object *claim, const char *audience)
{
    for (size_t i = 0; i < js_count(claim); i++)
        if (is_text(js_item(claim, i), audience))
            return true;
    return is_text(claim, audience);
}

static bool fail_form(struct error *err, const char *what, const char *claim, const char *form)
{
    error_set(err, ERROR_DENIED,
              "Your sign-in gives its %s in a form that this service cannot use.", what);
    error_detail(err, "the token's claim %s must be %s", claim, form);
    return false;
}

static bool read_tenant(struct caller *caller, const char *name, struct error *err)
{
    struct json_object *claim = js_at_path(caller->claims, name);
    caller->tenant = caller_claim_text(claim);
    return caller->tenant != NULL || claim == NULL || is_text(claim, "") ||
           fail_form(err, "tenant", name, "a string or an integer");
}

/* A string is one role. Splitting it could turn "former admin" into "admin". */
static bool read_roles(struct caller *caller, const char *name, struct arena *arena,
                       struct error *err)
{
    struct json_object *claim = js_at_path(caller->claims, name);
    bool is_list = json_object_is_type(claim, json_type_array);
    size_t count = is_list ? js_count(claim) : claim != NULL;
    const char **roles = arena_array(arena, count, sizeof *roles);
    if (roles == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        roles[i] = js_as_text(is_list ? js_item(claim, i) : claim);
        if (roles[i] == NULL)
            return fail_form(err, "roles", name, "a string or an array of strings");
    }
    caller->roles = (struct strings){ roles, count };
    return true;
}

bool jwt_read_caller(const struct jwt *jwt, const struct config_jwt *settings, int64_t now,
                     struct arena *arena, struct caller *caller_out, struct error *err)
{
    struct json_object *claims = jwt->claims;
    struct caller caller = { .user = js_member_text(claims, "sub"), .claims = claims };
    if (!check_times(claims, now, err))
        return false;
    if (settings->issuer != NULL && !js_member_is(claims, "iss", settings->issuer))
        return refuse(err, "has an iss that is not exactly the issuer, trailing slash included");
    if (settings->audience != NULL &&
        !names_audience(json_object_object_get(claims, "aud"), settings->audience))
        return refuse(err, "has no aud that names the audience");
    if (caller.user == NULL || caller.user[0] == '\0')
        return refuse(err, "has no sub that is a string");
    if (!read_tenant(&caller, settings->tenant_claim, err) ||
        !read_roles(&caller, settings->roles_claim, arena, err))
        return false;
    *caller_out = caller;
    return true;
}
