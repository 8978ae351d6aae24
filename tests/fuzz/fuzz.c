#include "fuzz.h"

#include "base/text.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDERS = 8 };

static char *folder;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct arena *arena = arena_new(256 * MIB);
    require(arena != NULL);
    fuzz_one(arena, (const char *)bytes, size);
    arena_free(arena);
    return 0;
}

void fuzz_abort(const char *file, int line, const char *why)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, why);
    abort();
}

void fuzz_compare(const char *file, int line, const char *a, const char *b)
{
    if (a == b || (a != NULL && b != NULL && strcmp(a, b) == 0))
        return;
    fprintf(stderr, "< %s\n> %s\n", a != NULL ? a : "NULL", b != NULL ? b : "NULL");
    fuzz_abort(file, line, "these two are the same");
}

struct arena *fuzz_lasting_arena(void)
{
    static struct arena *arena;
    if (arena == NULL)
        arena = arena_new(256 * MIB);
    require(arena != NULL);
    return arena;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_file(struct arena *arena, const char *name, const char *text)
{
    if (folder == NULL) {
        const char *parent = getenv("TMPDIR");
        folder = arena_printf(fuzz_lasting_arena(), "%s/tablechat-fuzz-XXXXXX",
                              parent != NULL ? parent : "/tmp");
        require(folder != NULL && mkdtemp(folder) != NULL && atexit(remove_folder) == 0);
    }
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    require(path != NULL);
    if (text != NULL) {
        FILE *file = fopen(path, "w");
        require(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
    }
    return path;
}

bool is_clean(const char *text)
{
    return text != NULL && text_is_clean(text, strlen(text));
}

bool is_error(const struct error *err, enum error_code code)
{
    if (err->code == code && err->message[0] != '\0' && is_clean(err->message))
        return true;
    fprintf(stderr, "%s: %s (%s)\n", error_name(err->code), err->message, err->detail);
    return false;
}
