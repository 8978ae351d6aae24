#include "config_fixture.h"

#include "base/buf.h"

#include <stdlib.h>
#include <string.h>

static void refuses_what_libconfuse_lets_through(void **state)
{
    (void)state;
    unsetenv("UNSET");
    setenv("EMPTY", "", 1);
    setenv("HTTP_X_MODEL", "forged", 1);
    static const struct refusal cases[] = {
        { IN_SHOP("table a { tenant-filter = t }\ntable a {}"),
          "main.conf:4: connection \"shop\", table \"a\": this is a duplicate of table \"a\"" },
        { IN_SHOP("table Orders {} table b {} table orders {}"), "duplicate of table \"Orders\"" },
        { IN_SHOP("table a { column c {} column C {} }"), "duplicate of column \"c\"" },
        { AUTH SHOP SHOP, "duplicate of connection" },
        { SHOP "auth { mode = none user ann {} user ann {} }", "duplicate of user" },
        { IN_SHOP("table a { chat-role = x\nChat-Role = y }"), "chat-role is set twice" },
        { IN_SHOP("table a { chat-connector = {x} chat-connector = {y} }"), "set twice" },
        { AUTH SHOP "model { name = a }\nmodel { name = b }", ":4: model: name is set twice" },
        { AUTH "connection shop {\nodbc = x\ntable a {}",
          ":2: connection \"shop\": the file is cut short" },
        { AUTH SHOP "mount =", "cut short" },
        { AUTH SHOP "mount = \"/a", ":3: a quote is never closed" },
        { AUTH SHOP "/* model {}", ":3: a comment is never closed" },
        { AUTH SHOP "model { name = a; }", "semicolon" },
        { AUTH SHOP "model { name = 'a'; }", "semicolon" },
        { AUTH SHOP "model { name = a;b }", "semicolon" },
        { AUTH SHOP "model {};", "semicolon" },
        { IN_SHOP("table a { chat-connector = a,b }"), "{a, b}" },
        { IN_SHOP("table a { chat-connector = 'a,b' }"), "{a, b}" },
        { IN_SHOP("table a { chat-connector = {a b} }"), "{a, b}" },
        { IN_SHOP("table a { chat-connector = {} }"), "chat-connector is present but empty" },
        { IN_SHOP("table a { chat-connector = {a, ''} }"), "present but empty" },
        { IN_SHOP("table a { tenant-filter = ' ' }"), "tenant-filter is present but empty" },
        { IN_SHOP("table a { tenant-filter = {a} }"), "takes one value" },
        { IN_SHOP("table a { tenant-filter += a }"), "takes one value" },
        { IN_SHOP("table a { tenant-filter =\nchat-role = r }"),
          ":3: connection \"shop\", table \"a\": tenant-filter runs into" },
        { IN_SHOP("table '' {}"), "empty title" },
        { IN_SHOP("table {}"), "write table \"title\" {" },
        { IN_SHOP("table dbo.* {}"), "in quotes" },
        { IN_SHOP("table * {}"), "in quotes" },
        { AUTH SHOP "model x {}", "with no title" },
        { AUTH SHOP "model { name 'a' }", "write name = value" },
        { AUTH SHOP "model { name: a }", "write = between" },
        { AUTH SHOP "model { name = a#b }", "in quotes" },
        { AUTH SHOP "model { name = \"a${UNSET}\" }", "${UNSET}, which is not set" },
        { AUTH SHOP "model { name = ${EMPTY} }", "present but empty" },
        { AUTH SHOP "model { name = \"a${b\" }", "single quotes" },
        { AUTH SHOP "model { name = \"${HTTP_X_MODEL}\" }", "the client controls" },
        { AUTH SHOP "model { name = \"\\d\" }", "would lose a backslash" },
        { AUTH SHOP "model { name = \"host\\name\" }", "line break" },
        { AUTH SHOP "chat { system-prompt = 'it's' }", "closing quote" },
        { AUTH SHOP "model { name = \xE2\x80\x9Cx\xE2\x80\x9D }", "curly" },
        { AUTH SHOP "}", ":3: this } closes nothing" },
        { AUTH SHOP "\x1A", "control character" },
    };
    assert_refusals(cases, COUNT_OF(cases));
}

static void tells_typos_from_misplaced_and_reserved_names(void **state)
{
    (void)state;
    static const struct refusal cases[] = {
        { AUTH SHOP "model { max_tokens = 5 }",
          "unknown key max_tokens; did you mean max-tokens?" },
        { AUTH SHOP "model { api-keyfile = a }", "did you mean api-key-file?" },
        { AUTH SHOP "modle { name = a }", "did you mean model?" },
        { AUTH SHOP "root { a = {b} c 'd' {} }", "unknown key root" },
        { AUTH SHOP "heartbeat = 1", "heartbeat is a key of chat { }" },
        { AUTH SHOP "model { mount = '/' }", "out of every section" },
        { IN_SHOP("table a { chat-rol = r }"),
          "table \"a\": unknown key chat-rol; did you mean chat-role?" },
        { IN_SHOP("table a { column c { tenant-filter = t } }"), "a key of table { }" },
        { IN_SHOP("table a { join = b.id }"), "a key of column { }" },
        { AUTH SHOP "time-zone = Europe/Olso", "not in this system's zone database" },
        { AUTH SHOP "time-zone = Europe", "not in this system's zone database" },
        { AUTH SHOP "time-zone = '../zoneinfo/UTC'", "not in this system's zone database" },
        { AUTH SHOP "chat { Daily-Turn-Cap = -1 }", "daily-turn-cap = -1 is not valid" },
    };
    assert_refusals(cases, COUNT_OF(cases));
}

static void lists_every_problem_with_its_true_line(void **state)
{
    (void)state;
    const struct config *config =
        load_text("# one\n// two\n/* three\nfour */ " AUTH SHOP "chat { # six\n"
                  "  system-prompt = 'seven\neight' heartbeet = 1\n"
                  "  history-limit = 0\n"
                  "  max-streams = 4;\n"
                  "}\n"
                  "teams {}\n");
    assert_int_equal(fixture.problems.errors, 4);
    assert_said("main.conf:8: chat: unknown key heartbeet");
    assert_said("main.conf:9: chat: history-limit = 0");
    assert_said("main.conf:10: chat: a semicolon");
    assert_said("main.conf:12: unknown key teams");
    assert_int_equal(config->chat.history_limit, 50);
    assert_int_equal(config->chat.max_streams, 4);
}

static void reads_values_as_libconfuse_does(void **state)
{
    (void)state;
    setenv("PART", "b c", 1);
    unsetenv("UNSET");
    const struct config *config = load_clean(
        SHOP "MODEL { Name = \"a ${PART} ${UNSET:-d} \\${e} \\\"f\\\"\" }\n"
             "model { base-url = http://localhost:1/a }\n"
             "chat { system-prompt = 'it\\'s \\d ${PART} # } \xE2\x80\x9Cx\xE2\x80\x9D\n/* y' }\n"
             "auth {\xC2\xA0mode\xC2\xA0= /* why */ none\n"
             "  require-roles = { a, # first\n b, }\n"
             "  require-roles += c\n"
             "  user bj\xC3\xB8rn{tenant=${PART}}\n"
             "}");
    assert_string_equal(config->model.name, "a b c d ${e} \"f\"");
    assert_string_equal(config->model.base_url, "http://localhost:1/a");
    assert_string_equal(config->chat.system_prompt,
                        "it's \\d ${PART} # } \xE2\x80\x9Cx\xE2\x80\x9D\n/* y");
    assert_int_equal(config->auth.require_roles.count, 3);
    assert_string_equal(config->auth.require_roles.items[1], "b");
    assert_string_equal(config->auth.require_roles.items[2], "c");
    assert_string_equal(config_find_user(config, "bj\xC3\xB8rn")->tenant, "b c");
}

static void never_shows_a_secret(void **state)
{
    (void)state;
    static const char *const slips[] = {
        "odbc = DSN=a;PWD=hunter2",
        "odbc = \"PWD=a\"hunter2=b\"",
        "odbc 'PWD=hunter2'",
        "odbc = 'PWD=hunter2",
        "odbc = a hunter2",
        "odbc = a;hunter2=b",
        "odbc = \"a${hunter2}\"",
        "odbc = a, hunter2",
        "odbc-file = 'PWD=hunter2'",
        "obdc = 'PWD=hunter2'",
        "odbc = 'hunter2\n'",
        "odbc =\n\nodbc = hunter2",
        "odbc = a\nhunter2\ntable {}",
        "odbc hunter2 {}",
        "odbc = hunter2 odbc = hunter2",
    };
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        load_text(arena_printf(fixture.arena, AUTH "connection shop {\n%s\n}", slips[i]));
        assert_true(fixture.problems.errors > 0);
        if (strstr(fixture.messages, "hunter2") != NULL)
            fail_msg("%s", fixture.messages);
    }
}

static void stops_listing_at_a_limit(void **state)
{
    (void)state;
    struct buf text = { .arena = fixture.arena };
    for (int i = 0; i < 1000; i++)
        buf_add(&text, "a = b\n");
    assert_null(load_text(buf_text(&text)));
    assert_int_equal(fixture.problems.errors, 201);
    assert_said("more problems follow");
}

/* The outline must take exactly what libconfuse then reads, whatever the slip. */
static void agrees_with_libconfuse_on_damaged_files(void **state)
{
    (void)state;
    static const char whole[] =
        "auth { mode = none user \"ann\" { roles = {a, 'b'} roles += c } } # x\n"
        "connection \"s\" { odbc = \"${UNSET:-a}\\\\\" /* y */ table t { column c {} }\n"
        "metadata = 'a.\"b\"|has(c) { description: \"d\"; chat-connector: e,f }' }\n";
    static const char slips[] = "{}()=+,;*#/\\\"'$: \nx";
    uint32_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        char text[sizeof whole];
        memcpy(text, whole, sizeof whole);
        for (int i = 0; i <= round % 3; i++) {
            seed = seed * 1664525 + 1013904223;
            text[(seed >> 8) % (sizeof whole - 1)] = slips[(seed >> 24) % sizeof slips];
        }
        load_text(text);
        if (strstr(fixture.messages, "libconfuse") != NULL)
            fail_msg("%s\n%s", text, fixture.messages);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIG_TEST(refuses_what_libconfuse_lets_through),
        CONFIG_TEST(tells_typos_from_misplaced_and_reserved_names),
        CONFIG_TEST(lists_every_problem_with_its_true_line),
        CONFIG_TEST(reads_values_as_libconfuse_does),
        CONFIG_TEST(never_shows_a_secret),
        CONFIG_TEST(stops_listing_at_a_limit),
        CONFIG_TEST(agrees_with_libconfuse_on_damaged_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
