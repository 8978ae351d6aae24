#include "chat/registry.h"

#include "base/clock.h"
#include "base/crypto.h"
#include "base/file.h"
#include "chat/worker_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A decision is its mark, its reason and a NUL. No reason holds the byte that only wakes. */
enum { APPROVED_MARK = 'y', DENIED_MARK = 'n', WAKE_BYTE = 0xFF };

enum { CLAIM_CHECK_MS = 2000 };

struct message {
    char bytes[1 + DECISION_REASON_CHARS * 4 + 1];
    size_t size;
};

struct registry {
    const char *root;
    struct worker_folder *folder;
};

struct registry *registry_new(struct arena *arena, const char *state_dir)
{
    struct registry *registry = arena_alloc(arena, sizeof *registry);
    const char *root = arena_printf(arena, "%s/proposals", state_dir);
    struct worker_folder *folder = root != NULL ? worker_folder_new(arena, root) : NULL;
    if (registry == NULL || folder == NULL)
        return NULL;
    *registry = (struct registry){ root, folder };
    return registry;
}

/* An id starts with the name of its worker. */
static const char *entry_path(const struct registry *registry, struct binding binding,
                              const char *id, struct arena *arena)
{
    const char *identity[] = { id, binding.caller->tenant, binding.caller->user,
                               binding.conversation_id };
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    if (!crypto_digest_list(identity, COUNT_OF(identity), digest))
        return NULL;
    return arena_printf(arena, "%s/%.*s/%s", registry->root, WORKER_NAME_LENGTH, id, digest);
}

static bool fail_state(struct error *err)
{
    return fail_system(err, "use its state folder");
}

bool registry_park(struct registry *registry, struct binding binding, struct arena *arena,
                   struct parked *parked_out, struct error *err)
{
    if (!worker_folder_name(registry->folder, parked_out->id))
        return fail_state(err);
    if (!crypto_random_hex(parked_out->id + WORKER_NAME_LENGTH,
                           sizeof parked_out->id - WORKER_NAME_LENGTH))
        return fail(err, ERROR_INTERNAL, "The server could not make a random id.");
    const char *path = parked_out->path = entry_path(registry, binding, parked_out->id, arena);
    if (path == NULL)
        return fail_memory(err);
    if (mkfifo(path, 0600) != 0)
        return fail_state(err);

    /* Our own writer lets cancellation wake us, and keeps a decider who loses from doing so. */
    parked_out->reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    parked_out->writer =
        parked_out->reader >= 0 ? open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (parked_out->writer >= 0)
        return true;
    fail_state(err);
    if (parked_out->reader >= 0)
        close(parked_out->reader);
    unlink(path);
    return false;
}

static void wake(void *parked)
{
    const unsigned char byte = WAKE_BYTE;
    if (write(((struct parked *)parked)->writer, &byte, 1) < 0)
        return; /* The FIFO is full, so its reader is awake already. */
}

static bool is_whole(const struct message *message)
{
    return message->size > 0 && message->bytes[message->size - 1] == '\0';
}

/* Waits for bytes and adds them to the message. False once every writer has gone. */
static bool receive(int reader, int timeout_ms, struct message *message)
{
    unsigned char piece[256];
    struct pollfd readable = { .fd = reader, .events = POLLIN };
    if (poll(&readable, 1, timeout_ms) <= 0)
        return true;
    ssize_t size = read(reader, piece, sizeof piece);
    for (ssize_t i = 0; i < size && message->size < sizeof message->bytes; i++)
        if (piece[i] != WAKE_BYTE)
            message->bytes[message->size++] = (char)piece[i];
    return size != 0;
}

/* A decision wakes it at once. Only a decider who dies between the claim and the write does not. */
static void await_claim(const struct parked *parked, struct job *job, int64_t deadline,
                        struct message *message)
{
    while (!is_whole(message) && job_state(job) == JOB_RUNNING && clock_ms() < deadline &&
           access(parked->path, F_OK) == 0) {
        int left = clock_ms_until(deadline);
        receive(parked->reader, left < CLAIM_CHECK_MS ? left : CLAIM_CHECK_MS, message);
    }
}

static const char *why_undecided(struct job *job, int64_t deadline)
{
    switch (job_state(job)) {
    case JOB_CLIENT_GONE:
        return "The user left before deciding.";
    case JOB_NO_MEMORY:
    case JOB_SHUTDOWN:
        /* Under CGI a web server also sends SIGTERM when the client leaves. */
        return "The request was stopped before a decision.";
    default:
        return clock_ms() < deadline ? "The decision was lost on its way."
                                     : "Nobody decided in time.";
    }
}

struct decision registry_wait(struct parked *parked, struct job *job, int64_t deadline,
                              struct arena *arena)
{
    struct message message = { .size = 0 };
    struct error cancelled;
    if (job_enter_blocking(job, wake, parked, &cancelled)) {
        await_claim(parked, job, deadline, &message);
        job_leave_blocking(job);
    }
    close(parked->writer);
    /* A decider who beat us to the claim has the FIFO open, and either writes or dies. */
    bool outrun = !is_whole(&message) && unlink(parked->path) != 0;
    while (outrun && !is_whole(&message))
        outrun = receive(parked->reader, -1, &message);
    close(parked->reader);

    if (!is_whole(&message))
        return (struct decision){ false, why_undecided(job, deadline) };
    const char *reason =
        message.size > 2 ? text_repair(arena, message.bytes + 1, message.size - 2) : NULL;
    return (struct decision){ message.bytes[0] == APPROVED_MARK, reason };
}

bool registry_fail_unknown(struct error *err)
{
    return fail(err, ERROR_NOT_FOUND, "No such proposal is waiting for a decision.");
}

bool registry_decide(const struct registry *registry, struct binding binding, const char *id,
                     struct decision decision, struct arena *arena, struct error *err)
{
    size_t length = strspn(id, "0123456789abcdef");
    if (length != CONFIRMATION_ID_SIZE - 1 || id[length] != '\0')
        return registry_fail_unknown(err);
    const char *path = entry_path(registry, binding, id, arena);
    const char *message =
        arena_printf(arena, "%c%s", decision.approved ? APPROVED_MARK : DENIED_MARK,
                     decision.reason != NULL ? decision.reason : "");
    if (path == NULL || message == NULL)
        return fail_memory(err);

    /* A FIFO with no reader does not open, so a dead worker's entries resolve nothing. */
    int writer = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    bool delivered =
        writer >= 0 && unlink(path) == 0 && file_write_fd(writer, message, strlen(message) + 1);
    if (!delivered && (errno == ENOENT || errno == ENXIO || errno == EPIPE))
        registry_fail_unknown(err);
    else if (!delivered)
        fail_state(err);
    if (writer >= 0)
        close(writer);
    return delivered;
}
