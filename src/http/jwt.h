/* JSON Web Tokens, as pure functions of their arguments: no clock, file or network. The arena owns
 * all results, which belong to one thread. A token that will not do is ERROR_UNAUTHENTICATED, with
 * a detail that says why and quotes nothing from it. */
#ifndef HTTP_JWT_H
#define HTTP_JWT_H

#include "base/js.h"
#include "base/signature.h"
#include "config/config.h"
#include "data/caller.h"

#define JWT_LONGEST (16 * KIB)

enum { JWT_LEEWAY = 60 }; /* seconds by which the issuer's clock may differ */

/* Nothing in it can be trusted until its signature has passed. */
struct jwt {
    const char *algorithm;
    const char *key_id; /* or NULL */
    struct json_object *claims;
    struct octets signed_part; /* borrowed from the token */
    struct octets signature;
};

/* Takes any bytes. */
MUST_CHECK bool jwt_parse(struct arena *arena, const char *bytes, size_t size, struct jwt *jwt_out,
                          struct error *err);

MUST_CHECK bool jwt_check_signature(const struct jwt *jwt, const struct signature_key *key,
                                    struct error *err);

/* The same with the token's key among `keys`, an array of JWKs that may hold anything. */
MUST_CHECK bool jwt_check_signature_among(const struct jwt *jwt, struct json_object *keys,
                                          struct arena *arena, struct error *err);

/* For a token whose signature has passed: checks its claims at `now`, in seconds since 1970, and
 * says who it is for. A tenant or roles of the wrong type are ERROR_DENIED. */
MUST_CHECK bool jwt_read_caller(const struct jwt *jwt, const struct config_jwt *settings,
                                int64_t now, struct arena *arena, struct caller *caller_out,
                                struct error *err);

#endif
