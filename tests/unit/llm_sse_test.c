#include "llm/sse_reader.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

/* Appends each event to `events` in brackets, and returns the result that ended the reading. */
static enum sse_result feed(struct sse_reader *reader, const char *bytes, size_t size,
                            struct buf *events)
{
    const char *end = bytes + size;
    enum sse_result result;
    while ((result = sse_read(reader, &bytes, end)) == SSE_EVENT)
        buf_printf(events, "[%s]", buf_text(&reader->data));
    return result;
}

/* Reads the stream in three pieces, cut in every possible way. */
static void expect_events(const char *stream, const char *expected)
{
    size_t size = strlen(stream);
    for (size_t first = 0; first <= size; first++) {
        for (size_t second = first; second <= size; second++) {
            struct arena *arena = arena_new(MIB);
            struct sse_reader reader = { .line.arena = arena, .data.arena = arena };
            struct buf events = { .arena = arena };
            assert_int_equal(feed(&reader, stream, first, &events), SSE_PENDING);
            assert_int_equal(feed(&reader, stream + first, second - first, &events), SSE_PENDING);
            assert_int_equal(feed(&reader, stream + second, size - second, &events), SSE_PENDING);
            assert_string_equal(buf_text(&events), expected);
            arena_free(arena);
        }
    }
}

static void reads_every_kind_of_line_ending(void **state)
{
    (void)state;
    expect_events("event: a\ndata: größe\n\ndata: 数量\n\n", "[größe][数量]");
    expect_events("data: a\r\ndata: b\r\n\r\ndata: c\r\n\r\n", "[a\nb][c]");
    expect_events("data: a\r\rdata: b\n\r\n", "[a][b]");
}

static void takes_only_data(void **state)
{
    (void)state;
    expect_events(": note\n\nid: 1\ndatabase: x\nretry: 5\ndata:a\n\n\n\n", "[a]");
    expect_events("data:  a: b \ndata\ndata: c\n\n", "[ a: b \n\nc]");
    expect_events("data:\n\ndata: a\n\n", "[a]");
    expect_events("\uFEFFdata: a\n\n\uFEFFdata: b\n\n", "[a]");
}

static void holds_back_an_unfinished_event(void **state)
{
    (void)state;
    expect_events("data: a\n\ndata: b\n", "[a]");
}

/* Feeds `piece` until three times the limit has gone in, or the reader stops. */
static enum sse_result repeat(const char *piece, size_t memory)
{
    struct arena *arena = arena_new(memory);
    struct sse_reader reader = { .line.arena = arena, .data.arena = arena };
    enum sse_result result = SSE_PENDING;
    size_t size = strlen(piece);
    for (size_t fed = 0; fed < 3 * SSE_MAX_EVENT && result <= SSE_PENDING; fed += size) {
        const char *bytes = piece;
        result = sse_read(&reader, &bytes, piece + size);
    }
    arena_free(arena);
    return result;
}

static void limits_an_event_but_not_their_number(void **state)
{
    (void)state;
    assert_int_equal(repeat("a line that never ends ", 8 * MIB), SSE_TOO_LARGE);
    assert_int_equal(repeat("data: an event that never ends\n", 8 * MIB), SSE_TOO_LARGE);
    assert_int_equal(repeat("data: one of many small events\n\n", KIB), SSE_EVENT);
    assert_int_equal(repeat("data: more than there is memory for\n", KIB), SSE_NO_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_kind_of_line_ending),
        cmocka_unit_test(takes_only_data),
        cmocka_unit_test(holds_back_an_unfinished_event),
        cmocka_unit_test(limits_an_event_but_not_their_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
