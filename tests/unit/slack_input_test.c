/* Slack's functions of bytes alone: signatures, forms, and the layout of outside text. */
#include "slack/delivery.h"
#include "slack/prose.h"
#include "slack/signature.h"

#include "base_fixture.h"

#include <string.h>

static void signature_holds_for_five_minutes_either_way(void **state)
{
    (void)state;
    const int64_t sent = 1700000000;
    const struct slack_signed request = {
        "1700000000", "v0=30cd036a1aa3547d366257b90da96c07e6feb44c7936a2ab807e90d9011c89d0",
        BYTES("{\"type\":\"url_verification\",\"challenge\":\"abc\"}")
    };
    struct error err;
    assert_true(slack_verify(test_arena, "test-secret", request, sent - 300, &err));
    assert_true(slack_verify(test_arena, "test-secret", request, sent + 300, &err));
    assert_false(slack_verify(test_arena, "test-secret", request, sent - 301, &err));
    assert_false(slack_verify(test_arena, "test-secret", request, sent + 301, &err));
    assert_false(slack_verify(test_arena, "test-secret", (struct slack_signed){ 0 }, sent, &err));
    assert_int_equal(err.code, ERROR_UNAUTHENTICATED);
}

static void a_form_is_read_only_up_to_its_size(void **state)
{
    (void)state;
    static const char form[] =
        "x=1&payload={\"type\":\"block_actions\",\"user\":{\"id\":\"U1\"},"
        "\"container\":{\"channel_id\":\"D1\",\"message_ts\":\"2.0\"},\"actions\":[{"
        "\"action_id\":\"choose-0\",\"block_id\":\"U2%2f1.0\",\"value\":\"a+%2B%26%C3%a9\"}]%7D";
    struct slack_delivery click;
    struct error err;
    for (size_t size = 0; size < strlen(form); size++) {
        assert_false(slack_read_click(test_arena, form, size, &click, &err));
        assert_int_equal(err.code, ERROR_INVALID_REQUEST);
    }
    assert_true(slack_read_click(test_arena, BYTES(form), &click, &err));
    assert_int_equal(click.kind, SLACK_CHOICE);
    assert_string_equal(click.text, "a +&é");
    assert_string_equal(click.asker, "U2");
    assert_string_equal(click.thread, "1.0");
    assert_true(click.is_direct);

    assert_false(slack_read_click(test_arena, BYTES("payload={}%00"), &click, &err));
    assert_false(slack_read_click(test_arena, BYTES("payload={\"%zz\":1}"), &click, &err));
    assert_true(slack_read_click(test_arena, BYTES("payload={\"actions\":7}"), &click, &err));
    assert_int_equal(click.kind, SLACK_IGNORED);
}

static void a_question_is_what_was_typed(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "<@UB> a &amp;lt; b &gt; c <@UB|bot>", "a &lt; b > c" },
        { "<@UB2> in <#C1|sales>", "@UB2 in #sales" },
        { "<mailto:a@b.c|a@b.c> <http://x/?a&amp;b>", "a@b.c http://x/?a&b" },
        { "< <> & <|> <", "<  &  <" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *body = arena_printf(
            test_arena,
            "{\"type\":\"event_callback\",\"authorizations\":[{\"user_id\":\"UB\"}],\"event\":{"
            "\"type\":\"app_mention\",\"user\":\"U1\",\"channel\":\"C1\",\"ts\":\"1.0\","
            "\"text\":\"%s\"}}",
            cases[i][0]);
        struct slack_delivery question;
        struct error err;
        assert_true(slack_read_event(test_arena, body, strlen(body), &question, &err));
        assert_int_equal(question.kind, SLACK_QUESTION);
        assert_string_equal(question.text, cases[i][1]);
    }
}

/* Each block in brackets, or braces if it is preformatted; a styled text after its style. */
static const char *sketch(const struct rich *rich)
{
    struct buf out = { .arena = test_arena };
    assert_false(rich->failed);
    for (size_t i = 0; i < js_count(rich->blocks); i++) {
        struct json_object *part =
            js_item(js_member(js_item(rich->blocks, i), "elements", json_type_array), 0);
        struct json_object *elements = js_member(part, "elements", json_type_array);
        bool is_section = strcmp(js_member_text(part, "type"), "rich_text_section") == 0;
        buf_add(&out, is_section ? "[" : "{");
        for (size_t e = 0; e < js_count(elements); e++) {
            struct json_object *style = js_member(js_item(elements, e), "style", json_type_object);
            const char *name = js_is_true(style, "bold")   ? "bold("
                               : js_is_true(style, "code") ? "code("
                                                           : "";
            buf_printf(&out, "%s%s%s", name, js_member_text(js_item(elements, e), "text"),
                       name[0] != '\0' ? ")" : "");
        }
        buf_add(&out, is_section ? "]" : "}");
    }
    return buf_text(&out);
}

static void markdown_keeps_its_words(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "# Top\r\n\r\n- **a** `b_*c`\n  * d", "[bold(Top)\n\n• bold(a) code(b_*c)\n  • d]" },
        { "2 ** 3, **open `tick", "[2 ** 3, **open `tick]" },
        { "a\\_b \\*\\* c\\d\\", "[a_b ** c\\d\\]" },
        { "Run:\n\n```sql\n**a**\n\n  b\n```\nDone\n", "[Run:]{**a**\n\n  b}[Done]" },
        { "| a |\n|---|\n[x](http://y) \x1b", "{| a |\n|---|}[[x](http://y) [U+001B]]" },
        { "\n \n", "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rich rich = { .arena = test_arena };
        prose_add(&rich, cases[i][0]);
        assert_string_equal(sketch(&rich), cases[i][1]);
    }
}

static void many_small_blocks_go_in_several_messages(void **state)
{
    (void)state;
    struct rich rich = { .arena = test_arena };
    for (int i = 0; i < 60; i++)
        rich_paragraph(&rich, RICH_PLAIN, "a");
    size_t end = rich_message_end(&rich, 0);
    assert_in_range(end, 30, 49);
    assert_int_equal(rich_message_end(&rich, end), 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(signature_holds_for_five_minutes_either_way),
        BASE_TEST(a_form_is_read_only_up_to_its_size),
        BASE_TEST(a_question_is_what_was_typed),
        BASE_TEST(markdown_keeps_its_words),
        BASE_TEST(many_small_blocks_go_in_several_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
