/* Exact bounds and patterns. The refusals at load are in tests/e2e/check-writes.test.mjs. */
#include "schema/validation.h"

#include "db/letter_case.h"
#include "schema/number.h"
#include "schema/pattern.h"

#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

static int sign_of(long long number)
{
    return (number > 0) - (number < 0);
}

static void orders_numbers_that_a_double_cannot(void **state)
{
    (void)state;
    static const char *const rising[] = {
        "-Infinity",
        "-1e308",
        "-10",
        "-9.99",
        "-5e-324",
        "0",
        "1e-7",
        "0.1",
        "0.10000000000000000001",
        "1",
        "1.05",
        "9007199254740992",
        "9007199254740993",
        "1e+22",
        "Infinity",
    };
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++)
            assert_int_equal(sign_of(number_compare(rising[i], rising[j])),
                             sign_of((long long)i - (long long)j));
    assert_int_equal(number_compare("-0.00", "0e5"), 0);
    assert_int_equal(number_compare("012.500", "1.25E1"), 0);
}

static void agrees_with_integers_in_any_spelling(void **state)
{
    for (int a = -1200; a <= 1200; a += 25) {
        for (int b = -1200; b <= 1200; b += 30) {
            int size = a < 0 ? -a : a;
            const char *plain =
                arena_printf(*state, "%s%d.%02d", a < 0 ? "-" : "", size / 100, size % 100);
            assert_true(number_is_plain(plain));
            assert_int_equal(sign_of(number_compare(plain, arena_printf(*state, "%de-2", b))),
                             sign_of(a - b));
        }
    }
    static const char *const others[] = { "", "-", "1.", ".5", "+1", "1e3", "1.2.3", "1.x", "NaN" };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(number_is_plain(others[i]));
}

static bool passes(struct validation rules, enum db_type type, const char *text)
{
    const struct column column = { .tool_name = "it", .validation = &rules };
    const struct db_value value = { type, text, text != NULL ? strlen(text) : 0 };
    struct error err;
    if (validation_check(&column, &value, &err))
        return true;
    assert_int_equal(err.code, ERROR_INVALID_REQUEST);
    assert_true(text_starts_with(err.message, "it "));
    return false;
}

static void bounds_are_inclusive_and_refuse_nan(void **state)
{
    (void)state;
    const struct validation least = { .min = "0.1" }, most = { .max = "0.1" };
    assert_true(passes(least, DB_DECIMAL, "0.10"));
    assert_true(passes(most, DB_FLOAT, "0.1"));
    assert_true(passes(least, DB_NULL, NULL));
    assert_false(passes(least, DB_INTEGER, "0"));
    assert_false(passes(most, DB_FLOAT, "Infinity"));
    assert_false(passes(least, DB_DECIMAL, "NaN"));
    assert_false(passes(most, DB_DECIMAL, "NaN"));
}

static void required_refuses_null_and_blank(void **state)
{
    (void)state;
    const struct validation rules = { .required = true, .max_length = SIZE_MAX };
    assert_false(passes(rules, DB_NULL, NULL));
    assert_false(passes(rules, DB_TEXT, " \n"));
    assert_true(passes(rules, DB_TEXT, "x"));
    assert_true(passes(rules, DB_INTEGER, "0"));
}

static bool matches(struct arena *arena, const char *pattern, const char *text)
{
    struct validation rules = { .max_length = SIZE_MAX, .pattern_text = pattern };
    struct error err;
    assert_true(pattern_compile(arena, pattern, &rules.pattern, &err));
    return passes(rules, DB_TEXT, text);
}

static void patterns_search_whole_texts_by_character(void **state)
{
    assert_true(matches(*state, "[0-9]", "a1b"));
    assert_false(matches(*state, "^a$", "b\na"));
    assert_true(matches(*state, "^\\\\d$", "\\d"));
    if (!db_case_is_known())
        skip();
    assert_true(matches(*state, "^.{2}$", "é😀"));
    assert_false(matches(*state, "^[äö]+$", "ü"));
}

static void a_pattern_means_what_it_does_to_the_c_library(void **state)
{
    static const char *const patterns[] = {
        "a+b",     "a+$",       "^a+|b+c",        "(^|,)a+", "(^a|b)+$", "(a|^b+)c", "a\\|b+",
        "[|]+a",   "[]|]+a",    "[^]|]a+",        "a{2,}b",  "\\^a+",    "[a^]+b",   "(a|b)+c|^,",
        "a+\\(|b", "[[.].]|]+", "[[:alpha:]|]+,", "a+)",     "^[a-c]*$", "(^)*b+",   "[)^(]+$",
    };
    static const char *const texts[] = { "",    "a",    "aab", "c\na", "c\nbc", "a\nc",
                                         "c,a", "a|bb", "]|a", "c^a",  "bbc",   "\n,",
                                         "a(",  "ca)",  "xa",  "^",    "*a",    "." };
    for (size_t p = 0; p < COUNT_OF(patterns); p++) {
        regex_t regex;
        assert_int_equal(regcomp(&regex, patterns[p], REG_EXTENDED | REG_NOSUB), 0);
        for (size_t t = 0; t < COUNT_OF(texts); t++)
            if (matches(*state, patterns[p], texts[t]) !=
                (regexec(&regex, texts[t], 0, NULL, 0) == 0))
                fail_msg("%s differs on \"%s\"", patterns[p], texts[t]);
        regfree(&regex);
    }
}

/* A search that began afresh at each letter would take hours. */
static void a_long_value_is_read_once(void **state)
{
    char *text = arena_alloc(*state, MIB + 1);
    memset(text, 'a', MIB);
    assert_false(matches(*state, "^b|[a-z]+@", text));
    text[MIB - 1] = '@';
    assert_true(matches(*state, "^b|[a-z]+@", text));
}

int main(void)
{
    struct arena *arena = arena_new(4 * MIB);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_numbers_that_a_double_cannot),
        cmocka_unit_test_prestate(agrees_with_integers_in_any_spelling, arena),
        cmocka_unit_test(bounds_are_inclusive_and_refuse_nan),
        cmocka_unit_test(required_refuses_null_and_blank),
        cmocka_unit_test_prestate(patterns_search_whole_texts_by_character, arena),
        cmocka_unit_test_prestate(a_pattern_means_what_it_does_to_the_c_library, arena),
        cmocka_unit_test_prestate(a_long_value_is_read_once, arena),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failures;
}
