/* Proposals that wait for a decision, which may arrive at any process. Safe in any thread.
 *
 * Each process that parks has a folder under state-dir, and holds a lock beside it for as long as
 * it lives. A parked proposal is a FIFO in that folder. Its name is a digest of the confirmation
 * id, tenant, user and conversation, so anyone else finds nothing there to use up. Removing that
 * name is the one claim for which deciders, the timeout and cancellation all race. The winning
 * decider then writes to the FIFO, which wakes the parked thread and leaves nothing on disk. */
#ifndef CHAT_REGISTRY_H
#define CHAT_REGISTRY_H

#include "base/job.h"
#include "data/caller.h"

enum { CONFIRMATION_ID_SIZE = 49, DECISION_REASON_CHARS = 500 };

struct registry;

/* Whose proposal it is. Borrowed. */
struct binding {
    const struct caller *caller;
    const char *conversation_id;
};

struct decision {
    bool approved;
    const char *reason; /* valid UTF-8 of at most DECISION_REASON_CHARS, or NULL */
};

struct parked {
    char id[CONFIRMATION_ID_SIZE];
    const char *path;
    int reader, writer;
};

/* Touches no file until something parks. The arena owns it; NULL without memory. */
struct registry *registry_new(struct arena *arena, const char *state_dir);

/* Makes an id that can be decided from now on. If it succeeds, registry_wait() must follow. */
MUST_CHECK bool registry_park(struct registry *registry, struct binding binding,
                              struct arena *arena, struct parked *parked_out, struct error *err);

/* Blocks until the proposal is decided, and ends its id. The deadline, a clock_ms() value, and a
 * cancelled job each give a denial with a reason of our own, unless a decider got there first.
 * So does a decider's death, within seconds. The arena owns the reason. */
struct decision registry_wait(struct parked *parked, struct job *job, int64_t deadline,
                              struct arena *arena);

/* Succeeds for at most one caller, whose decision is then the one that registry_wait() returns.
 * `id` is outside text. One that is unknown, used, dead or someone else's is ERROR_NOT_FOUND. */
MUST_CHECK bool registry_decide(const struct registry *registry, struct binding binding,
                                const char *id, struct decision decision, struct arena *arena,
                                struct error *err);

/* Sets that same error, and returns false. */
bool registry_fail_unknown(struct error *err);

#endif
