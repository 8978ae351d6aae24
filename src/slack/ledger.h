/* What processes remember of Slack, under state-dir: the messages that have been taken up, and each
 * person's conversation in each thread. Names are digests, and no file holds a question or a row.
 * Safe in any thread. */
#ifndef SLACK_LEDGER_H
#define SLACK_LEDGER_H

#include "config/config.h"
#include "data/caller.h"
#include "slack/delivery.h"

/* Everything is borrowed, and the arena owns all results. */
struct ledger {
    struct arena *arena;
    const struct config *config;
    const struct slack_delivery *delivery;
};

/* Takes up the delivery's message. Of all that try, `first_out` is true for one. */
MUST_CHECK bool ledger_claim(const struct ledger *ledger, bool *first_out, struct error *err);

/* Lets another try take it up. */
void ledger_unclaim(const struct ledger *ledger);

/* Drops the claims that Slack can no longer retry, and the entries that nobody has locked for 90
 * days. It does the work at most once an hour. */
void ledger_sweep(const struct ledger *ledger);

/* The caller's entry for the delivery's thread. */
struct ledger_entry {
    const char *path, *lock_path;
    int lock;
    const char *conversation_id; /* or NULL */
};

MUST_CHECK bool ledger_find(const struct ledger *ledger, const struct caller *caller,
                            struct ledger_entry *entry_out, struct error *err);

/* The same, with the right to change it until ledger_unlock(), which must follow a success.
 * It never waits: if another has that right, it fails with ERROR_STREAM_IN_PROGRESS. */
MUST_CHECK bool ledger_lock(const struct ledger *ledger, const struct caller *caller,
                            struct ledger_entry *entry_out, struct error *err);
void ledger_unlock(const struct ledger_entry *entry);

MUST_CHECK bool ledger_save(const struct ledger *ledger, const struct ledger_entry *entry,
                            const char *conversation_id, struct error *err);
void ledger_forget(const struct ledger_entry *entry);

#endif
