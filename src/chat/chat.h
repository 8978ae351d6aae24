/* What chatting needs, and who is doing it. */
#ifndef CHAT_CHAT_H
#define CHAT_CHAT_H

#include "data/data.h"
#include "llm/llm.h"

/* Built once at load; any thread may use it. */
struct chat {
    const struct config *config;
    const struct data *data;
    const struct connectors *connectors;
    struct llm *llm;
    struct registry *registry;
    struct prompt_cache *prompts;
};

/* One caller's request, in one thread. Everything is borrowed, and the arena owns all results. */
struct chat_request {
    const struct chat *chat;
    const struct caller *caller;
    struct job *job;
    struct arena *arena;
};

static inline struct data_access chat_access(const struct chat_request *request,
                                             enum data_purpose purpose)
{
    return (struct data_access){ request->chat->data, request->caller, request->job, purpose };
}

#endif
