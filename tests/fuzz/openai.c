#include "provider.h"

#include "llm/openai.h"

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    fuzz_provider(&openai_provider, arena, bytes, size);
}
