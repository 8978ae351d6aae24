#include "base_fixture.h"

#include "base/phrase.h"

static struct phrase split(const char *text)
{
    struct phrase phrase;
    assert_true(phrase_split(test_arena, text, &phrase));
    return phrase;
}

static bool holds(const char *text, const char *wanted)
{
    return phrase_find(split(text), 0, split(wanted)) < split(text).count;
}

static void words_keep_their_places(void **state)
{
    (void)state;
    struct phrase phrase = split("¿“Net_Revenue”, ŁÓDŹ？");
    assert_int_equal(phrase.count, 3);
    assert_string_equal(phrase.words[1].text, "revenue");
    assert_int_equal(phrase.words[1].at, 9);
    assert_int_equal(phrase.words[1].size, 7);
    assert_string_equal(phrase.words[2].text, "łódź");
    assert_int_equal(split(" ?! ").count, 0);
    assert_int_equal(split("cut \xE2\x80").count, 2);
}

static void only_whole_words_in_order_are_found(void **state)
{
    (void)state;
    assert_true(holds("What was NET revenue?", "net_revenue"));
    assert_true(holds("ВЫРУЧКА за май", "выручка"));
    assert_false(holds("internet revenue", "net_revenue"));
    assert_false(holds("revenue, net", "net_revenue"));
    assert_false(holds("net", "net_revenue"));
    assert_false(holds("anything", "_"));
    assert_int_equal(phrase_find(split("a tax on a tax"), 2, split("tax")), 4);
}

static void regular_plurals_match_either_way(void **state)
{
    (void)state;
    assert_true(phrase_same(split("orders, taxes; cities"), split("order tax city")));
    assert_true(phrase_same(split("movie status day"), split("movies statuses days")));
    assert_false(phrase_same(split("notes"), split("not")));
    assert_false(phrase_same(split("as"), split("a")));
    assert_false(phrase_same(split("loss"), split("los")));
    assert_false(phrase_same(split("order"), split("order tax")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(words_keep_their_places),
        BASE_TEST(only_whole_words_in_order_are_found),
        BASE_TEST(regular_plurals_match_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
