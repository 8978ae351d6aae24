/* The size of an encrypted value, which loading and writing must agree on. data/cipher.h describes
 * the form. No state. */
#ifndef SCHEMA_ENVELOPE_H
#define SCHEMA_ENVELOPE_H

#include "config/config.h"

#define ENVELOPE_VERSION "tc1"

/* The characters that `size` bytes of plaintext take once they are sealed with `key`. */
size_t envelope_size(const struct config_key *key, size_t size);

#endif
