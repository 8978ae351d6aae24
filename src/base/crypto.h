/* Random ids and digests, from libcrypto. Safe in any thread; false means that the library failed.
 */
#ifndef BASE_CRYPTO_H
#define BASE_CRYPTO_H

#include "base/arena.h"

enum { CRYPTO_DIGEST_TEXT_SIZE = 65 };

/* Fills `text` with `size - 1` random hexadecimal digits, at most 64, and a NUL. */
MUST_CHECK bool crypto_random_hex(char *text, size_t size);

/* SHA-256 in hexadecimal. */
MUST_CHECK bool crypto_digest(const void *bytes, size_t size, char text[CRYPTO_DIGEST_TEXT_SIZE]);

/* The digest of a list of strings. No other list gives the same bytes to the hash, and a NULL item
 * differs from an empty one. */
MUST_CHECK bool crypto_digest_list(const char *const *items, size_t count,
                                   char text[CRYPTO_DIGEST_TEXT_SIZE]);

/* A NUL-terminated copy that is wiped when the arena is freed, or NULL without memory. */
char *crypto_keep_secret(struct arena *arena, const void *bytes, size_t size);

#endif
