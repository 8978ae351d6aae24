#include "base_fixture.h"

#include "base/buf.h"

#include <stdalign.h>
#include <string.h>

static void allocations_are_zeroed_aligned_and_apart(void **state)
{
    (void)state;
    static const char zeros[5000];
    unsigned char *blocks[200];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = arena_alloc(test_arena, i * 23);
        assert_non_null(blocks[i]);
        assert_int_equal((uintptr_t)blocks[i] % alignof(max_align_t), 0);
        assert_memory_equal(blocks[i], zeros, i * 23);
        memset(blocks[i], (int)i, i * 23);
    }
    for (size_t i = 1; i < COUNT_OF(blocks); i++) {
        assert_int_equal(blocks[i][0], i);
        assert_int_equal(blocks[i][i * 23 - 1], i);
    }
}

static void an_arena_stops_at_its_limit(void **state)
{
    (void)state;
    struct arena *arena = arena_new(100);
    assert_non_null(arena_alloc(arena, 60));
    assert_null(arena_alloc(arena, 41));
    assert_null(arena_printf(arena, "%40s", ""));
    assert_non_null(arena_alloc(arena, 40));
    assert_null(arena_alloc(arena, 1));
    arena_free(arena);
}

static void sizes_that_overflow_are_refused(void **state)
{
    (void)state;
    struct arena *arena = arena_new(SIZE_MAX);
    assert_null(arena_alloc(arena, SIZE_MAX));
    assert_null(arena_array(arena, SIZE_MAX / 2 + 2, 2));
    assert_null(arena_copy(arena, "", SIZE_MAX));
    arena_free(arena);
}

static void an_extended_array_keeps_its_items(void **state)
{
    (void)state;
    size_t *items = NULL;
    for (size_t count = 0; count < 3000; count++) {
        items = arena_extend(test_arena, items, count, sizeof *items);
        assert_int_equal(items[count], 0);
        items[count] = count + 1;
    }
    for (size_t i = 0; i < 3000; i++)
        assert_int_equal(items[i], i + 1);
}

static void copies_end_in_nul(void **state)
{
    (void)state;
    assert_memory_equal(arena_copy(test_arena, "a\0bcd", 3), "a\0b", 4);
    assert_string_equal(arena_copy(test_arena, NULL, 0), "");
    assert_string_equal(arena_printf(test_arena, "%s-%d", "a", 7), "a-7");
}

static struct buf dropped;

static void note_drop(void *name)
{
    buf_add(&dropped, name);
}

static void cleanups_run_newest_first_while_memory_lives(void **state)
{
    (void)state;
    dropped = (struct buf){ .arena = test_arena };
    struct arena *arena = arena_new(KIB);
    assert_non_null(arena_own(arena, arena_strdup(arena, "pool"), note_drop));
    assert_null(arena_own(arena, NULL, note_drop));
    assert_non_null(arena_own(arena, arena_strdup(arena, "statement, "), note_drop));
    assert_string_equal(buf_text(&dropped), "");
    arena_free(arena);
    assert_string_equal(buf_text(&dropped), "statement, pool");
}

static void what_cannot_be_owned_is_dropped_once(void **state)
{
    (void)state;
    dropped = (struct buf){ .arena = test_arena };
    struct arena *arena = arena_new(0);
    assert_null(arena_own(arena, arena_strdup(test_arena, "x"), note_drop));
    assert_string_equal(buf_text(&dropped), "x");
    arena_free(arena);
    assert_string_equal(buf_text(&dropped), "x");
}

static void a_buffer_grows_at_every_length(void **state)
{
    (void)state;
    for (size_t length = 0; length < 600; length++) {
        const char *start = repeated("a", length);
        struct buf buf = { .arena = test_arena };
        buf_add(&buf, start);
        buf_add_char(&buf, 'b');
        buf_printf(&buf, "%s%d", start, 7);
        assert_string_equal(buf_text(&buf), arena_printf(test_arena, "%sb%s7", start, start));
        assert_int_equal(buf.size, 2 * length + 2);
    }
}

static void a_buffer_takes_memory_in_proportion(void **state)
{
    (void)state;
    struct buf buf = { .arena = arena_new(5 * MIB) };
    for (size_t i = 0; i < MIB; i++)
        buf_add_char(&buf, 'x');
    assert_non_null(buf_text(&buf));
    arena_free(buf.arena);
}

static void a_buffer_remembers_failure(void **state)
{
    (void)state;
    struct buf buf = { .arena = arena_new(KIB) };
    buf_add(&buf, "DELETE FROM t");
    buf_printf(&buf, " WHERE %2000s", "x");
    buf_add(&buf, ";");
    buf_truncate(&buf, 3);
    assert_null(buf_text(&buf));
    arena_free(buf.arena);
}

static void truncating_only_shortens(void **state)
{
    (void)state;
    struct buf buf = { .arena = test_arena };
    buf_truncate(&buf, 0);
    buf_add(&buf, "abcdef");
    buf_truncate(&buf, 9);
    assert_int_equal(buf.size, 6);
    buf_truncate(&buf, 2);
    assert_string_equal(buf_text(&buf), "ab");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(allocations_are_zeroed_aligned_and_apart),
        BASE_TEST(an_arena_stops_at_its_limit),
        BASE_TEST(sizes_that_overflow_are_refused),
        BASE_TEST(an_extended_array_keeps_its_items),
        BASE_TEST(copies_end_in_nul),
        BASE_TEST(cleanups_run_newest_first_while_memory_lives),
        BASE_TEST(what_cannot_be_owned_is_dropped_once),
        BASE_TEST(a_buffer_grows_at_every_length),
        BASE_TEST(a_buffer_takes_memory_in_proportion),
        BASE_TEST(a_buffer_remembers_failure),
        BASE_TEST(truncating_only_shortens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
