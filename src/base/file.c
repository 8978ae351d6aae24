#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_keeping_errno(int fd)
{
    int cause = errno;
    close(fd);
    errno = cause;
}

static bool fail_with(int cause)
{
    errno = cause;
    return false;
}

bool file_read_fd(int fd, size_t limit, struct buf *contents)
{
    char piece[8 * KIB];
    for (size_t total = 0;;) {
        ssize_t size = read(fd, piece, sizeof piece);
        if (size == 0)
            return true;
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return false;
        total += (size_t)size;
        if (total > limit)
            return fail_with(EFBIG);
        buf_add_bytes(contents, piece, (size_t)size);
        if (contents->failed)
            return fail_with(ENOMEM);
    }
}

bool file_read(const char *path, size_t limit, struct buf *contents)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool ok = file_read_fd(fd, limit, contents);
    close_keeping_errno(fd);
    return ok;
}

bool file_write_fd(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

static bool prepare_to_publish(int fd, const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0)
        old.st_mode = 0644;
    else if (fchown(fd, old.st_uid, old.st_gid) != 0 && fchown(fd, (uid_t)-1, old.st_gid) != 0 &&
             errno != EPERM)
        return false;
    return fchmod(fd, old.st_mode & 0777) == 0 && fsync(fd) == 0;
}

static bool replace(const char *path, const void *bytes, size_t size, bool publishes)
{
    char draft[FILE_LONGEST_PATH];
    if ((size_t)snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= sizeof draft)
        return fail_with(ENAMETOOLONG);
    int fd = mkstemp(draft);
    if (fd < 0)
        return false;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    /* NFS may report a full disk or quota only on close. */
    if (!file_write_fd(fd, bytes, size) || (publishes && !prepare_to_publish(fd, path)))
        close_keeping_errno(fd);
    else if (close(fd) == 0 && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    return fail_with(cause);
}

bool file_replace(const char *path, const void *bytes, size_t size)
{
    return replace(path, bytes, size, false);
}

bool file_publish(const char *path, const void *bytes, size_t size)
{
    return replace(path, bytes, size, true);
}

bool file_make_folder(const char *path)
{
    char partial[FILE_LONGEST_PATH];
    size_t size = strlen(path);
    if (size >= sizeof partial)
        return fail_with(ENAMETOOLONG);
    for (size_t end = 1; end <= size; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        if (access(partial, F_OK) != 0 && mkdir(partial, 0700) != 0 && errno != EEXIST)
            return false;
    }
    /* What exists may be a file, or a link to nothing. */
    struct stat status;
    return stat(path, &status) == 0 && (S_ISDIR(status.st_mode) || fail_with(ENOTDIR));
}

bool file_pipe(int ends[2])
{
    if (pipe(ends) != 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

int file_lock(const char *path)
{
    for (;;) {
        /* flock on a fresh descriptor excludes threads too, which fcntl locks do not. */
        int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (fd < 0)
            return -1;
        struct stat held;
        if (flock(fd, LOCK_EX | LOCK_NB) != 0 || fstat(fd, &held) != 0) {
            close_keeping_errno(fd);
            return -1;
        }
        /* The last holder may have removed the file between our open and our lock. */
        struct stat named;
        if (stat(path, &named) == 0 && named.st_ino == held.st_ino)
            return fd;
        close(fd);
    }
}

int file_open_locked(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    while (fd >= 0 && flock(fd, LOCK_EX) != 0) {
        if (errno != EINTR) {
            close_keeping_errno(fd);
            return -1;
        }
    }
    return fd;
}

void file_unlock(const char *path, int fd)
{
    unlink(path);
    close(fd);
}
