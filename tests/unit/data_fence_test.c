/* Loading, with a SQLite whose authorizer has no effect. */
#include "config_fixture.h"

#include "data/data.h"

#include <sqlite3.h>

/* Takes the place of the library's own in this program. */
int sqlite3_set_authorizer(sqlite3 *handle,
                           int (*authorize)(void *, int, const char *, const char *, const char *,
                                            const char *),
                           void *argument)
{
    (void)handle, (void)authorize, (void)argument;
    return SQLITE_OK;
}

static void create_shop(void)
{
    sqlite3 *handle;
    assert_int_equal(sqlite3_open(fixture_path("shop.db"), &handle), SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(handle,
                     "CREATE TABLE clubs (id INTEGER PRIMARY KEY);"
                     "CREATE TABLE chats (id INTEGER PRIMARY KEY);"
                     "CREATE TABLE lines (id INTEGER PRIMARY KEY, chat INTEGER REFERENCES chats,"
                     " role TEXT, content TEXT, at TIMESTAMP)",
                     NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(handle);
}

static void load_with(const char *connector)
{
    create_shop();
    const struct config *config = load_clean(arena_printf(
        fixture.arena,
        AUTH "connection shop { odbc = 'Driver=SQLite3;Database=shop.db'\n"
             "table clubs { chat-connector = %s }\n"
             "table chats { chat-conversations = enabled }\n"
             "table lines { chat-messages = enabled  chat-role = role  chat-content = content\n"
             "chat-conversation-fk = chat  chat-created-at = at } }\n",
        connector));
    assert_non_null(data_open(fixture.arena, NULL, config, 0, &fixture.problems));
}

static void refuses_query_tables(void **state)
{
    (void)state;
    load_with("query");
    assert_int_equal(fixture.problems.errors, 1);
    fixture.messages = fixture.problems.first->text;
    assert_said("connection \"shop\": its query tables cannot be served");
    assert_said("it does not ask what a statement may do");
}

static void serves_other_tables(void **state)
{
    (void)state;
    load_with("explore");
    assert_int_equal(fixture.problems.errors, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIG_TEST(refuses_query_tables),
        CONFIG_TEST(serves_other_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
