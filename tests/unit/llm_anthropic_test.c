/* JSON is written here with apostrophes for its quotation marks. */
#include "llm/anthropic.h"

#include "llm/sse_reader.h"

#include <setjmp.h>
#include <string.h>

#undef fail /* cmocka has its own */
#include <cmocka.h>

#define EVENT(type, fields) "event: " type "\ndata: {'type':'" type "'" fields " }\n\n"
#define START(index, block)                                                                        \
    EVENT("content_block_start", ",'index':" #index ",'content_block':" block)
#define DELTA(index, delta) EVENT("content_block_delta", ",'index':" #index ",'delta':" delta)
#define CLOSE(index) EVENT("content_block_stop", ",'index':" #index)
#define END(reason) EVENT("message_delta", ",'delta':{'stop_reason':'" reason "'}") LAST
#define LAST EVENT("message_stop", "")

#define TEXT(index) START(index, "{'type':'text','text':''}")
#define SAY(index, text) DELTA(index, "{'type':'text_delta','text':'" text "'}")
#define CALL(index, id) START(index, "{'type':'tool_use','id':'" id "','name':'f','input':{}}")
#define INPUT(index, json) DELTA(index, "{'type':'input_json_delta','partial_json':'" json "'}")
#define THINKING(index) START(index, "{'type':'thinking','thinking':'','signature':''}")
#define SIGN(index) DELTA(index, "{'type':'signature_delta','signature':'sig'}")

struct streamed {
    struct arena *arena;
    struct buf said; /* each piece, and a bar */
    struct llm_reply reply;
    struct error err;
};

static int set_up(void **state)
{
    struct arena *arena = arena_new(256 * MIB);
    struct streamed *reading = arena_alloc(arena, sizeof *reading);
    *reading = (struct streamed){ .arena = arena, .said.arena = arena };
    *state = reading;
    return 0;
}

static int tear_down(void **state)
{
    arena_free(((struct streamed *)*state)->arena);
    return 0;
}

static char *quoted(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *c = copy; *c != '\0'; c++)
        if (*c == '\'')
            *c = '"';
    return copy;
}

static void on_text(void *said, const char *text)
{
    assert_true(text[0] != '\0' && text_is_clean(text, strlen(text)));
    buf_printf(said, "%s|", text);
}

/* Reads a stream that arrives in two pieces. The scratch arena is gone before the reply is used. */
static bool read_split(struct streamed *r, const char *events, size_t cut)
{
    struct arena *scratch = arena_new(64 * MIB);
    struct llm_request request = { .on_text = on_text, .context = &r->said };
    struct llm_attempt attempt = { .request = &request, .scratch = scratch, .text.arena = scratch };
    struct sse_reader reader = { .line.arena = scratch, .data.arena = scratch };
    struct anthropic_stream *stream = anthropic_stream_new(&attempt);
    const char *bytes = quoted(scratch, events);
    const char *ends[] = { bytes + cut, bytes + strlen(bytes) };
    enum fetch_flow flow = FETCH_MORE;
    buf_truncate(&r->said, 0);
    r->err = (struct error){ 0 };
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        while (flow == FETCH_MORE && sse_read(&reader, &bytes, ends[i]) == SSE_EVENT)
            flow = anthropic_stream_event(stream, reader.data.bytes, reader.data.size, &r->err);
    bool read =
        flow == FETCH_ENOUGH && anthropic_stream_reply(stream, r->arena, &r->reply, &r->err);
    arena_free(scratch);
    assert_true(read || flow == FETCH_MORE || r->err.code == ERROR_PROVIDER);
    return read;
}

static void expect_json(struct streamed *r, struct json_object *value, const char *expected)
{
    assert_string_equal(js_text(value), quoted(r->arena, expected));
}

static void expect_reply(struct streamed *r, const char *events, enum llm_stop stop,
                         const char *replay)
{
    assert_true(read_split(r, events, 0));
    assert_int_equal(r->reply.stop, stop);
    assert_int_equal(r->reply.call_count > 0, stop == LLM_STOP_TOOL_USE);
    expect_json(r, r->reply.replay, replay);
}

static void expect_failure(struct streamed *r, const char *events, const char *detail)
{
    assert_false(read_split(r, events, 0));
    if (strstr(r->err.detail, detail) == NULL)
        fail_msg("wanted \"%s\" but got \"%s\" from:\n%.600s", detail, r->err.detail, events);
}

/* clang-format off */
static const char whole_turn[] =
    EVENT("message_start", ",'message':{'usage':{'input_tokens':7,'output_tokens':1,"
                           "'cache_read_input_tokens':900,'cache_creation_input_tokens':30}}")
    THINKING(0) DELTA(0, "{'type':'thinking_delta','thinking':'Hm'}") SIGN(0) CLOSE(0)
    START(1, "{'type':'redacted_thinking','data':'xyz'}") CLOSE(1)
    TEXT(2) SAY(2, "Größe ") EVENT("ping", "") SAY(2, "") SAY(2, "\\ud83d\\ude00")
        DELTA(2, "{'type':'citations_delta','citation':{}}") CLOSE(2)
    EVENT("novelty", ",'index':99")
    TEXT(3) CLOSE(3)
    START(4, "{'type':'server_tool_use','input':{},'extra':1}") INPUT(4, "{\\'q\\':1}") CLOSE(4)
    CALL(5, "a") INPUT(5, "") INPUT(5, "{\\'数\\':0.") INPUT(5, "10}") CLOSE(5)
    CALL(6, "b") INPUT(6, "") CLOSE(6)
    EVENT("message_delta", ",'delta':{'stop_reason':'tool_use'},"
                           "'usage':{'output_tokens':42,'input_tokens':null}")
    LAST;
/* clang-format on */

static void reads_a_turn_split_at_every_byte(void **state)
{
    struct streamed *r = *state;
    for (size_t cut = 0; cut < sizeof whole_turn; cut++) {
        assert_true(read_split(r, whole_turn, cut));
        assert_string_equal(buf_text(&r->said), "Größe |😀|");
        assert_int_equal(r->reply.call_count, 2);
        assert_string_equal(r->reply.calls[1].id, "b");
        assert_string_equal(r->reply.calls[1].name, "f");
        expect_json(r, r->reply.calls[0].input, "{'数':0.10}");
        expect_json(r, r->reply.replay,
                    "[{'type':'thinking','thinking':'Hm','signature':'sig'},"
                    "{'type':'redacted_thinking','data':'xyz'},{'type':'text','text':'Größe 😀'},"
                    "{'type':'server_tool_use','input':{'q':1},'extra':1},"
                    "{'type':'tool_use','id':'a','name':'f','input':{'数':0.10}},"
                    "{'type':'tool_use','id':'b','name':'f','input':{}}]");
        struct llm_usage usage = { 7, 42, 900, 30 };
        assert_memory_equal(&r->reply.usage, &usage, sizeof usage);
    }
}

static void survives_damage_at_every_byte(void **state)
{
    struct streamed *r = *state;
    size_t failures = 0;
    for (size_t at = 0; at + 1 < sizeof whole_turn; at++) {
        for (const char *wrong = "7'\n\xFF"; *wrong != '\0'; wrong++) {
            char damaged[sizeof whole_turn];
            memcpy(damaged, whole_turn, sizeof damaged);
            damaged[at] = *wrong;
            failures += !read_split(r, damaged, at);
        }
    }
    assert_in_range(failures, 1, 4 * (sizeof whole_turn - 1) - 1);
}

static void maps_stop_reasons(void **state)
{
    struct streamed *r = *state;
    expect_reply(r, END("end_turn"), LLM_STOP_COMPLETE, "[]");
    expect_reply(r, END("stop_sequence"), LLM_STOP_COMPLETE, "[]");
    expect_reply(r, END("pause_turn"), LLM_STOP_PAUSED, "[]");
    expect_reply(r, END("model_context_window_exceeded"), LLM_STOP_TRUNCATED, "[]");
    expect_reply(r, END("some_new_reason"), LLM_STOP_TRUNCATED, "[]");
    expect_reply(r, END("refusal"), LLM_STOP_REFUSED, "[]");
    assert_null(r->reply.refusal_category);
}

#define REFUSAL(category)                                                                          \
    EVENT("message_delta",                                                                         \
          ",'delta':{'stop_reason':'refusal','stop_details':{'category':'" category "'}}")         \
    LAST

static void passes_on_only_a_plain_refusal_category(void **state)
{
    struct streamed *r = *state;
    expect_reply(r, REFUSAL("general_harms"), LLM_STOP_REFUSED, "[]");
    assert_string_equal(r->reply.refusal_category, "general_harms");
    expect_reply(r, REFUSAL("<b>any words</b>"), LLM_STOP_REFUSED, "[]");
    assert_null(r->reply.refusal_category);
}

static void drops_what_cannot_be_replayed(void **state)
{
    struct streamed *r = *state;
    expect_reply(r, CALL(0, "a") CLOSE(0) CALL(1, "b") INPUT(1, "{\\'x") END("max_tokens"),
                 LLM_STOP_TRUNCATED, "[]");
    expect_reply(r, CALL(0, "a") CLOSE(0) END("end_turn"), LLM_STOP_COMPLETE, "[]");
    expect_reply(r, THINKING(0) CLOSE(0) TEXT(1) SAY(1, " \\n") CLOSE(1) END("end_turn"),
                 LLM_STOP_COMPLETE, "[]");
}

static void repairs_text(void **state)
{
    struct streamed *r = *state;
    assert_true(read_split(r,
                           START(0, "{'type':'text','text':'a'}") SAY(0, "b\\u0000c")
                               SAY(0, "\\ud83d") SAY(0, "\\ude00d") SAY(0, "\xC3") END("end_turn"),
                           0));
    assert_string_equal(buf_text(&r->said), "a|b\uFFFDc|\uFFFD|\uFFFDd|\uFFFD|");
}

static void refuses_a_malformed_stream(void **state)
{
    static const struct {
        const char *events, *detail;
    } cases[] = {
        { "data: <html>\n\n", "not a JSON object" },
        { "data: [1]\n\n", "not a JSON object" },
        { "data: {'type':'ping'} x\n\n", "not a JSON object" },
        { "data: {'type':'ping'\n\n", "not a JSON object" },
        { TEXT(1), "out of order" },
        { TEXT(0) TEXT(0), "out of order" },
        { TEXT("0"), "out of order" },
        { START(0, "{}"), "no type" },
        { TEXT(0) SAY(1, "a"), "not open" },
        { TEXT(0) SAY(-1, "a"), "not open" },
        { TEXT(0) SAY(4294967296, "a"), "not open" },
        { TEXT(0) CLOSE(0) SAY(0, "a"), "not open" },
        { CLOSE(0), "not open" },
        { TEXT(0) DELTA(0, "{'type':'text_delta','text':5}"), "no text" },
        { CALL(0, "a") SAY(0, "a"), "does not fit" },
        { TEXT(0) EVENT("message_start", ""), "second message" },
        { TEXT(0) CLOSE(0) LAST, "no stop reason" },
        { END("tool_use"), "called none" },
        { CALL(0, "a") END("tool_use"), "not finished" },
        { CALL(0, "") CLOSE(0) END("tool_use"), "no usable id" },
        { CALL(0, "a b") CLOSE(0) END("tool_use"), "no usable id" },
        { CALL(0, "a\\u0000") CLOSE(0) END("tool_use"), "no usable id" },
        { START(0, "{'type':'tool_use','id':'a'}") CLOSE(0) END("tool_use"), "no usable name" },
        { CALL(0, "a") CLOSE(0) CALL(1, "a") CLOSE(1) END("tool_use"), "same id" },
        { CALL(0, "a") INPUT(0, "[1]") CLOSE(0) END("tool_use"), "not a complete JSON object" },
        { CALL(0, "a") INPUT(0, "{") CLOSE(0) END("tool_use"), "not a complete JSON object" },
        { CALL(0, "a") INPUT(0, "{}{}") CLOSE(0) END("tool_use"), "not valid JSON" },
        { START(0, "{'type':'x','a':NaN}") CLOSE(0) END("pause_turn"), "number" },
        { EVENT("error", ",'error':{'message':'their words'}"), "their words" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_failure(*state, cases[i].events, cases[i].detail);
}

static void limits_the_reply(void **state)
{
    struct streamed *r = *state;
    struct buf events = { .arena = r->arena };
    buf_add(&events, TEXT(0));
    for (size_t size = 0; size <= LLM_MAX_REPLY; size += 8000)
        buf_printf(&events, SAY(0, "%8000s"), "a");
    expect_failure(r, buf_text(&events), "over its limit");

    buf_truncate(&events, 0);
    for (int i = 0; i < 2000; i++)
        buf_printf(&events, EVENT("content_block_start", ",'index':%d,'content_block':%s"), i,
                   "{'type':'text'}");
    expect_failure(r, buf_text(&events), "too many blocks");
}

static void limits_the_values_of_all_calls_together(void **state)
{
    struct streamed *r = *state;
    struct buf half = { .arena = r->arena };
    for (int i = 0; i < JS_MAX_VALUES / 2; i++)
        buf_add(&half, "0,");
    const char *zeros = buf_text(&half);
    expect_failure(r,
                   arena_printf(r->arena,
                                START(0, "{'type':'x','a':[%s0]}") CALL(1, "a")
                                    INPUT(1, "{\\'a\\':[%s0]}") CLOSE(1) END("tool_use"),
                                zeros, zeros),
                   "too many JSON values");
    expect_failure(r, arena_printf(r->arena, EVENT("ping", ",'a':[%s%s0]"), zeros, zeros),
                   "not a JSON object");
}

static void leaves_out_of_a_request_what_would_be_rejected(void **state)
{
    struct streamed *r = *state;
    assert_true(read_split(r, THINKING(0) SIGN(0) CLOSE(0) END("pause_turn"), 0));
    const struct config_model settings = { .name = "m", .max_tokens = 9 };
    const struct llm_message messages[] = { { .role = LLM_USER, .text = "Hi" },
                                            { .role = LLM_ASSISTANT, .reply = &r->reply } };
    const struct llm_request request = { .system = " ", .messages = messages, .message_count = 2 };
    expect_json(r, js_own(r->arena, anthropic_request_body(&settings, &request)),
                "{'model':'m','max_tokens':9,'stream':true,'messages':[{'role':'user','content':"
                "[{'type':'text','text':'Hi','cache_control':{'type':'ephemeral'}}]}]}");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(reads_a_turn_split_at_every_byte),
        TEST(survives_damage_at_every_byte),
        TEST(maps_stop_reasons),
        TEST(passes_on_only_a_plain_refusal_category),
        TEST(drops_what_cannot_be_replayed),
        TEST(repairs_text),
        TEST(refuses_a_malformed_stream),
        TEST(limits_the_reply),
        TEST(limits_the_values_of_all_calls_together),
        TEST(leaves_out_of_a_request_what_would_be_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
