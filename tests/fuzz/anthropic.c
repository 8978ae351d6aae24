#include "provider.h"

#include "llm/anthropic.h"

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    fuzz_provider(&anthropic_provider, arena, bytes, size);
}
