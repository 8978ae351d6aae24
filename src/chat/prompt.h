/* The start of every request to the model. For one configuration and one set of roles it is the
 * same bytes each time, so that providers can cache it: whatever varies goes in the messages. */
#ifndef CHAT_PROMPT_H
#define CHAT_PROMPT_H

#include "chat/chat.h"
#include "connector/toolset.h"

#define PROMPT_MEMORY_LIMIT (256 * MIB)

enum { PROMPT_BYTES_PER_TOKEN = 4 };

/* Lives at least as long as the request's arena. Other threads may share it, so it is read-only. */
struct prompt {
    const char *system;
    struct toolset toolset;
    const struct llm_tool *definitions; /* one for each tool */
    size_t size;                        /* about how many bytes it adds to a request */
    bool crowded;     /* context-tokens left room for only an index of the schema */
    bool lacks_tools; /* it left none for the explore tools that run_sql can stand in for */
};

MUST_CHECK bool prompt_build(const struct chat_request *request, struct prompt *prompt_out,
                             struct error *err);

/* About how many bytes of messages fit in context-tokens beside the prompt and the answer. */
size_t prompt_room(const struct prompt *prompt, const struct config_model *model);

#endif
