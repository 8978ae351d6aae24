#include "base/buf.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 128 };

/* Makes room for `extra` bytes and a NUL. */
static bool reserve(struct buf *buf, size_t extra)
{
    if (buf->failed || extra < buf->capacity - buf->size)
        return !buf->failed;
    size_t capacity = buf->size + extra + 1;
    if (capacity < buf->capacity * 2 + FIRST_CAPACITY)
        capacity = buf->capacity * 2 + FIRST_CAPACITY;
    char *bytes = extra < SIZE_MAX / 4 ? arena_alloc(buf->arena, capacity) : NULL;
    if (bytes == NULL) {
        buf->failed = true;
        return false;
    }
    if (buf->size > 0)
        memcpy(bytes, buf->bytes, buf->size);
    buf->bytes = bytes;
    buf->capacity = capacity;
    return true;
}

void buf_add_bytes(struct buf *buf, const void *bytes, size_t size)
{
    if (size == 0 || !reserve(buf, size))
        return;
    memcpy(buf->bytes + buf->size, bytes, size);
    buf->size += size;
    buf->bytes[buf->size] = '\0';
}

void buf_add(struct buf *buf, const char *text)
{
    buf_add_bytes(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
    buf_add_bytes(buf, &c, 1);
}

void buf_add_quoted(struct buf *buf, const char *quotes, const char *text)
{
    buf_add_char(buf, quotes[0]);
    for (const char *closer; (closer = strchr(text, quotes[1])) != NULL; text = closer + 1) {
        buf_add_bytes(buf, text, (size_t)(closer + 1 - text));
        buf_add_char(buf, quotes[1]);
    }
    buf_add(buf, text);
    buf_add_char(buf, quotes[1]);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0)
        buf->failed = true;
    if (!reserve(buf, (size_t)length))
        return;
    va_start(args, format);
    vsnprintf(buf->bytes + buf->size, (size_t)length + 1, format, args);
    va_end(args);
    buf->size += (size_t)length;
}

void buf_truncate(struct buf *buf, size_t size)
{
    if (size < buf->size) {
        buf->size = size;
        buf->bytes[size] = '\0';
    }
}

const char *buf_text(const struct buf *buf)
{
    if (buf->failed)
        return NULL;
    return buf->bytes != NULL ? buf->bytes : "";
}
