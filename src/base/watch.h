/* Notices when the contents of files change. Asking costs one stat() for each file that has been
 * left alone. One thread at a time. */
#ifndef BASE_WATCH_H
#define BASE_WATCH_H

#include "base/arena.h"

/* Start with `struct watch w = { .arena = arena };`; the arena owns the list. */
struct watch {
    struct arena *arena;
    struct watched_file *files;
    size_t count;
};

/* Call it before reading the file, so that no later change is missed. The file need not exist.
 * Does nothing if `watch` is NULL. False without memory. */
MUST_CHECK bool watch_add(struct watch *watch, const char *path);

/* The path of a file that has other bytes than when it was added, or that has appeared, gone or
 * become unreadable since. NULL if there is none. A shortage of descriptors or memory does not
 * count against a file that stat() shows as it was. */
const char *watch_find_change(struct watch *watch);

#endif
