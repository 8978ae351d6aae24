#include "base_fixture.h"

#include "base/js.h"

#include <string.h>

static struct json_object *parsed(const char *text)
{
    struct json_object *object = NULL;
    struct error err;
    assert_true(js_parse_object(test_arena, "It", text, strlen(text), &object, &err));
    return object;
}

static void assert_refused(const char *bytes, size_t size, const char *words)
{
    struct json_object *object;
    struct error err;
    assert_false(js_parse_object(test_arena, "It", bytes, size, &object, &err));
    assert_int_equal(err.code, ERROR_INVALID_REQUEST);
    if (strstr(err.message, words) == NULL)
        fail_msg("\"%s\" lacks \"%s\"", err.message, words);
}

static void values_print_on_one_line(void **state)
{
    (void)state;
    struct json_object *list =
        js_append(js_append(json_object_new_array(), js_bool(true)), JS_NULL);
    struct json_object *object =
        js_object("text", js_string("a/\"é\"\r\n"), "none", js_string(NULL), "least",
                  js_int(INT64_MIN), "list", list, NULL);
    assert_string_equal(js_print(test_arena, object),
                        "{\"text\":\"a/\\\"é\\\"\\r\\n\",\"none\":null,"
                        "\"least\":-9223372036854775808,\"list\":[true,null]}");
    assert_string_equal(js_print(test_arena, JS_NULL), "null");
}

static void a_failed_build_spreads_and_releases_its_parts(void **state)
{
    (void)state;
    struct json_object *part = js_string("part");
    struct json_object *none = NULL;
    assert_null(js_object("a", json_object_get(part), "b", none, "c", json_object_get(part), NULL));
    assert_null(js_append(NULL, json_object_get(part)));
    assert_null(js_append(json_object_new_array(), NULL));
    assert_null(js_print(test_arena, NULL));
    assert_int_equal(json_object_put(part), 1);
}

static void only_one_whole_object_is_read(void **state)
{
    (void)state;
    assert_string_equal(js_text(parsed(" {\"a\": [1, 2.50]}\r\n")), "{\"a\":[1,2.50]}");
    assert_refused(BYTES(""), "not a complete JSON object");
    assert_refused(BYTES("{\"a\":1"), "not a complete JSON object");
    assert_refused(BYTES("[1]"), "not a complete JSON object");
    assert_refused(BYTES("{}{}"), "not valid JSON");
    assert_refused(BYTES("{\"a\":1,}"), "not valid JSON");
    assert_refused(BYTES("{}\0{}"), "NUL");
    assert_refused(BYTES("{\"a\":\"\xE9\"}"), "UTF-8");
    assert_refused(BYTES("{\"a\":[NaN]}"), "number");
    assert_refused(BYTES("{\"a\":-Infinity}"), "number");
    assert_refused(BYTES("{\"a\":1.}"), "number");
    assert_refused(BYTES("{\"a\":02.5}"), "number");
    assert_refused(BYTES("{\"a\":-00e1}"), "number");
    assert_refused(BYTES("{\"a\":1e+}"), "number");
    assert_string_equal(js_text(parsed("{\"a\":[0.5,-0e1,10E-02]}")), "{\"a\":[0.5,-0e1,10E-02]}");
}

static const char *nested(size_t levels)
{
    return arena_printf(test_arena, "{\"a\":%s%s}", repeated("[", levels - 1),
                        repeated("]", levels - 1));
}

static void nesting_has_a_limit(void **state)
{
    (void)state;
    assert_non_null(parsed(nested(JS_MAX_DEPTH)));
    const char *deeper = nested(JS_MAX_DEPTH + 1);
    assert_refused(deeper, strlen(deeper), "more than 64 levels");
}

static void values_are_counted_without_parsing(void **state)
{
    (void)state;
    assert_int_equal(js_values_in(BYTES("{ }")), 1);
    assert_int_equal(js_values_in(BYTES("{\"a\": [[ ], {}, 1], \"b\": null}")), 6);
    assert_int_equal(js_values_in(BYTES("[\",[{\\\",\", \"\\\\\", 1]")), 4);
    assert_int_equal(js_values_in(BYTES("{'\"': [1, 2]}")), 4);
    assert_int_equal(js_values_in(BYTES("[\"\\")), 2);
}

static void values_have_a_limit_unless_we_wrote_them(void **state)
{
    (void)state;
    assert_non_null(
        parsed(arena_printf(test_arena, "{\"a\":[%s0]}", repeated("0,", JS_MAX_VALUES - 3))));
    const char *more = arena_printf(test_arena, "{\"a\":[%s0]}", repeated("0,", JS_MAX_VALUES - 2));
    assert_refused(more, strlen(more), "more than 100000 values");
    struct json_object *object;
    struct error err;
    assert_true(js_parse_large(test_arena, "It", more, strlen(more), &object, &err));
}

static void members_are_found_by_type(void **state)
{
    (void)state;
    struct json_object *object = parsed("{\"text\":\"a\",\"number\":1,\"nul\":\"a\\u0000b\"}");
    assert_string_equal(js_member_text(object, "text"), "a");
    assert_null(js_member_text(object, "number"));
    assert_null(js_member_text(object, "nul"));
    assert_null(js_member_text(object, "absent"));
    assert_null(js_member_text(NULL, "text"));
    assert_non_null(js_member(object, "number", json_type_int));
    assert_null(js_member_text(js_member(object, "number", json_type_int), "text"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(values_print_on_one_line),
        BASE_TEST(a_failed_build_spreads_and_releases_its_parts),
        BASE_TEST(only_one_whole_object_is_read),
        BASE_TEST(nesting_has_a_limit),
        BASE_TEST(values_are_counted_without_parsing),
        BASE_TEST(values_have_a_limit_unless_we_wrote_them),
        BASE_TEST(members_are_found_by_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
