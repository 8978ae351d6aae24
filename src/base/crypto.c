#include "base/crypto.h"

#include <errno.h>
#include <limits.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <string.h>

enum { DIGEST_SIZE = 32, NONCE_SIZE = 12, TAG_SIZE = 16 };

struct secret {
    size_t size;
    char bytes[];
};

void crypto_outlive_exit(void)
{
#ifdef OPENSSL_INIT_NO_ATEXIT
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
#endif
}

static void write_hex(const unsigned char *bytes, char *text, size_t digits)
{
    for (size_t i = 0; i < digits; i++)
        text[i] = "0123456789abcdef"[i % 2 == 0 ? bytes[i / 2] >> 4 : bytes[i / 2] & 0xF];
    text[digits] = '\0';
}

bool crypto_random(void *bytes, size_t size)
{
    return size <= INT_MAX && RAND_bytes(bytes, (int)size) == 1;
}

bool crypto_random_hex(char *text, size_t size)
{
    unsigned char bytes[DIGEST_SIZE];
    if (size == 0 || size / 2 > sizeof bytes || !crypto_random(bytes, sizeof bytes))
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

bool crypto_is_hex_hmac(const char *key, const void *bytes, size_t size, const char *claimed)
{
    unsigned char digest[DIGEST_SIZE];
    char text[CRYPTO_DIGEST_TEXT_SIZE];
    if (strlen(claimed) != sizeof text - 1 ||
        HMAC(EVP_sha256(), key, (int)strlen(key), bytes, size, digest, NULL) == NULL)
        return false;
    write_hex(digest, text, sizeof text - 1);
    return CRYPTO_memcmp(text, claimed, sizeof text - 1) == 0;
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

static size_t base64_size(size_t size)
{
    return (size + 2) / 3 * 4;
}

char *crypto_to_base64(struct arena *arena, const void *bytes, size_t size)
{
    char *text = size < INT_MAX / 2 ? arena_alloc(arena, base64_size(size) + 1) : NULL;
    if (text != NULL)
        EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
    return text;
}

unsigned char *crypto_from_base64(struct arena *arena, const char *text, size_t *size_out)
{
    size_t digits =
        strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    size_t padding = strspn(text + digits, "=");
    size_t length = digits + padding;
    if (text[length] != '\0' || length % 4 != 0 || padding > 2 || length > INT_MAX) {
        errno = EINVAL;
        return NULL;
    }
    unsigned char *bytes = arena_alloc(arena, length / 4 * 3 + 1);
    if (bytes == NULL || EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length) < 0) {
        errno = ENOMEM;
        return NULL;
    }
    *size_out = length / 4 * 3 - padding;
    bytes[*size_out] = '\0';
    return bytes;
}

unsigned char *crypto_from_base64url(struct arena *arena, const char *text, size_t length,
                                     size_t *size_out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    unsigned char *bytes = arena_alloc(arena, length / 4 * 3 + 3);
    if (bytes == NULL) {
        errno = ENOMEM;
        return NULL;
    }
    unsigned pending = 0, bits = 0;
    size_t size = 0, at = 0;
    for (; at < length; at++) {
        const char *digit = strchr(digits, text[at]);
        if (digit == NULL || *digit == '\0')
            break;
        pending = pending << 6 | (unsigned)(digit - digits);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            bytes[size++] = (unsigned char)(pending >> bits);
            pending &= (1U << bits) - 1;
        }
    }
    if (at < length || bits == 6 || pending != 0) {
        errno = EINVAL;
        return NULL;
    }
    *size_out = size;
    return bytes;
}

void crypto_wipe(void *bytes, size_t size)
{
    OPENSSL_cleanse(bytes, size);
}

size_t crypto_sealed_size(size_t size)
{
    return base64_size(NONCE_SIZE + size + TAG_SIZE);
}

/* Turns the `size` bytes after the nonce in `box` around in place, and writes or checks the tag
 * that follows them. */
static bool run_gcm(bool encrypting, const unsigned char *key, const char *context,
                    unsigned char *box, int size, bool *authentic_out)
{
    unsigned char *body = box + NONCE_SIZE;
    unsigned char *tag = body + size;
    int done;
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    bool ok = cipher != NULL &&
              EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), NULL, key, box, encrypting) == 1 &&
              EVP_CipherUpdate(cipher, NULL, &done, (const unsigned char *)context,
                               (int)strlen(context)) == 1 &&
              EVP_CipherUpdate(cipher, body, &done, body, size) == 1 &&
              (encrypting || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, TAG_SIZE, tag) == 1);
    *authentic_out = ok && EVP_CipherFinal_ex(cipher, tag, &done) == 1;
    if (encrypting)
        ok =
            *authentic_out && EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, TAG_SIZE, tag) == 1;
    EVP_CIPHER_CTX_free(cipher);
    return ok;
}

const char *crypto_seal(struct arena *arena, const unsigned char key[CRYPTO_KEY_SIZE],
                        const char *context, const char *plaintext)
{
    size_t size = strlen(plaintext);
    unsigned char *box = size < INT_MAX ? arena_alloc(arena, NONCE_SIZE + size + TAG_SIZE) : NULL;
    bool authentic;
    if (box == NULL || !crypto_random(box, NONCE_SIZE))
        return NULL;
    memcpy(box + NONCE_SIZE, plaintext, size + 1);
    if (!run_gcm(true, key, context, box, (int)size, &authentic))
        return NULL;
    return crypto_to_base64(arena, box, NONCE_SIZE + size + TAG_SIZE);
}

bool crypto_unseal(struct arena *arena, const unsigned char key[CRYPTO_KEY_SIZE],
                   const char *context, const char *sealed, const char **plaintext_out)
{
    size_t size;
    bool authentic;
    unsigned char *box = crypto_from_base64(arena, sealed, &size);
    *plaintext_out = NULL;
    if (box == NULL || size < NONCE_SIZE + TAG_SIZE)
        return box != NULL || errno == EINVAL;
    size -= NONCE_SIZE + TAG_SIZE;
    if (!run_gcm(false, key, context, box, (int)size, &authentic))
        return false;
    box[NONCE_SIZE + size] = '\0';
    if (authentic)
        *plaintext_out = (const char *)box + NONCE_SIZE;
    return true;
}
