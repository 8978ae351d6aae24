#include "sql_fixture.h"

#include "base/buf.h"
#include "sql/print.h"

#include <regex.h>
#include <string.h>

#define MARK "»"

static bool shows_all(const void *context, const struct column *column)
{
    (void)context;
    (void)column;
    return true;
}

struct sql_view empty_view(enum sql_dialect dialect)
{
    static const char *const added[] = { "soundex_de", "stats.median" };
    return (struct sql_view){ .language = { dialect, { added, COUNT_OF(added) } },
                              .default_schema = "",
                              .shows = shows_all };
}

void add_table(struct sql_view *view, const char *schema, const char *name, struct strings columns)
{
    struct db_column *stored_columns =
        arena_array(test_arena, columns.count, sizeof *stored_columns);
    struct column *own_columns = arena_array(test_arena, columns.count, sizeof *own_columns);
    for (size_t i = 0; i < columns.count; i++) {
        stored_columns[i].name = columns.items[i];
        own_columns[i].db = &stored_columns[i];
    }
    struct db_table *stored = arena_alloc(test_arena, sizeof *stored);
    *stored = (struct db_table){
        .schema = schema, .name = name, .columns = stored_columns, .column_count = columns.count
    };
    struct table *table = arena_alloc(test_arena, sizeof *table);
    *table = (struct table){
        .db = stored, .title = name, .columns = own_columns, .column_count = columns.count
    };
    const struct table **tables =
        arena_extend(test_arena, (void *)view->tables, view->table_count, sizeof(struct table *));
    tables[view->table_count++] = table;
    view->tables = tables;
}

static const char *print_once(const struct sql_view *view, const char *text, struct error *err)
{
    struct arena *scratch = arena_new(64 * MIB);
    const struct sql_statement *statement;
    const char *printed = NULL;
    if (sql_gate(view, text, scratch, &statement, err) &&
        sql_print_plain(statement, scratch, &printed, err))
        printed = arena_strdup(test_arena, printed);
    arena_free(scratch);
    return printed;
}

const char *print_stably(const struct sql_view *view, const char *text, struct error *err)
{
    const char *printed = print_once(view, text, err);
    if (printed != NULL) {
        const char *again = print_once(view, printed, err);
        assert_string_equal(again != NULL ? again : err->message, printed);
    }
    return printed;
}

/* Replaces each match with `before` and the match's first group. */
static const char *replace_all(const char *text, const char *pattern, const char *before)
{
    regex_t regex;
    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED), 0);
    struct buf result = { .arena = test_arena };
    for (regmatch_t match[2]; regexec(&regex, text, 2, match, 0) == 0; text += match[0].rm_eo) {
        buf_add_bytes(&result, text, (size_t)match[0].rm_so);
        buf_add(&result, before);
        if (match[1].rm_so >= 0)
            buf_add_bytes(&result, text + match[1].rm_so,
                          (size_t)(match[1].rm_eo - match[1].rm_so));
    }
    regfree(&regex);
    buf_add(&result, text);
    return buf_text(&result);
}

static const char *simplify(const char *printed)
{
    printed = replace_all(printed, " AS tablechat_[0-9_]+|r[0-9]+\\.| AS r[0-9]+", "");
    printed = replace_all(printed, " r[0-9]+", "");
    printed = replace_all(printed, "tablechat_with_", "cte");
    printed = replace_all(printed, "tablechat_[0-9_]*([0-9])", "#");
    printed = replace_all(printed, "[\"`[]([a-z]+)[]\"`]", "");
    return replace_all(printed, "N'", "'");
}

static const char *put_in(const char *frame, const char *text)
{
    int before = (int)strcspn(frame, "@");
    return arena_printf(test_arena, "%.*s%s%s", before, frame, text, frame + before + 1);
}

static const char *position_of(const char *text, const char *mark)
{
    size_t line = 1, column = 1;
    for (; text < mark; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xC0) != 0x80);
    }
    return arena_printf(test_arena, "Line %zu, column %zu: ", line, column);
}

static bool holds(const struct sql_view *view, const char *frame, const struct reading *reading)
{
    const char *text = put_in(frame, reading->text);
    const char *mark = strstr(text, MARK);
    struct error err = { 0 };
    const char *printed = print_stably(view, replace_all(text, MARK, ""), &err);
    const char *got = printed != NULL ? simplify(printed) : err.message;
    const char *expected = reading->expected != NULL ? reading->expected : reading->text;
    if (mark == NULL
            ? strcmp(got, put_in(frame, expected)) == 0
            : printed == NULL && err.code == ERROR_INVALID_REQUEST &&
                  text_starts_with(got, position_of(text, mark)) && strstr(got, expected) != NULL)
        return true;
    print_error("dialect %d: %s\n  gave %s\n  not %s%s\n", (int)view->language.dialect, text, got,
                mark != NULL ? position_of(text, mark) : "", expected);
    return false;
}

void expect_readings(const char *frame, const struct reading *readings, size_t count)
{
    static const char *const t[] = { "a", "b", "c" }, *const u[] = { "a", "d" };
    size_t faults = 0;
    for (enum sql_dialect dialect = 0; dialect <= DIALECT_GENERIC; dialect++) {
        struct sql_view view = empty_view(dialect);
        add_table(&view, "", "t", (struct strings){ t, COUNT_OF(t) });
        add_table(&view, "", "u", (struct strings){ u, COUNT_OF(u) });
        for (size_t i = 0; i < count; i++)
            if ((readings[i].dialects & 1U << dialect) != 0)
                faults += !holds(&view, frame, &readings[i]);
    }
    assert_int_equal(faults, 0);
}
