#include "cli/new_files.h"

#include "base/text.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* SQLite deletes a journal that it finds beside a new database, and one may hold someone's rows. */
static bool check_absent(struct arena *arena, const char *folder, const char *name,
                         struct error *err)
{
    static const char *const endings[] = { "", "-journal", "-wal", "-shm" };
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct stat status;
        const char *path = arena_printf(arena, "%s/%s%s", folder, name, endings[i]);
        if (path == NULL)
            return fail_memory(err);
        if (lstat(path, &status) == 0)
            return fail(err, ERROR_INVALID_REQUEST,
                        "%s already exists, and init overwrites nothing; name another folder",
                        path);
    }
    return true;
}

bool new_files_check(struct arena *arena, const char *folder, const struct new_file *files,
                     size_t count, struct error *err)
{
    for (size_t i = count; i-- > 0;)
        if (!check_absent(arena, folder, files[i].name, err))
            return false;
    return true;
}

static bool create_empty(const char *path, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail(err, ERROR_INTERNAL, "could not create %s: %s", path, strerror(errno));
    close(fd);
    return true;
}

static bool fill(const char *path, const struct new_file *file, struct error *err)
{
    if (file->write != NULL)
        return file->write(path, err);
    return file_replace(path, file->text, strlen(file->text)) ||
           fail(err, ERROR_INTERNAL, "could not write %s: %s", path, strerror(errno));
}

void new_files_remove(const char *folder, const struct new_file *files, size_t count)
{
    char path[FILE_LONGEST_PATH];
    while (count-- > 0)
        if ((size_t)snprintf(path, sizeof path, "%s/%s", folder, files[count].name) < sizeof path)
            unlink(path);
}

static bool write_all(struct arena *arena, const char *folder, const struct new_file *files,
                      size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = arena_printf(arena, "%s/%s", folder, files[i].name);
        bool created = path != NULL ? create_empty(path, err) : fail_memory(err);
        if (!created || !fill(path, &files[i], err)) {
            new_files_remove(folder, files, created ? i + 1 : i);
            return false;
        }
    }
    return true;
}

const char *new_files_write(struct arena *arena, const char *folder, const struct new_file *files,
                            size_t count, struct error *err)
{
    const char *absolute =
        file_make_folder(folder) ? arena_own(arena, realpath(folder, NULL), free) : NULL;
    if (absolute == NULL) {
        error_set(err, ERROR_INTERNAL, "could not make the folder %s: %s", folder, strerror(errno));
        return NULL;
    }
    bool written = new_files_check(arena, absolute, files, count, err) &&
                   write_all(arena, absolute, files, count, err);
    return written ? absolute : NULL;
}

/* Prints `text` so that a shell reads it as part of one word. */
static void print_for_shell(const char *text)
{
    if (text_is_made_of(text, TEXT_ALPHANUMERIC "/._-")) {
        fputs(text, stdout);
        return;
    }
    putchar('\'');
    for (; *text != '\0'; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*text);
    }
    putchar('\'');
}

void new_files_print_command(const char *program, const char *folder)
{
    print_for_shell(program);
    fputs(" -c ", stdout);
    print_for_shell(folder);
    fputs("/tablechat.conf ", stdout);
}
