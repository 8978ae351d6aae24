#include "chat/prompt_cache.h"

#include <pthread.h>
#include <string.h>

enum { MAX_PROMPTS = 16 };

/* It never changes once it is counted. */
struct entry {
    struct arena *arena;
    struct strings roles;
    bool unattended;
    struct prompt prompt;
};

struct prompt_cache {
    pthread_mutex_t mutex; /* guards the rest */
    struct entry entries[MAX_PROMPTS];
    size_t count;
};

static void drop_cache(void *object)
{
    struct prompt_cache *cache = object;
    while (cache->count > 0)
        arena_free(cache->entries[--cache->count].arena);
    pthread_mutex_destroy(&cache->mutex);
}

struct prompt_cache *prompt_cache_new(struct arena *arena)
{
    struct prompt_cache *cache = arena_alloc(arena, sizeof *cache);
    if (cache == NULL || pthread_mutex_init(&cache->mutex, NULL) != 0)
        return NULL;
    return arena_own(arena, cache, drop_cache);
}

/* These members, and `withheld`, are all of a caller that may shape a prompt. */
static bool is_for(const struct entry *entry, const struct caller *caller)
{
    bool same = entry->unattended == caller->unattended && caller->withheld.count == 0 &&
                entry->roles.count == caller->roles.count;
    for (size_t i = 0; same && i < entry->roles.count; i++)
        same = strcmp(entry->roles.items[i], caller->roles.items[i]) == 0;
    return same;
}

/* Call with the mutex held. */
static const struct prompt *find(const struct prompt_cache *cache, const struct caller *caller)
{
    for (size_t i = 0; i < cache->count; i++)
        if (is_for(&cache->entries[i], caller))
            return &cache->entries[i].prompt;
    return NULL;
}

const struct prompt *prompt_cache_find(struct prompt_cache *cache, const struct caller *caller)
{
    pthread_mutex_lock(&cache->mutex);
    const struct prompt *prompt = find(cache, caller);
    pthread_mutex_unlock(&cache->mutex);
    return prompt;
}

static bool copy_roles(struct arena *arena, struct strings roles, struct strings *copy_out)
{
    const char **items = arena_array(arena, roles.count, sizeof *items);
    for (size_t i = 0; items != NULL && i < roles.count; i++)
        if ((items[i] = arena_strdup(arena, roles.items[i])) == NULL)
            return false;
    *copy_out = (struct strings){ items, roles.count };
    return items != NULL;
}

bool prompt_cache_keep(struct prompt_cache *cache, const struct caller *caller,
                       const struct prompt *prompt, struct arena *arena)
{
    struct entry entry = { .arena = arena, .unattended = caller->unattended, .prompt = *prompt };
    if (caller->withheld.count > 0 || !copy_roles(arena, caller->roles, &entry.roles))
        return false;
    pthread_mutex_lock(&cache->mutex);
    bool kept = cache->count < MAX_PROMPTS && find(cache, caller) == NULL;
    if (kept)
        cache->entries[cache->count++] = entry;
    pthread_mutex_unlock(&cache->mutex);
    return kept;
}
