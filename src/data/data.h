/* The only road to rows. Code above this folder holds no connection: it passes an access, which
 * says who is asking, and an intent (read.h, write.h). Any thread may use an open `struct data`. */
#ifndef DATA_DATA_H
#define DATA_DATA_H

#include "base/job.h"
#include "data/caller.h"
#include "schema/schema.h"

struct data;

enum data_purpose {
    FOR_MODEL,      /* what comes back may be shown to the model */
    FOR_CHAT_STORE, /* the chat pair's mapped columns are open, even if hidden from tools */
};

/* Everything is borrowed. */
struct data_access {
    const struct data *data;
    const struct caller *caller;
    struct job *job;
    enum data_purpose purpose;
};

/* When a catalog that state-dir holds will do. */
enum data_cache_use {
    CACHE_IF_RECENT = 1,     /* it is under a minute old */
    CACHE_IF_CHILD_DOWN = 2, /* at any age, for a child of the stitch that does not answer */
};

/* Reads each catalog and builds the schema. The arena owns the result and its connections. Adds
 * every problem that it finds, and returns NULL if there is no schema. */
const struct data *data_open(struct arena *arena, struct job *job, const struct config *config,
                             unsigned cache_uses, struct problems *problems);

const struct schema *data_schema(const struct data *data);

/* Whether questions can be answered: every database answers, but for some children of a stitch
 * that do not hold the chat tables. If one of those is down, `err` names it even on success. */
MUST_CHECK bool data_ping(const struct data *data, struct job *job, bool *all_answer_out,
                          struct error *err);

#endif
