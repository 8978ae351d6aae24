#include "chat/guard.h"

#include "base/crypto.h"
#include "base/file.h"

#include <errno.h>
#include <stdlib.h>

/* A number of interchangeable locks, and what to say when all are held. */
struct limit {
    const char *kind;
    const char *identity[3];
    int slots;
    enum error_code code;
    const char *message;
};

static bool take_slot(const struct chat_request *request, const struct limit *limit,
                      struct guard *guard, struct error *err)
{
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    struct buf path = { .arena = request->arena };
    if (!crypto_digest_list(limit->identity, COUNT_OF(limit->identity), digest))
        return fail_memory(err);
    buf_printf(&path, "%s/%s-%.32s-", request->chat->config->state_dir, limit->kind, digest);
    size_t prefix_size = path.size;

    /* The job's id is random; starting there finds a free slot at once unless nearly all are held.
     */
    unsigned long long start = strtoull(request->job->id, NULL, 16) % (unsigned)limit->slots;
    for (int tried = 0; tried < limit->slots; tried++) {
        buf_truncate(&path, prefix_size);
        buf_printf(&path, "%llu.lock", (start + (unsigned)tried) % (unsigned)limit->slots);
        if (path.failed)
            return fail_memory(err);
        int fd = file_lock(path.bytes);
        /* The folder was made at load, but a worker can outlive it. */
        if (fd < 0 && errno == ENOENT && file_make_folder(request->chat->config->state_dir))
            fd = file_lock(path.bytes);
        if (fd >= 0) {
            guard->locks[guard->count++] = (struct guard_lock){ path.bytes, fd };
            return true;
        }
        if (errno != EWOULDBLOCK)
            return fail_system(err, "take a lock in its state folder");
    }
    return fail(err, limit->code, "%s", limit->message);
}

bool guard_take(const struct chat_request *request, const struct conversation *conversation,
                struct guard *guard_out, struct error *err)
{
    const struct config *config = request->chat->config;
    const struct table *table = data_schema(request->chat->data)->chat.conversations;
    const struct limit limits[] = {
        { "conversation",
          { config->connections[table->connection].odbc, table->db->name,
            conversation != NULL ? conversation->id.data : NULL },
          1,
          ERROR_STREAM_IN_PROGRESS,
          "This conversation is still being answered." },
        { "user",
          { request->caller->tenant, request->caller->user },
          config->chat.max_streams_per_user,
          ERROR_TOO_MANY_STREAMS,
          "You have too many answers under way. Wait for one to finish." },
        { "stream",
          { NULL },
          config->chat.max_streams,
          ERROR_TOO_MANY_STREAMS,
          "Too many answers are under way. Try again shortly." },
    };
    guard_out->count = 0;
    for (size_t i = conversation != NULL ? 0 : 1; i < COUNT_OF(limits); i++) {
        if (!take_slot(request, &limits[i], guard_out, err)) {
            guard_release(guard_out);
            return false;
        }
    }
    return true;
}

void guard_release(struct guard *guard)
{
    while (guard->count > 0) {
        const struct guard_lock *lock = &guard->locks[--guard->count];
        file_unlock(lock->path, lock->fd);
    }
}
