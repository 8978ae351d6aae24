/* Signs what a fuzzer never could. The arena owns the results. */
#ifndef FUZZ_TOKEN_H
#define FUZZ_TOKEN_H

#include "base/signature.h"

#define TOKEN_SECRET "0123456789abcdef0123456789abcdef"

/* HMAC-SHA256 under TOKEN_SECRET. */
struct octets token_hmac(struct arena *arena, const void *bytes, size_t size);

/* A JWT with an HS256 signature, whatever its header and claims hold. */
const char *token_sign(struct arena *arena, const char *header, const char *claims);

#endif
