#include "config_fixture.h"

#include "base/buf.h"

#define RULES(text) IN_SHOP("metadata = '" text "'")

/* Each rule on a line, as: schema/table/column/has key=<item><item> */
static const char *describe(const struct config *config)
{
    struct buf text = { .arena = fixture.arena };
    for (size_t i = 0; i < config->connections[0].rule_count; i++) {
        const struct rule *rule = &config->connections[0].rules[i];
        buf_printf(&text, "%s/%s/%s/%s", rule->is_section ? "(section)" : rule->schema, rule->table,
                   rule->column != NULL ? rule->column : "",
                   rule->has_column != NULL ? rule->has_column : "");
        for (size_t j = 0; j < rule->setting_count; j++) {
            buf_printf(&text, " %s=", metadata_key_name(rule->settings[j].key));
            for (size_t k = 0; k < rule->settings[j].values.count; k++)
                buf_printf(&text, "<%s>", rule->settings[j].values.items[k]);
        }
        buf_add_char(&text, '\n');
    }
    return buf_text(&text);
}

static void reads_a_chat_pair_and_a_connector(void **state)
{
    (void)state;
    const struct config *config = load_clean(RULES(
        "dbo.conversations {\n  chat-conversations: enabled;\n  chat-title: Title\n}\n\n"
        "dbo.messages {\n  chat-messages: enabled;\n  chat-role: Role;\n  chat-content: Content;\n"
        "  chat-conversation-fk: ConversationId;\n  chat-created-at: CreatedAt\n}\n"
        "dbo.orders   { chat-connector: explore; chat-tool-description: Customer orders }"));
    assert_string_equal(describe(config),
                        "dbo/conversations// chat-conversations=<enabled> chat-title=<Title>\n"
                        "dbo/messages// chat-messages=<enabled> chat-role=<Role> "
                        "chat-content=<Content> chat-conversation-fk=<ConversationId> "
                        "chat-created-at=<CreatedAt>\n"
                        "dbo/orders// chat-connector=<explore> "
                        "chat-tool-description=<Customer orders>\n");
    assert_string_equal(config->connections[0].rules[2].origin, "rule 'dbo.orders'");
}

static void reads_every_form(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { RULES("*.*|has(t){Tenant-Filter:t;}"), "*/*//t tenant-filter=<t>\n" },
        { RULES("s.log_*.* | has( t ) { }"), "s/log_*/*/t\n" },
        { RULES("s.a.b { join: c.id }"), "s/a/b/ join=<c.id>\n" },
        { RULES("s.a { chat-connector: x,y , z }"), "s/a// chat-connector=<x><y><z>\n" },
        { RULES("s.a { policy-row-scope: o = {user_id}}"),
          "s/a// policy-row-scope=<o = {user_id}>\n" },
        { RULES("s.a { description: One, two: #3 at 4:30,\n    see history: x }"),
          "s/a// description=<One, two: #3 at 4:30, see history: x>\n" },
        { RULES("s.a { description: \"Open\" ones, 5\" wide }"),
          "s/a// description=<\"Open\" ones, 5\" wide>\n" },
        { RULES("s.a { description: \"a; } \"\"b\"\" chat-role: c\" }"),
          "s/a// description=<a; } \"b\" chat-role: c>\n" },
        { RULES("s.a { policy-row-scope-exempt-roles: \"x,y\", z }"),
          "s/a// policy-row-scope-exempt-roles=<x,y><z>\n" },
        { RULES("\"a.b\".\"c d\".\"e\"\"f\" {}"), "a.b/c d/e\"f/\n" },
        { RULES("# one\ns.\xC3\xA5 {\n# chat-role: a;\n chat-role:\xC2\xA0"
                "b; # two\n}"),
          "s/\xC3\xA5// chat-role=<b>\n" },
        { IN_SHOP("table 's.a*' { column c { join = d.e } chat-connector = {x, y} } metadata = "
                  "'s.b {}'"),
          "s/b//\n(section)/s.a*// chat-connector=<x><y>\n(section)/s.a*/c/ join=<d.e>\n" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(describe(load_clean(cases[i][0])), cases[i][1]);
}

static void refuses_faulty_rules(void **state)
{
    (void)state;
    static const struct refusal cases[] = {
        { RULES("orders { chat-role: a }"), "rule 'orders': a rule starts with schema.table" },
        { RULES("a.b.c.d {}"), "starts with schema.table" },
        { IN_SHOP("metadata = \"a.b {}\\n\\nc {}\""),
          "main.conf:3: connection \"shop\": rule 'c'" },
        { RULES("a..b {}"), "starts with schema.table" },
        { RULES("a.b c {}"), "double quotes" },
        { RULES("a.b {} }"), "starts with schema.table" },
        { RULES("a.b|lacks(c) {}"), "only has(column)" },
        { RULES("a.b|has() {}"), "only has(column)" },
        { RULES("a.b { chat-role: c"), "never closed" },
        { RULES("a.b { chat-role = c }"), "write a colon" },
        { RULES("a.b { description: c; d e }"), "double quotes" },
        { RULES("a.b { description: c\n tenant-filter: t }"),
          "description runs into the next key" },
        { RULES("a.b { description: c,tenant-filter: t }"), "end it with a semicolon" },
        { RULES("a.b { description: \"c\" visibility: hidden }"), "end it with a semicolon" },
        { RULES("a.b { description: c soft-delete: d }"), "end it with a semicolon" },
        { RULES("a.b { description:\n tenant-filter: t }"), "end it with a semicolon" },
        { RULES("a.b { chat-rol: c }"),
          "rule 'a.b': unknown key chat-rol; did you mean chat-role?" },
        { RULES("a.b { chat-role: c; CHAT-ROLE: d }"), "chat-role is set twice" },
        { RULES("a.b { chat-tool-description: }"), "present but empty" },
        { RULES("a.b { description: \"\" }"), "present but empty" },
        { RULES("a.b { chat-connector: c,,d }"), "empty item" },
        { RULES("a.b { join: c.d }"), "join is a key of a column" },
        { RULES("a.b.c { tenant-via: d }"), "tenant-via is a key of a table" },
        { RULES("a.b { column: c }"), "cannot stand in a rule" },
    };
    assert_refusals(cases, COUNT_OF(cases));
}

static void checks_the_rules_after_a_faulty_one(void **state)
{
    (void)state;
    const struct config *config = load_text(RULES("a { policy-row-scope: o = {user_id} }\n"
                                                  "s.b { x: y; chat-role: r }\n"
                                                  "s.c { chat-name: }"));
    assert_int_equal(fixture.problems.errors, 3);
    assert_said("main.conf:3: connection \"shop\": rule 'a'");
    assert_said("main.conf:4: connection \"shop\": rule 's.b'");
    assert_said("main.conf:5: connection \"shop\": rule 's.c'");
    assert_string_equal(describe(config), "s/b// chat-role=<r>\ns/c//\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIG_TEST(reads_a_chat_pair_and_a_connector),
        CONFIG_TEST(reads_every_form),
        CONFIG_TEST(refuses_faulty_rules),
        CONFIG_TEST(checks_the_rules_after_a_faulty_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
