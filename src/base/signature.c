/* Keys are built as DER, which every version of OpenSSL and LibreSSL reads in the same way. */
#include "base/signature.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/x509.h>
#include <string.h>

enum {
    DIGEST_SIZE = 32,
    SHORTEST_SECRET = 32,
    P256_SIZE = 32,
    FEWEST_RSA_BITS = 2048,
    LONGEST_INTEGER = 2048, /* in bytes */
};

enum algorithm { HS256, RS256, ES256 };

struct signature_key {
    enum algorithm algorithm;
    const char *secret;
    EVP_PKEY *public_key;
};

/* A P-256 SubjectPublicKeyInfo, up to the x and y of its point. */
static const unsigned char p256_prefix[] = { 0x30, 0x59, 0x30, 0x13, 0x06, 0x07, 0x2a, 0x86, 0x48,
                                             0xce, 0x3d, 0x02, 0x01, 0x06, 0x08, 0x2a, 0x86, 0x48,
                                             0xce, 0x3d, 0x03, 0x01, 0x07, 0x03, 0x42, 0x00, 0x04 };

static void drop_public_key(void *key)
{
    EVP_PKEY_free(key);
}

static bool is_p256(EVP_PKEY *key)
{
    unsigned char *der = NULL;
    bool fits = i2d_PUBKEY(key, &der) == (int)sizeof p256_prefix + 2 * P256_SIZE &&
                memcmp(der, p256_prefix, sizeof p256_prefix) == 0;
    OPENSSL_free(der);
    return fits;
}

/* Takes `public_key`, which may be NULL. */
static const struct signature_key *adopt(struct arena *arena, EVP_PKEY *public_key)
{
    bool owned = arena_own(arena, public_key, drop_public_key) != NULL;
    bool is_rsa = owned && EVP_PKEY_base_id(public_key) == EVP_PKEY_RSA;
    bool is_strong =
        owned && (is_rsa ? EVP_PKEY_bits(public_key) >= FEWEST_RSA_BITS : is_p256(public_key));
    /* What is left in the thread's queue would be blamed on its next TLS call. */
    ERR_clear_error();
    struct signature_key *key = is_strong ? arena_alloc(arena, sizeof *key) : NULL;
    if (key != NULL)
        *key = (struct signature_key){ is_rsa ? RS256 : ES256, NULL, public_key };
    return key;
}

/* The DER of a sequence of two integers, which is the form of an RSA key and of an ECDSA signature
 * alike. Gives its size, or 0; the caller frees it with OPENSSL_free(). */
static int encode_pair(struct octets first, struct octets second, unsigned char **der_out)
{
    *der_out = NULL;
    if (first.size > LONGEST_INTEGER || second.size > LONGEST_INTEGER)
        return 0;
    ECDSA_SIG *pair = ECDSA_SIG_new();
    BIGNUM *a = BN_bin2bn(first.bytes, (int)first.size, NULL);
    BIGNUM *b = BN_bin2bn(second.bytes, (int)second.size, NULL);
    int size = 0;
    if (pair != NULL && a != NULL && b != NULL && ECDSA_SIG_set0(pair, a, b) == 1) {
        size = i2d_ECDSA_SIG(pair, der_out);
    } else {
        BN_free(a);
        BN_free(b);
    }
    ECDSA_SIG_free(pair);
    return size > 0 ? size : 0;
}

const struct signature_key *signature_secret_key(struct arena *arena, const char *secret)
{
    struct signature_key *key =
        strlen(secret) >= SHORTEST_SECRET ? arena_alloc(arena, sizeof *key) : NULL;
    if (key != NULL)
        *key = (struct signature_key){ HS256, secret, NULL };
    return key;
}

const struct signature_key *signature_rsa_key(struct arena *arena, struct octets modulus,
                                              struct octets exponent)
{
    unsigned char *der;
    int size = encode_pair(modulus, exponent, &der);
    const unsigned char *at = der;
    EVP_PKEY *key = size > 0 ? d2i_PublicKey(EVP_PKEY_RSA, NULL, &at, size) : NULL;
    OPENSSL_free(der);
    return adopt(arena, key);
}

const struct signature_key *signature_p256_key(struct arena *arena, struct octets x,
                                               struct octets y)
{
    unsigned char der[sizeof p256_prefix + P256_SIZE + P256_SIZE];
    if (x.size != P256_SIZE || y.size != P256_SIZE)
        return NULL;
    memcpy(der, p256_prefix, sizeof p256_prefix);
    memcpy(der + sizeof p256_prefix, x.bytes, P256_SIZE);
    memcpy(der + sizeof p256_prefix + P256_SIZE, y.bytes, P256_SIZE);
    const unsigned char *at = der;
    /* This refuses a point that is not on the curve. */
    return adopt(arena, d2i_PUBKEY(NULL, &at, sizeof der));
}

static EVP_PKEY *decode_block(const char *label, const unsigned char *der, long size)
{
    if (strcmp(label, PEM_STRING_RSA_PUBLIC) == 0)
        return d2i_PublicKey(EVP_PKEY_RSA, NULL, &der, size);
    if (strcmp(label, PEM_STRING_X509) != 0)
        return d2i_PUBKEY(NULL, &der, size);
    X509 *certificate = d2i_X509(NULL, &der, size);
    EVP_PKEY *key = certificate != NULL ? X509_get_pubkey(certificate) : NULL;
    X509_free(certificate);
    return key;
}

static EVP_PKEY *read_pem(const char *text)
{
    char *label = NULL, *headers = NULL;
    unsigned char *der = NULL;
    long size;
    BIO *input = BIO_new_mem_buf(text, -1);
    EVP_PKEY *key = input != NULL && PEM_read_bio(input, &label, &headers, &der, &size) == 1
                        ? decode_block(label, der, size)
                        : NULL;
    OPENSSL_free(label);
    OPENSSL_free(headers);
    OPENSSL_free(der);
    BIO_free(input);
    return key;
}

const struct signature_key *signature_pem_key(struct arena *arena, const char *text,
                                              const char **fault_out)
{
    const char *first = strstr(text, "-----BEGIN");
    EVP_PKEY *key = NULL;
    if (strstr(text, "PRIVATE KEY-----") != NULL)
        *fault_out = "a private key";
    else if (first != NULL && strstr(first + 1, "-----BEGIN") != NULL)
        *fault_out = "several keys or certificates";
    else if ((key = read_pem(text)) == NULL)
        *fault_out = "no key in PEM form";
    else
        *fault_out = "a key that is neither RSA of at least 2048 bits nor P-256";
    return adopt(arena, key);
}

const char *signature_algorithm(const struct signature_key *key)
{
    static const char *const names[] = { [HS256] = "HS256", [RS256] = "RS256", [ES256] = "ES256" };
    return names[key->algorithm];
}

static bool hmac_matches(const char *secret, struct octets message, struct octets signature)
{
    unsigned char expected[DIGEST_SIZE];
    return signature.size == sizeof expected &&
           HMAC(EVP_sha256(), secret, (int)strlen(secret), message.bytes, message.size, expected,
                NULL) != NULL &&
           CRYPTO_memcmp(expected, signature.bytes, sizeof expected) == 0;
}

static bool public_key_matches(EVP_PKEY *key, struct octets message, struct octets signature)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool matches =
        context != NULL && EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
        EVP_DigestVerify(context, signature.bytes, signature.size, message.bytes, message.size) ==
            1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return matches;
}

static bool ecdsa_matches(EVP_PKEY *key, struct octets message, struct octets signature)
{
    if (signature.size != P256_SIZE + P256_SIZE)
        return false;
    unsigned char *der;
    int size = encode_pair((struct octets){ signature.bytes, P256_SIZE },
                           (struct octets){ signature.bytes + P256_SIZE, P256_SIZE }, &der);
    bool matches =
        size > 0 && public_key_matches(key, message, (struct octets){ der, (size_t)size });
    OPENSSL_free(der);
    return matches;
}

bool signature_matches(const struct signature_key *key, struct octets message,
                       struct octets signature)
{
    if (key->algorithm == HS256)
        return hmac_matches(key->secret, message, signature);
    if (key->algorithm == ES256)
        return ecdsa_matches(key->public_key, message, signature);
    return public_key_matches(key->public_key, message, signature);
}
