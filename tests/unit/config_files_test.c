#include "config_fixture.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void starts_paths_at_the_main_files_folder(void **state)
{
    (void)state;
    assert_true(file_make_folder(fixture_path("sub")));
    write_text("main.conf", AUTH SHOP "state-dir = state include('sub/a.conf')");
    write_text("sub/a.conf", "log-file = log include('sub/b.conf')");
    write_text("sub/b.conf", "model { api-key-file = key ca-file = key }");
    write_text("key", "secret\r\n");
    assert_int_equal(chdir(fixture_path("sub")), 0);
    const struct config *config = load_path("../main.conf");
    assert_int_equal(chdir("/"), 0);
    assert_string_equal(fixture.messages, "");
    assert_string_equal(config->path, fixture_path("main.conf"));
    assert_string_equal(config->folder, fixture.folder);
    assert_string_equal(config->state_dir, fixture_path("state"));
    assert_string_equal(config->log_file, fixture_path("log"));
    assert_string_equal(config->model.ca_file, fixture_path("key"));
    assert_string_equal(config->model.api_key, "secret");
}

static void includes_in_place(void **state)
{
    (void)state;
    write_text("empty.conf", "");
    write_text("more.conf", "metadata += 's.b {}' table e { include('common.conf') }");
    write_text("common.conf", "tenant-filter = t");
    const struct config_connection *shop =
        load_clean(IN_SHOP("metadata = 's.a {}' table d { include('common.conf') }\n"
                           "include('more.conf') include('empty.conf') metadata += 's.c {}'"))
            ->connections;
    assert_int_equal(shop->rule_count, 5);
    for (size_t i = 0; i < shop->rule_count; i++)
        assert_int_equal(shop->rules[i].table[0], 'a' + i);
    assert_string_equal(shop->rules[4].settings[0].values.items[0], "t");
}

static void checks_included_files_alike(void **state)
{
    (void)state;
    write_text("table.conf", "# a\n# b\ntable A {}");
    write_text("cut.conf", "table a {");
    write_text("closing.conf", "}");
    write_text("slip.conf", "\n\npool-size = 2;");
    write_text("rule.conf", "\nmetadata += 'a {}'");
    write_text("loop.conf", "include('./loop2.conf')");
    write_text("loop2.conf", "include('loop.conf')");
    static const struct refusal cases[] = {
        { IN_SHOP("table a {} include('table.conf')"),
          "table.conf:3: connection \"shop\", table \"A\": this is a duplicate" },
        { IN_SHOP("include('cut.conf')"),
          "cut.conf:1: connection \"shop\", table \"a\": the file is cut" },
        { IN_SHOP("include('closing.conf')"), "closing.conf:1:" },
        { IN_SHOP("include('slip.conf')"), "slip.conf:3: connection \"shop\": a semicolon" },
        { IN_SHOP("metadata = 'a.b {}' include('rule.conf')"), "rule.conf:2:" },
        { IN_SHOP("include('loop.conf')"), "loop.conf includes itself" },
        { IN_SHOP("include('absent.conf')"), "main.conf:3: connection \"shop\": could not read" },
        { IN_SHOP("include('.')"), "it is a folder" },
        { IN_SHOP("include('')"), "empty" },
        { IN_SHOP("include('a', 'b')"), "takes one path" },
        { IN_SHOP("include 'a'"), "write include(\"file\")" },
    };
    assert_refusals(cases, COUNT_OF(cases));
}

static void bounds_includes(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++)
        write_text(arena_printf(fixture.arena, "%d", i),
                   arena_printf(fixture.arena, "include(%d) include(%d)", i + 1, i + 1));
    write_text("20", "");
    assert_null(load_text("include(0)"));
    assert_said("nest more than 16 deep");
    assert_null(load_text("include(6)"));
    assert_said("at most 2000 files");
}

static void reads_secrets_from_files(void **state)
{
    (void)state;
    write_text("odbc", "\xEF\xBB\xBF"
                       "DSN=a;PWD=${b}\\c \n");
    const struct config *config = load_clean(AUTH "connection a { ODBC-File = odbc }");
    assert_string_equal(config->connections[0].odbc, "DSN=a;PWD=${b}\\c ");

    write_text("empty", "\n");
    write_text("two", "a\nb\n");
    write_text("bell", "a\a\n");
    static const struct refusal cases[] = {
        { IN_SHOP("odbc-file = odbc"), "odbc-file and odbc" },
        { AUTH SHOP "model { api-key-file = empty }", "is empty" },
        { AUTH SHOP "model { api-key-file = two }", "several lines" },
        { AUTH SHOP "model { api-key-file = bell }", "control character" },
        { AUTH SHOP "model { api-key-file = absent }", "could not read api-key-file" },
    };
    assert_refusals(cases, COUNT_OF(cases));
}

static void takes_any_line_end_and_a_byte_order_mark(void **state)
{
    (void)state;
    const struct config *config = load_text("\xEF\xBB\xBF" AUTH SHOP "# a\r\n# b\r"
                                            "chat { system-prompt = 'c\r\nd' e = f }\r\n");
    assert_string_equal(config->chat.system_prompt, "c\nd");
    assert_int_equal(fixture.problems.errors, 1);
    assert_said("main.conf:6: chat: unknown key e");
}

static void assert_unreadable(const char *name, const char *words)
{
    assert_null(load_path(fixture_path(name)));
    assert_said(words);
}

static void names_why_a_file_is_not_text(void **state)
{
    (void)state;
    write_bytes("wide", "\xFF\xFE#\0", 4);
    assert_unreadable("wide", "UTF-16");
    write_bytes("nul", "\n\0", 2);
    assert_unreadable("nul", "line 2 holds a NUL byte");
    write_text("latin", "\n\n# bj\xF8rn");
    assert_unreadable("latin", "line 3 holds a byte that is not UTF-8");
    write_text("huge", "");
    assert_int_equal(truncate(fixture_path("huge"), 5 * MIB), 0);
    assert_unreadable("huge", "4 MiB");
    assert_int_equal(mkfifo(fixture_path("pipe"), 0600), 0);
    assert_unreadable("pipe", "a pipe");
    assert_unreadable("", "it is a folder");
    assert_unreadable("absent", "could not read the configuration");
    assert_unreadable("absent/too", "could not read the configuration");
}

static void digests_every_input(void **state)
{
    (void)state;
    const char *text = AUTH "include(more) connection a { odbc-file = odbc dialect = ${ENGINE} }";
    write_text("more", "# a");
    write_text("odbc", "DSN=a");
    setenv("ENGINE", "mysql", 1);
    const char *first = load_clean(text)->digest;
    assert_string_equal(load_clean(text)->digest, first);
    write_text("more", "# b");
    const char *second = load_clean(text)->digest;
    assert_string_not_equal(second, first);
    write_text("odbc", "DSN=b");
    const char *third = load_clean(text)->digest;
    assert_string_not_equal(third, second);
    setenv("ENGINE", "sqlite", 1);
    assert_string_not_equal(load_clean(text)->digest, third);
}

static void survives_running_out_of_memory(void **state)
{
    (void)state;
    write_text("main.conf",
               IN_SHOP("metadata = 'a.b { chat-connector: c,d }' table e { chat-role = f }"
                       "join g { from = h.i to = j.k }") "log-file = log");
    const struct config *config = NULL;
    for (size_t limit = 0; config == NULL; limit += 4) {
        struct arena *small = arena_new(limit);
        struct problems problems = { .arena = fixture.arena };
        config = config_load(small, fixture_path("main.conf"), &problems);
        assert_int_equal(config == NULL, problems.errors > 0);
        if (config != NULL)
            assert_int_equal(config->connections[0].rule_count, 2);
        arena_free(small);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIG_TEST(starts_paths_at_the_main_files_folder),
        CONFIG_TEST(includes_in_place),
        CONFIG_TEST(checks_included_files_alike),
        CONFIG_TEST(bounds_includes),
        CONFIG_TEST(reads_secrets_from_files),
        CONFIG_TEST(takes_any_line_end_and_a_byte_order_mark),
        CONFIG_TEST(names_why_a_file_is_not_text),
        CONFIG_TEST(digests_every_input),
        CONFIG_TEST(survives_running_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
