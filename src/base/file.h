/* Whole files, folders and locks. Safe in any thread. Descriptors are closed on exec.
 * On failure these return false or -1 and leave the cause in errno, because only the caller knows
 * what the file is for and who may hear its name. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/buf.h"

enum { FILE_LONGEST_PATH = 4096 };

/* Appends a file to `contents`. EFBIG when it holds more than `limit` bytes. */
MUST_CHECK bool file_read(const char *path, size_t limit, struct buf *contents);

/* Appends what is left of a descriptor, under the same rule. */
MUST_CHECK bool file_read_fd(int fd, size_t limit, struct buf *contents);

MUST_CHECK bool file_write_fd(int fd, const void *bytes, size_t size);

/* Creates or replaces a file of mode 0600, so that readers see the old bytes or all the new. */
MUST_CHECK bool file_replace(const char *path, const void *bytes, size_t size);

/* The same for a file that holds no secret and cannot be rebuilt. It reaches the disk first, and
 * keeps its mode and, where allowed, its owner. A new one has mode 0644. */
MUST_CHECK bool file_publish(const char *path, const void *bytes, size_t size);

/* Makes a folder and its missing parents with mode 0700. One that exists is left as it is. */
MUST_CHECK bool file_make_folder(const char *path);

MUST_CHECK bool file_pipe(int ends[2]);

/* Takes an exclusive lock without waiting; EWOULDBLOCK when another thread or process holds it.
 * Returns a descriptor for file_unlock(). The lock also ends with the process. */
int file_lock(const char *path);

/* Opens or creates a file of mode 0600, and waits for an exclusive lock that ends at close(). */
int file_open_locked(const char *path);

/* Removes the lock's file and releases it. */
void file_unlock(const char *path, int fd);

#endif
