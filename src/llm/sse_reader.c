#include "llm/sse_reader.h"

#include "base/text.h"

#include <string.h>

static bool skip_prefix(const char **line, const char *end, const char *prefix)
{
    size_t size = strlen(prefix);
    if ((size_t)(end - *line) < size || memcmp(*line, prefix, size) != 0)
        return false;
    *line += size;
    return true;
}

/* True if the line ends an event. */
static bool take_line(struct sse_reader *reader, const char *line, const char *end)
{
    if (!reader->past_first_line)
        skip_prefix(&line, end, TEXT_BYTE_ORDER_MARK);
    reader->past_first_line = true;
    if (line == end) {
        reader->has_data = false;
        return reader->data.size > 0;
    }
    if (!skip_prefix(&line, end, "data") || (line < end && !skip_prefix(&line, end, ":")))
        return false;
    skip_prefix(&line, end, " ");
    if (reader->has_data)
        buf_add_char(&reader->data, '\n');
    buf_add_bytes(&reader->data, line, (size_t)(end - line));
    reader->has_data = true;
    return false;
}

enum sse_result sse_read(struct sse_reader *reader, const char **bytes, const char *end)
{
    if (!reader->has_data)
        buf_truncate(&reader->data, 0);
    while (*bytes < end) {
        if (reader->after_cr)
            skip_prefix(bytes, end, "\n");
        reader->after_cr = false;
        const char *stop = *bytes;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        size_t size = (size_t)(stop - *bytes);
        if (reader->data.size + reader->line.size + size > SSE_MAX_EVENT)
            return SSE_TOO_LARGE;
        buf_add_bytes(&reader->line, *bytes, size);
        const char *line = buf_text(&reader->line);
        if (line == NULL)
            return SSE_NO_MEMORY;
        *bytes = stop;
        if (stop == end)
            break;

        reader->after_cr = *(*bytes)++ == '\r';
        bool complete = take_line(reader, line, line + reader->line.size);
        buf_truncate(&reader->line, 0);
        if (reader->data.failed)
            return SSE_NO_MEMORY;
        if (complete)
            return SSE_EVENT;
    }
    return SSE_PENDING;
}
