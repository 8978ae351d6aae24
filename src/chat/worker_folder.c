#include "chat/worker_folder.h"

#include "base/crypto.h"
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LOCK_SUFFIX ".lock"

struct paths {
    char folder[FILE_LONGEST_PATH];
    char lock[FILE_LONGEST_PATH];
};

struct worker_folder {
    const char *root;
    pthread_mutex_t mutex; /* guards the rest */
    char name[WORKER_NAME_LENGTH + 1];
    struct paths paths;
    int lock; /* -1 while there is no folder */
};

static bool make_paths(const char *root, const char *name, struct paths *paths)
{
    snprintf(paths->folder, sizeof paths->folder, "%s/%.*s", root, WORKER_NAME_LENGTH, name);
    errno = ENAMETOOLONG;
    return (size_t)snprintf(paths->lock, sizeof paths->lock, "%s" LOCK_SUFFIX, paths->folder) <
           sizeof paths->lock;
}

/* The lock goes last, so that what is left after a crash here is still found and swept. */
static void remove_locked(const struct paths *paths, int lock)
{
    DIR *folder = opendir(paths->folder);
    if (folder != NULL) {
        for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
            if (entry->d_name[0] != '.')
                unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
    }
    rmdir(paths->folder);
    file_unlock(paths->lock, lock);
}

static void sweep(const char *root)
{
    DIR *folder = opendir(root);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        struct paths paths;
        if (strspn(entry->d_name, "0123456789abcdef") != WORKER_NAME_LENGTH ||
            strcmp(entry->d_name + WORKER_NAME_LENGTH, LOCK_SUFFIX) != 0 ||
            !make_paths(root, entry->d_name, &paths))
            continue;
        int lock = file_lock(paths.lock);
        if (lock >= 0)
            remove_locked(&paths, lock);
    }
    closedir(folder);
}

static bool create(struct worker_folder *folder)
{
    struct paths *paths = &folder->paths;
    int lock;
    if (!file_make_folder(folder->root))
        return false;
    sweep(folder->root);
    /* Another process's sweep can take a new lock file before its maker does. */
    do {
        if (!crypto_random_hex(folder->name, sizeof folder->name) ||
            !make_paths(folder->root, folder->name, paths))
            return false;
        lock = file_lock(paths->lock);
    } while (lock < 0 && errno == EWOULDBLOCK);
    if (lock < 0)
        return false;
    if (!file_make_folder(paths->folder)) {
        int cause = errno;
        file_unlock(paths->lock, lock);
        errno = cause;
        return false;
    }
    folder->lock = lock;
    return true;
}

/* An admin, or a cleaner of old files, may remove it while the process lives. */
static void forget_if_removed(struct worker_folder *folder)
{
    if (folder->lock >= 0 && access(folder->paths.folder, F_OK) != 0 && errno == ENOENT) {
        file_unlock(folder->paths.lock, folder->lock);
        folder->lock = -1;
    }
}

bool worker_folder_name(struct worker_folder *folder, char name_out[WORKER_NAME_LENGTH])
{
    pthread_mutex_lock(&folder->mutex);
    forget_if_removed(folder);
    bool exists = folder->lock >= 0 || create(folder);
    memcpy(name_out, folder->name, WORKER_NAME_LENGTH);
    pthread_mutex_unlock(&folder->mutex);
    return exists;
}

static void drop_folder(void *object)
{
    struct worker_folder *folder = object;
    if (folder->lock >= 0)
        remove_locked(&folder->paths, folder->lock);
    pthread_mutex_destroy(&folder->mutex);
}

struct worker_folder *worker_folder_new(struct arena *arena, const char *root)
{
    struct worker_folder *folder = arena_alloc(arena, sizeof *folder);
    if (folder == NULL || pthread_mutex_init(&folder->mutex, NULL) != 0)
        return NULL;
    folder->root = root;
    folder->lock = -1;
    return arena_own(arena, folder, drop_folder);
}
