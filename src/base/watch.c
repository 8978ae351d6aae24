#include "base/watch.h"

#include "base/crypto.h"
#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define LARGEST_FILE (8 * MIB)

enum { COARSEST_CLOCK_SECONDS = 2 };

struct watched_file {
    const char *path;
    struct stat status;                   /* zeroed if there is no such file */
    bool is_settled;                      /* old enough that another write would change `status` */
    char digest[CRYPTO_DIGEST_TEXT_SIZE]; /* empty if the file could not be read */
    bool met_shortage;                    /* and that was no fault of the file's */
};

static struct stat status_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){ 0 };
}

static struct watched_file sample(const char *path)
{
    time_t now = time(NULL);
    struct watched_file file = { .path = path, .status = status_of(path) };
    file.is_settled = now > file.status.st_ctime + COARSEST_CLOCK_SECONDS;
    if (!S_ISREG(file.status.st_mode))
        return file;
    struct buf contents = { .arena = arena_new(4 * LARGEST_FILE) };
    bool was_read = contents.arena != NULL && file_read(path, LARGEST_FILE, &contents);
    if (!was_read || !crypto_digest(buf_text(&contents), contents.size, file.digest)) {
        file.digest[0] = '\0';
        file.met_shortage = was_read || error_is_shortage(errno);
    }
    if (contents.size > 0)
        crypto_wipe(contents.bytes, contents.size);
    arena_free(contents.arena);
    return file;
}

bool watch_add(struct watch *watch, const char *path)
{
    if (watch == NULL)
        return true;
    const char *kept = arena_strdup(watch->arena, path);
    struct watched_file *files =
        kept != NULL ? arena_extend(watch->arena, watch->files, watch->count, sizeof *files) : NULL;
    if (files == NULL)
        return false;
    files[watch->count++] = sample(kept);
    watch->files = files;
    return true;
}

static bool looks_untouched(const struct watched_file *file)
{
    const struct stat now = status_of(file->path), *then = &file->status;
    return now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_size == then->st_size && now.st_ctime == then->st_ctime;
}

const char *watch_find_change(struct watch *watch)
{
    for (size_t i = 0; i < watch->count; i++) {
        struct watched_file *file = &watch->files[i];
        if (file->is_settled && looks_untouched(file))
            continue;
        struct watched_file fresh = sample(file->path);
        if (fresh.met_shortage && looks_untouched(file))
            continue;
        if (strcmp(fresh.digest, file->digest) != 0)
            return file->path;
        *file = fresh;
    }
    return NULL;
}
