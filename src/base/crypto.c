#include "base/crypto.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <string.h>

enum { DIGEST_SIZE = 32 };

struct secret {
    size_t size;
    char bytes[];
};

static void write_hex(const unsigned char *bytes, char *text, size_t digits)
{
    for (size_t i = 0; i < digits; i++)
        text[i] = "0123456789abcdef"[i % 2 == 0 ? bytes[i / 2] >> 4 : bytes[i / 2] & 0xF];
    text[digits] = '\0';
}

bool crypto_random_hex(char *text, size_t size)
{
    unsigned char bytes[DIGEST_SIZE];
    if (size == 0 || size / 2 > sizeof bytes || RAND_bytes(bytes, sizeof bytes) != 1)
        return false;
    write_hex(bytes, text, size - 1);
    return true;
}

bool crypto_digest(const void *bytes, size_t size, char text[CRYPTO_DIGEST_TEXT_SIZE])
{
    unsigned char digest[DIGEST_SIZE];
    if (EVP_Digest(bytes, size, digest, NULL, EVP_sha256(), NULL) != 1)
        return false;
    write_hex(digest, text, CRYPTO_DIGEST_TEXT_SIZE - 1);
    return true;
}

bool crypto_digest_list(const char *const *items, size_t count, char text[CRYPTO_DIGEST_TEXT_SIZE])
{
    unsigned char digest[DIGEST_SIZE];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context != NULL && EVP_DigestInit_ex(context, EVP_sha256(), NULL) == 1;
    for (size_t i = 0; ok && i < count; i++) {
        ok = EVP_DigestUpdate(context, items[i] != NULL ? "+" : "-", 1) == 1;
        if (ok && items[i] != NULL)
            ok = EVP_DigestUpdate(context, items[i], strlen(items[i]) + 1) == 1;
    }
    ok = ok && EVP_DigestFinal_ex(context, digest, NULL) == 1;
    EVP_MD_CTX_free(context);
    if (ok)
        write_hex(digest, text, CRYPTO_DIGEST_TEXT_SIZE - 1);
    return ok;
}

static void wipe_secret(void *object)
{
    struct secret *secret = object;
    OPENSSL_cleanse(secret->bytes, secret->size);
}

char *crypto_keep_secret(struct arena *arena, const void *bytes, size_t size)
{
    struct secret *secret = arena_alloc(arena, sizeof *secret + size + 1);
    if (arena_own(arena, secret, wipe_secret) == NULL)
        return NULL;
    secret->size = size;
    return memcpy(secret->bytes, bytes, size);
}
