#include "chat/quota.h"

#include "base/clock.h"
#include "base/crypto.h"
#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file is one line of a fixed width: this version, the day and the count. */
#define VERSION_MARK "1"

enum { RECORD_SIZE = 128 };

static int open_count(const struct chat_request *request)
{
    const struct caller *caller = request->caller;
    const char *identity[] = { caller->tenant, caller->tenant == NULL ? caller->user : NULL };
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    const char *path = crypto_digest_list(identity, COUNT_OF(identity), digest)
                           ? arena_printf(request->arena, "%s/turns-%.32s",
                                          request->chat->config->state_dir, digest)
                           : NULL;
    errno = ENOMEM;
    return path != NULL ? file_open_locked(path) : -1;
}

/* Leaves the count alone if `step` would take it below 0, or above the cap. False with errno. */
static bool change_count(int fd, int step, int cap, bool *changed_out)
{
    char today[CLOCK_TEXT_SIZE], start[RECORD_SIZE], record[RECORD_SIZE] = "";
    clock_today_text(today);
    snprintf(start, sizeof start, VERSION_MARK " %s ", strchr(today, ' ') + 1);
    if (pread(fd, record, sizeof record - 1, 0) < 0)
        return false;
    long count = text_starts_with(record, start) ? strtol(record + strlen(start), NULL, 10) : 0;
    *changed_out = count >= 0 && (step < 0 ? count > 0 : count < cap);
    if (!*changed_out)
        return true;
    int size = snprintf(record, sizeof record, "%.40s%010ld\n", start, count + step);
    return file_write_fd(fd, record, (size_t)size);
}

static bool count(const struct chat_request *request, int step, bool *changed_out,
                  struct error *err)
{
    int fd = open_count(request);
    bool ok =
        fd >= 0 && change_count(fd, step, request->chat->config->chat.daily_turn_cap, changed_out);
    if (!ok)
        fail_system(err, "count the question in its state folder");
    if (fd >= 0)
        close(fd);
    return ok;
}

bool quota_take(const struct chat_request *request, struct error *err)
{
    int cap = request->chat->config->chat.daily_turn_cap;
    bool counted = true;
    if (cap > 0 && !count(request, 1, &counted, err))
        return false;
    return counted || fail(err, ERROR_QUOTA_EXCEEDED,
                           "%s reached the limit of %d question%s a day. It starts again at the "
                           "server's midnight.",
                           request->caller->tenant != NULL ? "Your organization has" : "You have",
                           cap, text_plural((size_t)cap));
}

void quota_refund(const struct chat_request *request)
{
    bool refunded;
    struct error unreported; /* the refusal itself is what the user must hear */
    if (request->chat->config->chat.daily_turn_cap > 0)
        count(request, -1, &refunded, &unreported);
}
