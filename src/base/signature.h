/* Checks signatures made with SHA-256, through libcrypto. A key fixes its algorithm, so none can be
 * made to serve as another kind. Any thread may use a key; the arena given owns it. */
#ifndef BASE_SIGNATURE_H
#define BASE_SIGNATURE_H

#include "base/arena.h"

struct octets {
    const unsigned char *bytes;
    size_t size;
};

struct signature_key;

/* Each gives NULL for a key that is malformed or too weak, or without memory. Numbers are unsigned
 * and big-endian. The secret is borrowed. */
const struct signature_key *signature_secret_key(struct arena *arena, const char *secret);
const struct signature_key *signature_rsa_key(struct arena *arena, struct octets modulus,
                                              struct octets exponent);
const struct signature_key *signature_p256_key(struct arena *arena, struct octets x,
                                               struct octets y);

/* From one PEM public key or certificate. With NULL, `fault_out` says what the text holds. */
const struct signature_key *signature_pem_key(struct arena *arena, const char *text,
                                              const char **fault_out);

/* "HS256", "RS256" or "ES256". */
const char *signature_algorithm(const struct signature_key *key);

/* An ES256 signature is the 64 bytes of r and s. Any failure counts as a mismatch. */
MUST_CHECK bool signature_matches(const struct signature_key *key, struct octets message,
                                  struct octets signature);

#endif
