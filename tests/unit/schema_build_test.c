/* What schema_build() hands to the layers above. Its refusals are in tests/e2e/check.test.mjs. */
#include "schema/schema.h"

#include "db/dialect.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { MOST_TABLES = 1010, MOST_RULES = 1020 };

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const size_t first_column[] = { 0 };

/* One connection that starts with a chat pair, and grows by tables and rules. */
struct fixture {
    struct arena *arena;
    struct db_table tables[MOST_TABLES];
    struct db_catalog catalog;
    struct rule rules[MOST_RULES];
    struct config_connection connection;
    struct config config;
};

/* A column called id is a generated key. The others take their type from their ending. */
static void add_table(struct fixture *f, const char *name, const char *const *column_names)
{
    struct db_table *table = &f->tables[f->catalog.table_count++];
    *table = (struct db_table){ .schema = "main", .name = name, .can_roll_back = true };
    struct db_column *columns = NULL;
    for (; *column_names != NULL; column_names++) {
        const char *column = *column_names;
        bool is_key = strcmp(column, "id") == 0;
        enum db_type type = strstr(column, "_at") != NULL ? DB_TIMESTAMP : DB_TEXT;
        if (is_key || strstr(column, "_id") != NULL)
            type = DB_INTEGER;
        if (is_key)
            table->primary_key = (struct db_key){ first_column, 1 };
        columns = arena_extend(f->arena, columns, table->column_count, sizeof *columns);
        columns[table->column_count++] = (struct db_column){ .name = column,
                                                             .type = type,
                                                             .type_name = db_type_name(type),
                                                             .nullable = true,
                                                             .identity = is_key };
    }
    table->columns = columns;
}

static void add_rule(struct fixture *f, const char *table, const char *column,
                     enum metadata_key key, const char *value)
{
    struct rule_setting *setting = arena_alloc(f->arena, sizeof *setting);
    setting->key = key;
    assert_true(text_split(f->arena, value, ',', &setting->values));
    f->rules[f->connection.rule_count++] = (struct rule){ .origin = "a rule",
                                                          .schema = "dbo",
                                                          .table = table,
                                                          .column = column,
                                                          .settings = setting,
                                                          .setting_count = 1 };
}

static int set_up(void **state)
{
    struct arena *arena = arena_new(64 * MIB);
    struct fixture *f = arena_alloc(arena, sizeof *f);
    f->arena = arena;
    f->catalog = (struct db_catalog){ db_dialect_named("sqlite"), "main", f->tables, 0 };
    f->connection = (struct config_connection){ .name = "shop", .rules = f->rules };
    f->config = (struct config){ .connections = &f->connection, .connection_count = 1 };
    add_table(f, "chats", NAMES("id", "title", "tenant", "owner"));
    add_table(f, "lines", NAMES("id", "chat_id", "role", "body", "sent_at"));
    add_rule(f, "chats", NULL, KEY_CHAT_CONVERSATIONS, "enabled");
    add_rule(f, "lines", NULL, KEY_CHAT_MESSAGES, "enabled");
    add_rule(f, "lines", NULL, KEY_CHAT_ROLE, "role");
    add_rule(f, "lines", NULL, KEY_CHAT_CONTENT, "body");
    add_rule(f, "lines", NULL, KEY_CHAT_CONVERSATION_FK, "chat_id");
    add_rule(f, "lines", NULL, KEY_CHAT_CREATED_AT, "sent_at");
    add_rule(f, "lines", "chat_id", KEY_JOIN, "chats.id");
    *state = f;
    return 0;
}

static int tear_down(void **state)
{
    arena_free(((struct fixture *)*state)->arena);
    return 0;
}

static const struct schema *build_in(const struct fixture *f, struct arena *arena,
                                     struct problems *problems)
{
    const struct db_catalog *catalogs[] = { &f->catalog };
    *problems = (struct problems){ .arena = f->arena };
    return schema_build(arena, &f->config, catalogs, problems);
}

static const struct schema *build(const struct fixture *f)
{
    struct problems problems;
    const struct schema *schema = build_in(f, f->arena, &problems);
    assert_string_equal(problems.first != NULL ? problems.first->text : "", "");
    assert_non_null(schema);
    return schema;
}

static const struct table *expose(struct fixture *f, const char *name, const char *const *columns)
{
    add_table(f, name, columns);
    add_rule(f, name, NULL, KEY_CHAT_CONNECTOR, "explore");
    const struct schema *schema = build(f);
    return schema->tables[schema->table_count - 1];
}

static void describes_the_chat_pair_and_its_scope(void **state)
{
    struct fixture *f = *state;
    add_rule(f, "chats", NULL, KEY_CHAT_TITLE, "TITLE");
    add_rule(f, "chats", NULL, KEY_TENANT_FILTER, "tenant");
    add_rule(f, "chats", NULL, KEY_POLICY_ROW_SCOPE, "Owner={ user_id }");
    add_rule(f, "chats", NULL, KEY_POLICY_ROW_SCOPE_EXEMPT_ROLES, "audit,legal");
    add_rule(f, "lines", NULL, KEY_TENANT_VIA, "chat_id");
    struct chat_pair chat = build(f)->chat;

    assert_string_equal(chat.title->db->name, "title");
    assert_string_equal(chat.role->db->name, "role");
    assert_string_equal(chat.content->db->name, "body");
    assert_string_equal(chat.created_at->db->name, "sent_at");
    assert_ptr_equal(chat.message_id, &chat.messages->columns[0]);
    assert_string_equal(chat.conversations->tenant_column->db->name, "tenant");
    assert_string_equal(chat.conversations->row_scope.column->db->name, "owner");
    assert_string_equal(chat.conversations->row_scope.claim, "user_id");
    assert_int_equal(chat.conversations->row_scope.exempt_roles.count, 2);
    assert_ptr_equal(chat.messages->tenant_via->column, chat.conversation_fk);
    assert_ptr_equal(chat.messages->tenant_via->parent, chat.conversations);
    assert_ptr_equal(chat.messages->tenant_via->parent_column, chat.conversation_id);
}

static void holds_only_named_tables_with_their_last_settings(void **state)
{
    struct fixture *f = *state;
    add_table(f, "secrets", NAMES("v"));
    add_table(f, "orders", NAMES("cost", "cost_centre", "total"));
    add_rule(f, "orders", "c*t*", KEY_VISIBILITY, "hidden");
    add_rule(f, "orders", "*centre", KEY_VISIBILITY, "visible");
    add_rule(f, "orders", "total", KEY_DESCRIPTION, "With tax");
    add_rule(f, "o*", NULL, KEY_DESCRIPTION, "Early");
    add_rule(f, "orders", NULL, KEY_DESCRIPTION, "Late");
    const struct schema *schema = build(f);

    assert_int_equal(schema->table_count, 3);
    const struct table *orders = schema->tables[2];
    assert_string_equal(orders->description, "Late");
    assert_int_equal(orders->connectors, 0);
    assert_true(orders->columns[0].hidden);
    assert_false(orders->columns[1].hidden);
    assert_false(orders->columns[2].hidden);
    assert_string_equal(orders->columns[2].description, "With tax");
}

/* Adds a table whose parent_id has a foreign key to an earlier one, or to itself. */
static size_t add_child(struct fixture *f, const char *name, size_t parent, bool cascades)
{
    static const size_t second_column[] = { 1 };
    size_t index = f->catalog.table_count;
    struct db_foreign_key *key = arena_alloc(f->arena, sizeof *key);
    *key = (struct db_foreign_key){
        NULL, { second_column, 1 }, &f->tables[parent], { first_column, 1 }, cascades
    };
    add_table(f, name, NAMES("id", "parent_id", "note"));
    f->tables[index].foreign_keys = key;
    f->tables[index].foreign_key_count = 1;
    return index;
}

static void allow_writes(struct fixture *f, const char *name)
{
    add_rule(f, name, NULL, KEY_CHAT_CONNECTOR, "plan");
    add_rule(f, name, NULL, KEY_CHAT_PLAN_OPERATIONS, "insert,delete");
}

static void follows_cascades_through_unnamed_tables(void **state)
{
    struct fixture *f = *state;
    size_t folders = add_child(f, "folders", f->catalog.table_count, true);
    size_t files = add_child(f, "files", folders, true);
    add_child(f, "pages", files, true);
    add_child(f, "out_of_reach", add_child(f, "locks", folders, false), true);
    allow_writes(f, "f*");
    const struct schema *schema = build(f);

    struct strings reached = schema->tables[2]->cascades;
    assert_int_equal(reached.count, 3);
    assert_string_equal(reached.items[0], "folders");
    assert_string_equal(reached.items[1], "files");
    assert_string_equal(reached.items[2], "pages");
    assert_int_equal(schema->tables[3]->cascades.count, 1);
}

static void lists_each_reference_to_a_named_table_once(void **state)
{
    struct fixture *f = *state;
    size_t unnamed = add_child(f, "unnamed", 0, false);
    add_child(f, "b", add_child(f, "a", unnamed, false), false);
    allow_writes(f, "a");
    allow_writes(f, "b");
    add_rule(f, "b", "parent_id", KEY_JOIN, "a.id");
    const struct config_join joins[] = {
        { "j", "j", { NAMES("b.id", "b.note"), 2 }, { NAMES("a.id", "a.note"), 2 }, ONE_TO_ONE },
        { "k", "k", { NAMES("a.note"), 1 }, { NAMES("b.note"), 1 }, MANY_TO_MANY },
    };
    f->connection.joins = joins;
    f->connection.join_count = COUNT_OF(joins);
    const struct schema *schema = build(f);

    const struct table *a = schema->tables[2], *b = schema->tables[3];
    assert_int_equal(a->reference_count, 0);
    assert_int_equal(b->reference_count, 2);
    assert_ptr_equal(b->references[0].parent, a);
    assert_int_equal(b->references[1].key.count, 2);
    assert_int_equal(b->references[1].parent_key.columns[1], 2);
}

static void keeps_names_readable(void **state)
{
    const struct table *table =
        expose(*state, "Stock Level",
               NAMES("SKU", "2nd.price", "größe", "数量", "order", "Net (€) sum", "Łódź", "%"));
    const char *const *expected = NAMES("SKU", "2nd.price", "grosse", "column_5e29d121", "order",
                                        "Net_sum_d08ce49e", "Lodz", "column_bbf3f11c");
    assert_string_equal(table->tool_name, "Stock_Level");
    for (size_t i = 0; i < table->column_count; i++)
        assert_string_equal(table->columns[i].tool_name, expected[i]);
}

static void separates_tables_that_lose_letters(void **state)
{
    struct fixture *f = *state;
    const char *long_name = arena_printf(f->arena, "t%060d", 1);
    const char *const *names = NAMES("注文", "顧客", "заказы 1", "товары 1", long_name,
                                     arena_printf(f->arena, "t%060d", 2));
    for (; *names != NULL; names++) { /* building fails on a collision */
        const char *name = expose(f, *names, NAMES("v"))->tool_name;
        assert_in_range(strlen(name), 1, TOOL_TABLE_NAME_MAX);
        assert_int_equal(strspn(name, "abcdeflt0123456789_"), strlen(name));
    }
}

static void separates_columns_whatever_their_order(void **state)
{
    const struct table *a = expose(*state, "a", NAMES("x y", "x_y", "x/y"));
    const struct table *b = expose(*state, "b", NAMES("x/y", "x_y", "x y"));
    assert_string_equal(a->columns[1].tool_name, "x_y");
    assert_string_not_equal(a->columns[0].tool_name, a->columns[2].tool_name);
    assert_string_equal(a->columns[0].tool_name, b->columns[2].tool_name);
    assert_string_equal(a->columns[2].tool_name, b->columns[0].tool_name);

    const char *taken = a->columns[0].tool_name;
    const struct table *c = expose(*state, "c", NAMES("x y", "x_y", taken));
    assert_string_equal(c->columns[2].tool_name, taken);
    assert_string_not_equal(c->columns[0].tool_name, taken);
    assert_string_not_equal(c->columns[0].tool_name, "x_y");
}

static void keeps_column_names_within_the_limit(void **state)
{
    struct fixture *f = *state;
    const struct table *table =
        expose(f, "wide",
               NAMES(arena_printf(f->arena, "%064d", 1), arena_printf(f->arena, "%065d", 1),
                     arena_printf(f->arena, "%063dß", 1)));
    assert_ptr_equal(table->columns[0].tool_name, table->columns[0].db->name);
    for (size_t i = 0; i < table->column_count; i++)
        assert_int_equal(strlen(table->columns[i].tool_name), TOOL_COLUMN_NAME_MAX);
}

static void builds_a_thousand_tables_in_little_memory(void **state)
{
    struct fixture *f = *state;
    const char *columns[26] = { "id" };
    for (int i = 1; i < 25; i++)
        columns[i] = arena_printf(f->arena, "column_%d", i);
    for (int i = 0; i < 1000; i++) {
        const char *name = arena_printf(f->arena, "table_%d", i);
        add_table(f, name, columns);
        add_rule(f, name, NULL, KEY_CHAT_CONNECTOR, "explore");
    }
    add_rule(f, "*", "column_7", KEY_VISIBILITY, "hidden");
    struct arena *small = arena_new(4 * MIB);
    struct problems problems;
    const struct schema *schema = build_in(f, small, &problems);
    assert_non_null(schema);
    assert_int_equal(schema->table_count, 1002);
    assert_true(schema->tables[1001]->columns[7].hidden);
    arena_free(small);
}

static void fails_cleanly_wherever_memory_ends(void **state)
{
    struct fixture *f = *state;
    add_rule(f, "chats", NULL, KEY_POLICY_ROW_SCOPE, "owner = {user_id}");
    add_rule(f, "lines", NULL, KEY_TENANT_VIA, "chat_id");
    expose(f, "a b", NAMES("x y", "x_y", "数量"));
    static const struct config_key key = { .name = "pii" };
    f->config.keys = &key;
    f->config.key_count = 1;
    add_child(f, "drafts", 0, true);
    add_table(f, "outbox", NAMES("id", "aggregate", "op", "payload", "tenant", "created_at"));
    f->connection.outbox_table = "outbox";
    add_rule(f, "chats", NULL, KEY_EMIT_EVENTS, "insert");
    add_rule(f, "lines", "body", KEY_ENCRYPT, "aes-256-gcm");
    add_rule(f, "lines", "body", KEY_KEY_REF, "pii");
    add_rule(f, "lines", "role", KEY_PATTERN, "s");
    bool built = false;
    for (size_t limit = 0; !built; limit++) {
        struct arena *small = arena_new(limit);
        struct problems problems;
        const struct schema *schema = build_in(f, small, &problems);
        built = schema != NULL;
        if (built) {
            assert_non_null(schema->chat.messages->tenant_via);
            assert_non_null(schema->chat.conversations->row_scope.column);
            assert_non_null(schema->chat.conversations->outbox.columns[OUTBOX_PAYLOAD]);
            assert_int_equal(schema->chat.conversations->cascades.count, 1);
            assert_int_equal(schema->chat.messages->reference_count, 1);
            assert_ptr_equal(schema->chat.content->encryption->key, &key);
            assert_non_null(schema->chat.role->validation);
        } else {
            assert_non_null(strstr(problems.first->text, "out of memory"));
        }
        arena_free(small);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(describes_the_chat_pair_and_its_scope),
        TEST(holds_only_named_tables_with_their_last_settings),
        TEST(follows_cascades_through_unnamed_tables),
        TEST(lists_each_reference_to_a_named_table_once),
        TEST(keeps_names_readable),
        TEST(separates_tables_that_lose_letters),
        TEST(separates_columns_whatever_their_order),
        TEST(keeps_column_names_within_the_limit),
        TEST(builds_a_thousand_tables_in_little_memory),
        TEST(fails_cleanly_wherever_memory_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
