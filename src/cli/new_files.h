/* The files that `init` makes in a folder: all of them or none, with mode 0600, and never over
 * another. One thread. */
#ifndef CLI_NEW_FILES_H
#define CLI_NEW_FILES_H

#include "base/arena.h"
#include "base/error.h"

struct new_file {
    const char *name;
    bool (*write)(const char *path, struct error *err); /* fills the empty file */
    const char *text;                                   /* its contents, if there is no `write` */
};

/* Fails if one of them is there already. The folder need not exist. */
MUST_CHECK bool new_files_check(struct arena *arena, const char *folder,
                                const struct new_file *files, size_t count, struct error *err);

/* Makes the folder if need be, and the files in order. Gives the folder's absolute path, which the
 * arena owns, or NULL. */
const char *new_files_write(struct arena *arena, const char *folder, const struct new_file *files,
                            size_t count, struct error *err);

/* Takes back what new_files_write() made. */
void new_files_remove(const char *folder, const struct new_file *files, size_t count);

/* Prints the start of a command that uses the folder's configuration, quoted for a shell. */
void new_files_print_command(const char *program, const char *folder);

#endif
