/* Reads server-sent events from bytes that may be split anywhere. Providers name an event inside
 * its data, so the other fields are skipped. One thread.
 * Start with `struct sse_reader r = { .line.arena = arena, .data.arena = arena };`. */
#ifndef LLM_SSE_READER_H
#define LLM_SSE_READER_H

#include "base/buf.h"

#define SSE_MAX_EVENT MIB

struct sse_reader {
    struct buf line; /* the start of a line whose end has not arrived */
    struct buf data;
    bool has_data;
    bool after_cr;
    bool past_first_line;
};

enum sse_result {
    SSE_EVENT,   /* `data` holds an event's untrusted bytes, until the next call */
    SSE_PENDING, /* all the bytes are used */
    SSE_TOO_LARGE,
    SSE_NO_MEMORY,
};

/* Reads from `*bytes` up to the end of the next event, or to `end`, and advances `*bytes`. */
enum sse_result sse_read(struct sse_reader *reader, const char **bytes, const char *end);

#endif
