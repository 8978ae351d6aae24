#include "config_fixture.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fixture fixture;

int fixture_start(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    fixture = (struct fixture){ .arena = arena_new(256 * MIB) };
    char *made = mkdtemp(
        arena_printf(fixture.arena, "%s/config-XXXXXX", temporary != NULL ? temporary : "/tmp"));
    fixture.folder = arena_own(fixture.arena, made != NULL ? realpath(made, NULL) : NULL, free);
    unsetenv("ANTHROPIC_API_KEY");
    return fixture.folder != NULL ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int fixture_end(void **state)
{
    (void)state;
    int result = nftw(fixture.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(fixture.arena);
    return result;
}

const char *fixture_path(const char *name)
{
    return arena_printf(fixture.arena, "%s/%s", fixture.folder, name);
}

void write_bytes(const char *name, const char *bytes, size_t size)
{
    assert_true(file_replace(fixture_path(name), bytes, size));
}

void write_text(const char *name, const char *text)
{
    write_bytes(name, text, strlen(text));
}

const struct config *load_path(const char *path)
{
    fixture.problems = (struct problems){ .arena = fixture.arena };
    const struct config *config = config_load(fixture.arena, path, &fixture.problems);
    struct buf messages = { .arena = fixture.arena };
    for (const struct problem *item = fixture.problems.first; item != NULL; item = item->next)
        buf_printf(&messages, "%s\n", item->text);
    fixture.messages = buf_text(&messages);
    assert_true(config != NULL || fixture.problems.errors > 0);
    return config;
}

const struct config *load_text(const char *text)
{
    write_text("main.conf", text);
    return load_path(fixture_path("main.conf"));
}

const struct config *load_clean(const char *text)
{
    const struct config *config = load_text(text);
    assert_string_equal(fixture.messages, "");
    return config;
}

void assert_said(const char *words)
{
    if (strstr(fixture.messages, words) == NULL)
        fail_msg("\"%s\" is not in:\n%s", words, fixture.messages);
}

void assert_refusals(const struct refusal *cases, size_t count)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        load_text(cases[i].text);
        if (fixture.problems.errors == 1 && strstr(fixture.messages, cases[i].words) != NULL)
            continue;
        print_error("%s\nwanted: %s\ngot: %s\n", cases[i].text, cases[i].words, fixture.messages);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}
