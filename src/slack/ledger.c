#include "slack/ledger.h"

#include "base/crypto.h"
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CLAIMS "slack/seen"
#define THREADS "slack/threads"

/* With Delayed Events on, Slack retries for a day. */
enum { HOUR_SECONDS = 3600, CLAIM_SECONDS = 48 * HOUR_SECONDS, THREAD_VERSION = 1 };
enum { IDLE_THREAD_SECONDS = 90 * 24 * HOUR_SECONDS };

static bool fail_ledger(struct error *err)
{
    return fail_system(err, "use its record of Slack's threads");
}

/* Makes the folder, and names a file in it. NULL with errno set. */
static const char *path_of(const struct ledger *ledger, const char *folder,
                           const char *const *identity, size_t count)
{
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    const char *parent = arena_printf(ledger->arena, "%s/%s", ledger->config->state_dir, folder);
    const char *path = parent != NULL && crypto_digest_list(identity, count, digest)
                           ? arena_printf(ledger->arena, "%s/%s", parent, digest)
                           : NULL;
    errno = ENOMEM;
    return path != NULL && file_make_folder(parent) ? path : NULL;
}

/* A retry keeps its event_id, but one message can also come as two events. Both keep these. */
static const char *claim_path(const struct ledger *ledger)
{
    const char *identity[] = { ledger->delivery->channel, ledger->delivery->ts };
    return path_of(ledger, CLAIMS, identity, COUNT_OF(identity));
}

static bool create_new(const char *path)
{
    int fd = path != NULL ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    return fd >= 0 && close(fd) == 0;
}

bool ledger_claim(const struct ledger *ledger, bool *first_out, struct error *err)
{
    *first_out = create_new(claim_path(ledger));
    return *first_out || errno == EEXIST || fail_ledger(err);
}

void ledger_unclaim(const struct ledger *ledger)
{
    const char *path = claim_path(ledger);
    if (path != NULL)
        unlink(path);
}

static void remove_older(const struct ledger *ledger, const char *name, time_t oldest)
{
    const char *path = arena_printf(ledger->arena, "%s/%s", ledger->config->state_dir, name);
    DIR *folder = path != NULL ? opendir(path) : NULL;
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode) &&
            status.st_mtime < oldest)
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
}

void ledger_sweep(const struct ledger *ledger)
{
    time_t now = time(NULL);
    char hour[32];
    snprintf(hour, sizeof hour, "%lld", (long long)(now / HOUR_SECONDS));
    const char *identity[] = { hour };
    if (!create_new(path_of(ledger, CLAIMS, identity, 1)))
        return;
    remove_older(ledger, CLAIMS, now - CLAIM_SECONDS);
    remove_older(ledger, THREADS, now - IDLE_THREAD_SECONDS);
}

static bool name_entry(const struct ledger *ledger, const struct caller *caller,
                       struct ledger_entry *entry_out, struct error *err)
{
    const char *identity[] = { ledger->delivery->channel, ledger->delivery->thread, caller->tenant,
                               caller->user };
    const char *path = path_of(ledger, THREADS, identity, COUNT_OF(identity));
    *entry_out = (struct ledger_entry){ .path = path, .lock = -1 };
    return path != NULL || fail_ledger(err);
}

static bool read_entry(const struct ledger *ledger, struct ledger_entry *entry, struct error *err)
{
    struct buf text = { .arena = ledger->arena };
    struct json_object *stored;
    if (!file_read(entry->path, 4 * KIB, &text))
        return errno == ENOENT || fail_ledger(err);
    if (js_parse_object(ledger->arena, "It", buf_text(&text), text.size, &stored, err) &&
        js_member_int(stored, "version") == THREAD_VERSION)
        entry->conversation_id = js_member_text(stored, "conversation");
    if (entry->conversation_id != NULL)
        return true;
    error_set(err, ERROR_INTERNAL,
              "The server cannot read its record of this thread. Ask in a new thread.");
    error_detail(err, "%s is damaged, or is not of version %d", entry->path, THREAD_VERSION);
    return false;
}

bool ledger_find(const struct ledger *ledger, const struct caller *caller,
                 struct ledger_entry *entry_out, struct error *err)
{
    return name_entry(ledger, caller, entry_out, err) && read_entry(ledger, entry_out, err);
}

bool ledger_lock(const struct ledger *ledger, const struct caller *caller,
                 struct ledger_entry *entry_out, struct error *err)
{
    if (!name_entry(ledger, caller, entry_out, err))
        return false;
    entry_out->lock_path = arena_printf(ledger->arena, "%s.lock", entry_out->path);
    if (entry_out->lock_path == NULL)
        return fail_memory(err);
    entry_out->lock = file_lock(entry_out->lock_path);
    if (entry_out->lock < 0 && errno == EWOULDBLOCK)
        return fail(err, ERROR_STREAM_IN_PROGRESS,
                    "Your last question in this thread is still being answered. Ask again when it "
                    "is done.");
    if (entry_out->lock < 0)
        return fail_ledger(err);
    /* The sweep goes by this time. A new thread has no file yet. */
    utimensat(AT_FDCWD, entry_out->path, NULL, 0);
    if (read_entry(ledger, entry_out, err))
        return true;
    ledger_unlock(entry_out);
    return false;
}

void ledger_unlock(const struct ledger_entry *entry)
{
    file_unlock(entry->lock_path, entry->lock);
}

bool ledger_save(const struct ledger *ledger, const struct ledger_entry *entry,
                 const char *conversation_id, struct error *err)
{
    const char *text =
        js_print(ledger->arena, js_object("version", js_int(THREAD_VERSION), "conversation",
                                          js_string(conversation_id), NULL));
    if (text == NULL)
        return fail_memory(err);
    return file_publish(entry->path, text, strlen(text)) || fail_ledger(err);
}

void ledger_forget(const struct ledger_entry *entry)
{
    unlink(entry->path);
}
