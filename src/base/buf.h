/* A string builder that remembers failure: append freely, and check once with buf_text().
 * Its arena owns the bytes. Start one with `struct buf b = { .arena = arena };`. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/arena.h"

struct buf {
    struct arena *arena;
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed;
};

void buf_add(struct buf *buf, const char *text);
void buf_add_bytes(struct buf *buf, const void *bytes, size_t size);
void buf_add_char(struct buf *buf, char c);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds `text` between the two characters of `quotes`, such as "[]", with each closer in it doubled.
 */
void buf_add_quoted(struct buf *buf, const char *quotes, const char *text);

/* Keeps the first `size` bytes, and the memory for reuse. */
void buf_truncate(struct buf *buf, size_t size);

/* The NUL-terminated contents, or NULL if any append failed. Valid until the next change. */
const char *buf_text(const struct buf *buf);

#endif
