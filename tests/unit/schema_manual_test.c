/* The manual's page on tables has a row for every metadata key. */
#include "config/keys.h"

#include "base/file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void lists_every_key(void **state)
{
    struct buf page = { .arena = *state };
    const char *folder = getenv("TABLECHAT_SOURCE");
    assert_non_null(folder);
    assert_true(file_read(arena_printf(*state, "%s/doc/tables.md", folder), MIB, &page));
    for (int key = 0; key < KEY_COUNT; key++) {
        const char *name = metadata_key_name((enum metadata_key)key);
        if (strstr(buf_text(&page), arena_printf(*state, "\n| `%s` |", name)) == NULL)
            fail_msg("doc/tables.md has no row for %s", name);
    }
}

int main(void)
{
    struct arena *arena = arena_new(4 * MIB);
    const struct CMUnitTest tests[] = { cmocka_unit_test_prestate(lists_every_key, arena) };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failures;
}
