/* Memory and resources that share one lifetime. An arena belongs to one thread at a time.
 * Every allocator returns NULL when memory runs out or the arena's limit would be passed. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/first.h"

#include <stdarg.h>

struct arena;

/* An arena that hands out at most `limit` bytes. */
struct arena *arena_new(size_t limit);

/* Runs the cleanups, newest first, then frees the memory. Accepts NULL. */
void arena_free(struct arena *arena);

/* Zeroed memory, aligned for any type. A size or count of 0 gives a valid pointer. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_array(struct arena *arena, size_t count, size_t size);

/* Makes room for one more zeroed item after the `count` that `items` holds, and returns the array,
 * which may have moved. The array starts as NULL and must only ever grow through this call. */
void *arena_extend(struct arena *arena, void *items, size_t count, size_t size);

/* NUL-terminated copies. */
char *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Always takes `object`, and calls `drop` on it when the arena is freed.
 * A NULL result leaves the caller nothing to release. */
void *arena_own(struct arena *arena, void *object, void (*drop)(void *));

#endif
