#include "token.h"

#include "base/crypto.h"
#include "fuzz.h"

#include <openssl/hmac.h>
#include <string.h>

struct octets token_hmac(struct arena *arena, const void *bytes, size_t size)
{
    unsigned char *digest = arena_alloc(arena, EVP_MAX_MD_SIZE);
    unsigned digest_size;
    require(HMAC(EVP_sha256(), TOKEN_SECRET, (int)strlen(TOKEN_SECRET), bytes, size, digest,
                 &digest_size) != NULL);
    return (struct octets){ digest, digest_size };
}

static const char *to_base64url(struct arena *arena, const void *bytes, size_t size)
{
    char *text = crypto_to_base64(arena, bytes, size);
    text[strcspn(text, "=")] = '\0';
    for (char *at = text; (at = strpbrk(at, "+/")) != NULL;)
        *at = *at == '+' ? '-' : '_';
    return text;
}

const char *token_sign(struct arena *arena, const char *header, const char *claims)
{
    const char *covered = arena_printf(arena, "%s.%s", to_base64url(arena, header, strlen(header)),
                                       to_base64url(arena, claims, strlen(claims)));
    struct octets signature = token_hmac(arena, covered, strlen(covered));
    return arena_printf(arena, "%s.%s", covered,
                        to_base64url(arena, signature.bytes, signature.size));
}
