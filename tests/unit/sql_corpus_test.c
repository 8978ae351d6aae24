/* The corpus's SQL Server queries, which no server is at hand to run, are read and printed. */
#include "sql_fixture.h"

#include "base/js.h"

#include <stdlib.h>
#include <string.h>

#define CREATE "\nCREATE TABLE "

static const char *corpus_file(const char *name)
{
    return contents_of(
        arena_printf(test_arena, "%s/sql-corpus/%s", getenv("TABLECHAT_TEST_DATA"), name));
}

static const char *first_name(const char *text)
{
    text += strspn(text, "\n \"");
    return arena_copy(test_arena, text, strcspn(text, " \""));
}

/* The corpus has no scripts for SQL Server. SQLite's have the same names, one column to a line. */
static struct sql_view view_of(const char *database)
{
    struct sql_view view = empty_view(DIALECT_SQLSERVER);
    view.default_schema = strcmp(database, "ewallet") == 0 ? "consumer_div" : "dbo";
    const char *script = corpus_file(arena_printf(test_arena, "sqlite/%s.sql", database));
    while ((script = strstr(script, CREATE)) != NULL) {
        const char *name = first_name(script + strlen(CREATE));
        const char **columns = NULL;
        size_t count = 0;
        while ((script = strchr(script + 1, '\n'))[1] != ')') {
            columns = arena_extend(test_arena, columns, count, sizeof *columns);
            columns[count++] = first_name(script);
        }
        add_table(&view, view.default_schema, name, (struct strings){ columns, count });
    }
    return view;
}

static void prints_the_sqlserver_queries(void **state)
{
    (void)state;
    if (getenv("TABLECHAT_TEST_DATA") == NULL)
        skip();
    struct strings lines = { 0 };
    assert_true(text_split(test_arena, corpus_file("tsql/queries.jsonl"), '\n', &lines));
    const char *database = "";
    struct sql_view view;
    size_t printed = 0;
    for (size_t i = 0; i < lines.count && lines.items[i][0] != '\0'; i++) {
        struct json_object *entry;
        struct error err;
        assert_true(js_parse_object(test_arena, "A line", lines.items[i], strlen(lines.items[i]),
                                    &entry, &err));
        if (strcmp(database, js_member_text(entry, "db")) != 0)
            view = view_of(database = js_member_text(entry, "db"));
        if (print_stably(&view, js_member_text(entry, "sql"), &err) != NULL)
            printed++;
        else
            print_message("%s: %s\n", js_member_text(entry, "id"), err.message);
    }
    assert_int_equal(printed, 313); /* the other reads a system table */
}

int main(void)
{
    const struct CMUnitTest tests[] = { BASE_TEST(prints_the_sqlserver_queries) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
