/* Holds the manual, tablechat.conf(5) and the sample to the table of settings. */
#include "config_fixture.h"

#include "base/file.h"
#include "config/settings.h"

#include <stdlib.h>
#include <string.h>

static const char *read_source(const char *name)
{
    const char *folder = getenv("TABLECHAT_SOURCE");
    struct buf text = { .arena = fixture.arena };
    const char *path = arena_printf(fixture.arena, "%s/%s", folder != NULL ? folder : "..", name);
    if (!file_read(path, MIB, &text))
        fail_msg("could not read %s; set TABLECHAT_SOURCE to the source folder", path);
    return buf_text(&text);
}

/* A copy of the text from `start` up to the next `end`. */
static const char *find_part(const char *text, const char *start, const char *end)
{
    const char *from = strstr(text, start);
    if (from == NULL) {
        fail_msg("%s is missing from:\n%.300s", start, text);
        return "";
    }
    const char *to = strstr(from + strlen(start), end);
    return arena_copy(fixture.arena, from, to != NULL ? (size_t)(to - from) : strlen(from));
}

static const char *heading_of(const struct setting *key)
{
    for (const struct setting *row = settings; row < settings + setting_count; row++)
        if ((row->opens & key->places) != 0)
            return arena_printf(fixture.arena, "\n## `%s`\n", row->name);
    return "\n## Top level\n";
}

static bool is_key(const struct setting *row)
{
    return row->kind != SETTING_SECTION && row->kind != SETTING_INCLUDE;
}

static void manual_has_each_key_with_its_default_and_range(void **state)
{
    (void)state;
    struct arena *arena = fixture.arena;
    const char *manual = read_source("doc/configuration.md");
    for (const struct setting *row = settings + KEY_COUNT; row < settings + setting_count; row++) {
        if (!is_key(row))
            continue;
        const char *part = find_part(manual, heading_of(row), "\n## ");
        const char *line = find_part(part, arena_printf(arena, "\n| `%s`", row->name), "\n");
        if (row->kind == SETTING_SECRET)
            find_part(line, arena_printf(arena, "`%s-file`", row->name), "|");
        if (row->fallback != NULL && row->kind != SETTING_PATH)
            find_part(line, arena_printf(arena, "| `%s` |", row->fallback), "|");
        if (row->kind == SETTING_NUMBER)
            find_part(line, arena_printf(arena, " %d to %d", row->min, row->max), "|");
        for (const char *const *name = row->choices; name != NULL && *name != NULL; name++)
            find_part(line, arena_printf(arena, "`%s`", *name), "|");
    }
}

/* The man page must list the section's keys, and no others. */
static void expect_man_section(const char *page, const char *title, enum place place)
{
    struct arena *arena = fixture.arena;
    const char *part = find_part(page, arena_printf(arena, "\n.SS %s\n", title), "\n.S");
    size_t keys = 0, entries = 0;
    for (const struct setting *row = settings; row < settings + setting_count; row++) {
        if (!is_key(row) || (row->places & place) == 0)
            continue;
        keys++;
        const char *tag = arena_printf(arena, "\n.TP\n\\fB%s\\fR = ", row->name);
        const char *entry = find_part(part, tag, "\n.TP\n");
        if (row->kind == SETTING_SECRET)
            find_part(entry, arena_printf(arena, "\\fB%s-file\\fR", row->name), "\n");
        if (row->fallback != NULL && row->kind != SETTING_PATH)
            find_part(entry, arena_printf(arena, "%s%s\n", tag, row->fallback), "\n");
        if (row->kind == SETTING_NUMBER)
            find_part(entry, arena_printf(arena, " %d to %d.", row->min, row->max), "\n");
        for (const char *const *name = row->choices; name != NULL && *name != NULL; name++)
            find_part(entry, arena_printf(arena, "\\fB%s\\fR", *name), "\n");
    }
    for (const char *at = strstr(part, "\n.TP\n"); at != NULL; at = strstr(at + 1, "\n.TP\n"))
        entries++;
    if (entries != keys)
        fail_msg("%s has %zu keys, and the man page lists %zu", title, keys, entries);
}

static void man_page_has_each_key_with_its_default_and_range(void **state)
{
    (void)state;
    const char *page = read_source("doc/tablechat.conf.5.in");
    expect_man_section(page, "Top level", IN_TOP);
    for (const struct setting *row = settings; row < settings + setting_count; row++)
        if (row->kind == SETTING_SECTION)
            expect_man_section(page, row->name, row->opens);
}

static void sample_loads_and_has_each_key(void **state)
{
    (void)state;
    const char *sample = read_source("etc/tablechat.conf.sample");
    load_clean(sample);
    for (const struct setting *row = settings + KEY_COUNT; row < settings + setting_count; row++)
        if (is_key(row))
            find_part(sample, arena_printf(fixture.arena, " %s = ", row->name), "\n");
}

static void manuals_rule_strings_load(void **state)
{
    (void)state;
    const char *example = find_part(read_source("doc/configuration.md"), "metadata = {", "```");
    const struct config *config = load_clean(arena_printf(fixture.arena, IN_SHOP("%s"), example));
    assert_int_equal(config->connections[0].rule_count, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONFIG_TEST(manual_has_each_key_with_its_default_and_range),
        CONFIG_TEST(man_page_has_each_key_with_its_default_and_range),
        CONFIG_TEST(sample_loads_and_has_each_key),
        CONFIG_TEST(manuals_rule_strings_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
