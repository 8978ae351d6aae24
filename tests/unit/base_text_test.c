#include "base_fixture.h"

#include "base/text.h"

#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

static void the_edges_of_utf8_are_valid(void **state)
{
    (void)state;
    static const char *const edges[] = { "",
                                         "\x7F",
                                         "\xC2\x80",
                                         "\xDF\xBF",
                                         "\xE0\xA0\x80",
                                         "\xED\x9F\xBF",
                                         "\xEE\x80\x80",
                                         "\xEF\xBF\xBF",
                                         "\xF0\x90\x80\x80",
                                         "\xF4\x8F\xBF\xBF" };
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        assert_true(text_is_clean(edges[i], strlen(edges[i])));
}

static void overlong_surrogate_and_cut_forms_are_not(void **state)
{
    (void)state;
    static const char *const faults[] = {
        "\x80",         "\xC0\x80",         "\xC1\xBF",         "\xE0\x9F\xBF",     "\xED\xA0\x80",
        "\xED\xBF\xBF", "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80", "\xF5\x80\x80\x80", "\xFF",
        "\xC3",         "\xE2\x82",         "\xE2\x82z"
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *text = arena_printf(test_arena, "é%s", faults[i]);
        assert_int_equal(text_valid_prefix(text, strlen(text)), 2);
    }
    assert_int_equal(text_valid_prefix("€", 2), 0);
}

static void nul_is_valid_but_not_clean(void **state)
{
    (void)state;
    assert_int_equal(text_valid_prefix(BYTES("a\0b")), 3);
    assert_false(text_is_clean(BYTES("a\0b")));
}

static void repair_replaces_only_the_faults(void **state)
{
    (void)state;
    assert_string_equal(text_repair(test_arena, BYTES("Łódź")), "Łódź");
    assert_string_equal(text_repair(test_arena, NULL, 0), "");
    assert_string_equal(text_repair(test_arena, BYTES("x\0y\xE2\x82€")),
                        "x" REPLACEMENT "y" REPLACEMENT REPLACEMENT "€");
}

static void characters_are_counted_and_cut_whole(void **state)
{
    (void)state;
    static const size_t sizes[] = { 0, 1, 3, 6, 10, 10 };
    assert_int_equal(text_chars(BYTES("aé€😀")), 4);
    for (size_t chars = 0; chars < COUNT_OF(sizes); chars++)
        assert_int_equal(text_prefix_size(BYTES("aé€😀"), chars), sizes[chars]);
}

static void blank_covers_unicode_spaces(void **state)
{
    (void)state;
    assert_true(text_is_blank(""));
    assert_true(text_is_blank(" \t\r\n\u00A0\u2003\u200B\u3000\uFEFF"));
    assert_false(text_is_blank("\u00A0."));
    assert_false(text_is_blank("\xA0"));
}

static void split_trims_and_keeps_empty_items(void **state)
{
    (void)state;
    static const char *const expected[] = { "a b", "", "c", "" };
    struct strings list;
    assert_true(text_split(test_arena, " a b , ,\tc\r\n,", ',', &list));
    assert_int_equal(list.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(list.items[i], expected[i]);
}

static void lists_compare_byte_for_byte(void **state)
{
    (void)state;
    const struct strings held = { (const char *[]){ "sales", "finance" }, 2 };
    assert_true(strings_overlap(held, (struct strings){ (const char *[]){ "x", "finance" }, 2 }));
    assert_false(strings_overlap(held, (struct strings){ NULL, 0 }));
    assert_false(strings_contain(held, "Finance"));
    assert_false(strings_contain(held, "fin"));
}

static void only_ascii_letters_lose_their_case(void **state)
{
    (void)state;
    assert_true(text_same_nocase("Order_Lines", "ORDER_lines"));
    assert_false(text_same_nocase("order", "orders"));
    assert_false(text_same_nocase("É", "é"));
    assert_false(text_same_nocase("[", "{"));
}

static void an_integer_has_one_spelling(void **state)
{
    (void)state;
    static const char *const refused[] = { "",
                                           "-",
                                           "-0",
                                           "+1",
                                           "01",
                                           "-01",
                                           " 1",
                                           "1 ",
                                           "1.0",
                                           "1e3",
                                           "0x1",
                                           "9223372036854775808",
                                           "-9223372036854775809" };
    int64_t number;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(text_to_int64(refused[i], &number));
    assert_true(text_to_int64("0", &number) && number == 0);
    assert_true(text_to_int64("9223372036854775807", &number) && number == INT64_MAX);
    assert_true(text_to_int64("-9223372036854775808", &number) && number == INT64_MIN);
}

static const char *nearest_to(const char *typed)
{
    struct text_nearest nearest = { .typed = typed };
    text_nearest_offer(&nearest, "totals");
    text_nearest_offer(&nearest, "total");
    text_nearest_offer(&nearest, "name");
    text_nearest_offer(&nearest, "y");
    text_nearest_offer(&nearest, repeated("n", 500));
    return nearest.best != NULL ? nearest.best : "(none)";
}

static void a_typo_finds_the_closest_name(void **state)
{
    (void)state;
    assert_string_equal(nearest_to("nmae"), "name");
    assert_string_equal(nearest_to("TOTL"), "total");
    assert_string_equal(nearest_to("customer"), "(none)");
    assert_string_equal(nearest_to("x"), "(none)");
    assert_string_equal(nearest_to(repeated("n", 499)), "(none)");
}

static void a_character_is_decoded_and_a_stray_byte_reads_as_nul(void **state)
{
    (void)state;
    uint32_t c;
    assert_int_equal(text_decode("\xE2\x82\xAC!", &c), 3);
    assert_int_equal(c, 0x20AC);
    assert_int_equal(text_decode("\xC2\x9B", &c), 2);
    assert_true(text_is_control(c));
    assert_int_equal(text_decode("\xE2\x80", &c), 1);
    assert_int_equal(c, 0);
}

static void only_what_is_too_long_is_shortened(void **state)
{
    (void)state;
    assert_string_equal(text_shorten(test_arena, "naïve", 5, "..."), "naïve");
    assert_string_equal(text_shorten(test_arena, "naïve", 3, "..."), "naï...");
    assert_null(text_shorten(test_arena, NULL, 3, "..."));
}

static void a_prefix_may_differ_in_case_but_not_run_past_the_end(void **state)
{
    (void)state;
    assert_true(text_starts_nocase("bearer x", "Bearer "));
    assert_false(text_starts_nocase("bearer", "Bearer "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(the_edges_of_utf8_are_valid),
        BASE_TEST(overlong_surrogate_and_cut_forms_are_not),
        BASE_TEST(nul_is_valid_but_not_clean),
        BASE_TEST(repair_replaces_only_the_faults),
        BASE_TEST(characters_are_counted_and_cut_whole),
        BASE_TEST(blank_covers_unicode_spaces),
        BASE_TEST(split_trims_and_keeps_empty_items),
        BASE_TEST(lists_compare_byte_for_byte),
        BASE_TEST(only_ascii_letters_lose_their_case),
        BASE_TEST(an_integer_has_one_spelling),
        BASE_TEST(a_typo_finds_the_closest_name),
        BASE_TEST(a_character_is_decoded_and_a_stray_byte_reads_as_nul),
        BASE_TEST(only_what_is_too_long_is_shortened),
        BASE_TEST(a_prefix_may_differ_in_case_but_not_run_past_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
