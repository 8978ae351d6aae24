#include "base_fixture.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

struct arena *test_arena;
static char *folder;

int base_start(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    test_arena = arena_new(64 * MIB);
    folder = arena_printf(test_arena, "%s/base-XXXXXX", parent != NULL ? parent : "/tmp");
    return mkdtemp(folder) != NULL ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status;
    (void)kind;
    (void)where;
    return remove(path);
}

int base_end(void **state)
{
    (void)state;
    int result = nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(test_arena);
    return result;
}

const char *path_in_folder(const char *name)
{
    return arena_printf(test_arena, "%s/%s", folder, name);
}

const char *contents_of(const char *path)
{
    struct buf contents = { .arena = test_arena };
    assert_true(file_read(path, MIB, &contents));
    return buf_text(&contents);
}

const char *repeated(const char *piece, size_t times)
{
    struct buf text = { .arena = test_arena };
    while (times-- > 0)
        buf_add(&text, piece);
    return buf_text(&text);
}
