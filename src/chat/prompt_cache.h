/* Keeps the prompts of the first few sets of roles that ask. Each is then built once, and an open
 * stream costs the same whatever the size of the schema. Any thread may use it. */
#ifndef CHAT_PROMPT_CACHE_H
#define CHAT_PROMPT_CACHE_H

#include "chat/prompt.h"

/* The arena owns it. NULL without memory. */
struct prompt_cache *prompt_cache_new(struct arena *arena);

/* The prompt of a caller like this one, which lives as long as the cache; or NULL. */
const struct prompt *prompt_cache_find(struct prompt_cache *cache, const struct caller *caller);

/* If it keeps the prompt, it takes `arena`, which holds all of that, and is true. */
MUST_CHECK bool prompt_cache_keep(struct prompt_cache *cache, const struct caller *caller,
                                  const struct prompt *prompt, struct arena *arena);

#endif
