#include "base_fixture.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777U;
}

static size_t count_entries(void)
{
    glob_t found;
    assert_int_equal(glob(path_in_folder("*"), 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void reading_stops_past_the_limit(void **state)
{
    (void)state;
    const char *path = path_in_folder("file");
    const char *text = repeated("0123456789", 2000);
    struct buf contents = { .arena = test_arena };
    assert_true(file_replace(path, text, 20000));
    assert_true(file_read(path, 20000, &contents));
    assert_string_equal(buf_text(&contents), text);
    assert_true(!file_read(path, 19999, &contents) && errno == EFBIG);
    assert_true(!file_read(path_in_folder("absent"), 1, &contents) && errno == ENOENT);
}

static void a_reader_of_a_replaced_file_keeps_the_old_bytes(void **state)
{
    (void)state;
    const char *path = path_in_folder("file");
    assert_true(file_replace(path, BYTES("the old text")));
    int reader = open(path, O_RDONLY);
    assert_true(file_replace(path, BYTES("new")));
    struct buf old = { .arena = test_arena };
    assert_true(file_read_fd(reader, KIB, &old));
    close(reader);
    assert_string_equal(buf_text(&old), "the old text");
    assert_string_equal(contents_of(path), "new");
    assert_int_equal(mode_of(path), 0600);
    assert_int_equal(count_entries(), 1);
}

static void a_failed_replacement_leaves_nothing(void **state)
{
    (void)state;
    const char *path = path_in_folder("folder");
    assert_true(file_make_folder(path));
    assert_true(!file_replace(path, BYTES("text")) && errno == EISDIR);
    assert_int_equal(count_entries(), 1);
}

static void new_folders_are_private_and_old_ones_untouched(void **state)
{
    (void)state;
    assert_true(file_make_folder(path_in_folder("a")));
    assert_int_equal(chmod(path_in_folder("a"), 0750), 0);
    assert_true(file_make_folder(path_in_folder("a/b//c/")));
    assert_int_equal(mode_of(path_in_folder("a")), 0750);
    assert_int_equal(mode_of(path_in_folder("a/b")), 0700);
    assert_int_equal(mode_of(path_in_folder("a/b/c")), 0700);
}

static void success_means_that_the_folder_exists(void **state)
{
    (void)state;
    assert_true(file_replace(path_in_folder("file"), BYTES("")));
    assert_true(!file_make_folder(path_in_folder("file")) && errno == ENOTDIR);
    assert_true(!file_make_folder(path_in_folder("file/below")) && errno == ENOTDIR);
    assert_int_equal(symlink("absent", path_in_folder("dangling")), 0);
    assert_true(!file_make_folder(path_in_folder("dangling")) && errno == ENOENT);
    assert_true(!file_make_folder("") && errno == ENOENT);
}

static void a_lock_has_one_holder_and_leaves_no_file(void **state)
{
    (void)state;
    const char *path = path_in_folder("lock");
    int fd = file_lock(path);
    assert_true(fd >= 0);
    assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
    /* Twice, since closing the loser's descriptor would end an fcntl lock. */
    assert_true(file_lock(path) < 0 && errno == EWOULDBLOCK);
    assert_true(file_lock(path) < 0 && errno == EWOULDBLOCK);
    file_unlock(path, fd);
    assert_int_equal(access(path, F_OK), -1);
}

struct contest {
    const char *path;
    atomic_int holders, faults;
};

static void *contend(void *argument)
{
    struct contest *contest = argument;
    for (int wins = 0; wins < 200;) {
        int fd = file_lock(contest->path);
        if (fd < 0 && errno == EWOULDBLOCK)
            continue;
        if (fd < 0 || ++contest->holders != 1)
            contest->faults++;
        if (wins++ % 50 == 0)
            sched_yield();
        contest->holders--;
        file_unlock(contest->path, fd);
    }
    return NULL;
}

static void a_lock_excludes_threads(void **state)
{
    (void)state;
    struct contest contest = { .path = path_in_folder("lock") };
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, contend, &contest), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(contest.faults, 0);
}

static void a_lock_dies_with_its_process(void **state)
{
    (void)state;
    const char *path = path_in_folder("lock");
    int ends[2];
    assert_true(file_pipe(ends));
    pid_t child = fork();
    if (child == 0) {
        if (file_lock(path) >= 0 && file_write_fd(ends[1], BYTES("!")))
            pause();
        _exit(1);
    }
    assert_true(child > 0);
    close(ends[1]);
    char ready;
    bool excluded = read(ends[0], &ready, 1) == 1 && file_lock(path) < 0 && errno == EWOULDBLOCK;
    close(ends[0]);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_true(excluded);
    int fd = file_lock(path);
    assert_true(fd >= 0);
    file_unlock(path, fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(reading_stops_past_the_limit),
        BASE_TEST(a_reader_of_a_replaced_file_keeps_the_old_bytes),
        BASE_TEST(a_failed_replacement_leaves_nothing),
        BASE_TEST(new_folders_are_private_and_old_ones_untouched),
        BASE_TEST(success_means_that_the_folder_exists),
        BASE_TEST(a_lock_has_one_holder_and_leaves_no_file),
        BASE_TEST(a_lock_excludes_threads),
        BASE_TEST(a_lock_dies_with_its_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
