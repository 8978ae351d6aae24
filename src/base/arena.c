#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __has_feature
#define __has_feature(name) 0
#endif

/* AddressSanitizer sees overruns only between separate allocations, and a test can make only those
 * fail one by one. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer) || defined(ARENA_UNPOOLED)
#define SHARES_BLOCKS false
#else
#define SHARES_BLOCKS true
#endif

#define SMALL_BLOCK_SIZE KIB
#define LARGE_BLOCK_SIZE (32 * KIB)

struct block {
    struct block *next;
    max_align_t bytes[];
};

struct cleanup {
    struct cleanup *next;
    void (*drop)(void *);
    void *object;
};

struct arena {
    struct block *blocks;
    struct cleanup *cleanups;
    char *spare;
    size_t spare_size;
    size_t used, limit;
};

struct arena *arena_new(size_t limit)
{
    struct arena *arena = calloc(1, sizeof *arena);
    if (arena != NULL)
        arena->limit = limit < SIZE_MAX / 2 ? limit : SIZE_MAX / 2;
    return arena;
}

void arena_free(struct arena *arena)
{
    if (arena == NULL)
        return;
    for (struct cleanup *cleanup = arena->cleanups; cleanup != NULL; cleanup = cleanup->next)
        cleanup->drop(cleanup->object);
    while (arena->blocks != NULL) {
        struct block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    free(arena);
}

static void *add_block(struct arena *arena, size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (block == NULL)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

/* A parked stream holds small arenas, which should waste little; a schema's should seldom grow. */
static size_t shared_block_size(const struct arena *arena)
{
    size_t size = SMALL_BLOCK_SIZE + arena->used / 16;
    return size < LARGE_BLOCK_SIZE ? size : LARGE_BLOCK_SIZE;
}

static void *carve(struct arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (size > arena->spare_size) {
        size_t block_size = shared_block_size(arena);
        char *fresh = add_block(arena, block_size);
        if (fresh == NULL)
            return NULL;
        arena->spare = fresh;
        arena->spare_size = block_size;
    }
    void *bytes = arena->spare;
    arena->spare += size;
    arena->spare_size -= size;
    return bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size == 0)
        size = 1;
    if (size > arena->limit - arena->used)
        return NULL;
    arena->used += size;
    bool shares = SHARES_BLOCKS && size <= shared_block_size(arena) / 4;
    return shares ? carve(arena, size) : add_block(arena, size);
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / size)
        return NULL;
    return arena_alloc(arena, count * size);
}

void *arena_extend(struct arena *arena, void *items, size_t count, size_t size)
{
    /* The capacity is the count rounded up to a power of two, so it need not be stored. */
    if ((count & (count - 1)) != 0)
        return items;
    void *larger = arena_array(arena, count == 0 ? 1 : count * 2, size);
    if (larger != NULL && count > 0)
        memcpy(larger, items, count * size);
    return larger;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = size < SIZE_MAX ? arena_alloc(arena, size + 1) : NULL;
    if (copy != NULL && size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    va_list measuring;
    va_copy(measuring, args);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    char *text = length >= 0 ? arena_alloc(arena, (size_t)length + 1) : NULL;
    if (text != NULL)
        vsnprintf(text, (size_t)length + 1, format, args);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *arena_own(struct arena *arena, void *object, void (*drop)(void *))
{
    if (object == NULL)
        return NULL;
    struct cleanup *cleanup = arena_alloc(arena, sizeof *cleanup);
    if (cleanup == NULL) {
        drop(object);
        return NULL;
    }
    cleanup->drop = drop;
    cleanup->object = object;
    cleanup->next = arena->cleanups;
    arena->cleanups = cleanup;
    return object;
}
