/* Random ids, digests and encryption, from libcrypto. Safe in any thread; false means that the
 * library failed.
 */
#ifndef BASE_CRYPTO_H
#define BASE_CRYPTO_H

#include "base/arena.h"

enum { CRYPTO_DIGEST_TEXT_SIZE = 65, CRYPTO_KEY_SIZE = 32 };

/* Keeps the library from tearing itself down at exit, while threads may still be ending. Call it
 * before any other use. */
void crypto_outlive_exit(void);

/* Fills `text` with `size - 1` random hexadecimal digits, at most 64, and a NUL. */
MUST_CHECK bool crypto_random_hex(char *text, size_t size);

/* SHA-256 in hexadecimal. */
MUST_CHECK bool crypto_digest(const void *bytes, size_t size, char text[CRYPTO_DIGEST_TEXT_SIZE]);

/* The digest of a list of strings. No other list gives the same bytes to the hash, and a NULL item
 * differs from an empty one. */
MUST_CHECK bool crypto_digest_list(const char *const *items, size_t count,
                                   char text[CRYPTO_DIGEST_TEXT_SIZE]);

/* Whether the outside text `claimed` is the HMAC-SHA256 of the bytes, in lower-case hexadecimal.
 * The time taken does not tell how near it came. */
MUST_CHECK bool crypto_is_hex_hmac(const char *key, const void *bytes, size_t size,
                                   const char *claimed);

/* A NUL-terminated copy that is wiped when the arena is freed, or NULL without memory. */
char *crypto_keep_secret(struct arena *arena, const void *bytes, size_t size);

/* Erases a secret in a way that the compiler cannot drop. */
void crypto_wipe(void *bytes, size_t size);

/* The length of what crypto_seal() makes of `size` bytes. */
size_t crypto_sealed_size(size_t size);

/* AES-256-GCM under a fresh nonce, as the base64 of nonce, ciphertext and tag. `context` is
 * authenticated but not included. The arena owns the text; NULL on failure. */
const char *crypto_seal(struct arena *arena, const unsigned char key[CRYPTO_KEY_SIZE],
                        const char *context, const char *plaintext);

/* The reverse. If `sealed` was not made with this key and context, it succeeds with NULL. */
MUST_CHECK bool crypto_unseal(struct arena *arena, const unsigned char key[CRYPTO_KEY_SIZE],
                              const char *context, const char *sealed, const char **plaintext_out);

/* Standard base64 with padding. The arena owns the results, which end in an uncounted NUL.
 * Both give NULL without memory; decoding also does for any other text, with errno at EINVAL. */
char *crypto_to_base64(struct arena *arena, const void *bytes, size_t size);
unsigned char *crypto_from_base64(struct arena *arena, const char *text, size_t *size_out);

/* The same for base64url with no padding, in the one spelling that an encoder gives. */
unsigned char *crypto_from_base64url(struct arena *arena, const char *text, size_t length,
                                     size_t *size_out);

MUST_CHECK bool crypto_random(void *bytes, size_t size);

#endif
