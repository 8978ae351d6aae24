/* A library for LD_PRELOAD that makes the calls of a process fail, or kills it, when told to by
 * faults.mjs. It needs glibc. Every process that loads it counts down together. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum fault { NONE, MEMORY, DISK, THREADS, DEATH };
enum { PATH_SIZE = 1024, PLACE_SLOTS = 16384, MOST_FRAMES = 12 };

/* The file that FAULT_CONTROL names. faults.mjs knows its layout. */
static struct control {
    atomic_int fault;
    atomic_int countdown; /* the call that takes it to 0 is the first to fail */
    atomic_int lasts;     /* every later call fails too */
    atomic_int depth;     /* how many calls tell one place of allocation from another */
    atomic_int victim;    /* the pid of the last process in which a call failed */
    atomic_int on_disk;   /* that call would have changed `folder` */
    atomic_int newest;    /* the pid of the last process to start */
    atomic_int starts;
    char folder[PATH_SIZE];          /* the disk that fills */
    atomic_uint places[PLACE_SLOTS]; /* a hash set of those where an allocation has failed */
} * control;

static struct span {
    uintptr_t start, size;
} program_code, json_code;

static _Thread_local bool parsing_json;

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define CALLER __builtin_return_address(0)

static int find_code(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || (segment->p_flags & PF_X) == 0)
            continue;
        const struct span code = { object->dlpi_addr + segment->p_vaddr, segment->p_memsz };
        if (program_code.size == 0) /* the program comes first */
            program_code = code;
        else if (strstr(object->dlpi_name, "libjson-c") != NULL)
            json_code = code;
    }
    return 0;
}

__attribute__((constructor)) static void attach(void)
{
    const char *path = getenv("FAULT_CONTROL");
    int fd = path != NULL ? open(path, O_RDWR) : -1;
    void *shared = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        abort();
    close(fd);
    dl_iterate_phdr(find_code, NULL);
    if (json_code.size == 0)
        abort();
    control = shared;
    control->newest = getpid();
    control->starts++;
}

static bool is_armed(enum fault fault)
{
    return control != NULL && control->fault == (int)fault;
}

static bool strikes(int cause, bool on_disk)
{
    int left = --control->countdown;
    if (left > 0 || (left < 0 && !control->lasts))
        return false;
    control->on_disk = on_disk;
    control->victim = getpid();
    errno = cause;
    return true;
}

static bool holds(struct span span, const void *address)
{
    return (uintptr_t)address - span.start < span.size;
}

/* A place is the program's last few calls on the way to an allocation. It is the same in every
 * process, wherever the program is loaded. */
static unsigned current_place(void)
{
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), depth = 0;
    unsigned hash = 1;
    for (int i = 0; i < count && depth < control->depth; i++) {
        if (holds(program_code, frames[i])) {
            hash = (hash ^ (unsigned)((uintptr_t)frames[i] - program_code.start)) * 2654435761U;
            depth++;
        }
    }
    return hash | 1;
}

static bool is_new_place(void)
{
    unsigned place = current_place(), slot = place / 2 % PLACE_SLOTS;
    for (; control->places[slot] != 0; slot = (slot + 1) % PLACE_SLOTS)
        if (control->places[slot] == place)
            return false;
    control->places[slot] = place;
    return true;
}

/* Only the program's own allocations fail, and those of json-c outside its parser. The other
 * libraries, and that parser, may crash or abort when theirs do. */
static bool lacks_memory(void *caller)
{
    if (!holds(program_code, caller) && (!holds(json_code, caller) || parsing_json))
        return false;
    return is_armed(MEMORY) && (control->countdown <= 0 || is_new_place()) &&
           strikes(ENOMEM, false);
}

void *malloc(size_t size)
{
    return lacks_memory(CALLER) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return lacks_memory(CALLER) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return lacks_memory(CALLER) ? NULL : __libc_realloc(old, size);
}

void *json_tokener_parse_ex(void *tokener, const char *text, int size);

void *json_tokener_parse_ex(void *tokener, const char *text, int size)
{
    parsing_json = true;
    void *value = NEXT(json_tokener_parse_ex)(tokener, text, size);
    parsing_json = false;
    return value;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    if (is_armed(THREADS) && strikes(EAGAIN, false))
        return EAGAIN;
    return NEXT(pthread_create)(thread, attributes, run, argument);
}

static bool is_on_disk(const char *path)
{
    return strncmp(path, control->folder, strlen(control->folder)) == 0;
}

/* Other processes learn of this one only through the calls below, so a death before each of them
 * in turn covers every moment that can be told apart. */
static void may_die(const char *path)
{
    if (is_armed(DEATH) && strikes(0, is_on_disk(path)))
        kill(getpid(), SIGKILL);
}

static bool lacks_room(const char *path)
{
    may_die(path);
    return is_armed(DISK) && is_on_disk(path) && strikes(ENOSPC, true);
}

static bool lacks_room_in(int fd)
{
    if (!is_armed(DISK) && !is_armed(DEATH))
        return false;
    char link[32], path[PATH_SIZE] = "";
    struct stat status;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        readlink(link, path, sizeof path - 1) < 0)
        abort();
    return lacks_room(path);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    return lacks_room_in(fd) ? -1 : NEXT(write)(fd, bytes, size);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    return lacks_room_in(fd) ? -1 : NEXT(pwrite64)(fd, bytes, size, offset);
}

ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    may_die("");
    return NEXT(send)(fd, bytes, size, flags);
}

int unlink(const char *path)
{
    may_die(path);
    return NEXT(unlink)(path);
}

/* What was written outlives a process without it, so the tests need not wait for the disk. */
int fdatasync(int fd)
{
    (void)fd;
    return 0;
}

int mkdir(const char *path, mode_t mode)
{
    return lacks_room(path) ? -1 : NEXT(mkdir)(path, mode);
}

int mkfifo(const char *path, mode_t mode)
{
    return lacks_room(path) ? -1 : NEXT(mkfifo)(path, mode);
}

static int open_file(const char *path, int flags, va_list args)
{
    mode_t mode = (flags & O_CREAT) != 0 ? va_arg(args, mode_t) : 0;
    if ((flags & O_CREAT) != 0 && access(path, F_OK) != 0 && lacks_room(path))
        return -1;
    return openat64(AT_FDCWD, path, flags, mode);
}

int open(const char *path, int flags, ...)
{
    va_list args;
    va_start(args, flags);
    int fd = open_file(path, flags, args);
    va_end(args);
    return fd;
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
