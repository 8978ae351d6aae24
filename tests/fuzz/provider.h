/* The fuzzing of a provider, from the bytes of its response to the request that replays its turn.
 * An input that starts with three digits is a response of that status. Any other is a stream. */
#ifndef FUZZ_PROVIDER_H
#define FUZZ_PROVIDER_H

#include "fuzz.h"
#include "llm/attempt.h"

void fuzz_provider(const struct llm_provider *provider, struct arena *arena, const char *bytes,
                   size_t size);

#endif
