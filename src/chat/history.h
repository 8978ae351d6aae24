/* The messages that the model is sent: a note of the date, the latest stored rows, the question,
 * and then whatever the tool loop adds. The request's arena owns them. */
#ifndef CHAT_HISTORY_H
#define CHAT_HISTORY_H

#include "chat/store.h"

struct history {
    struct llm_message *messages;
    size_t count;
    size_t size;  /* bytes in the note, the stored rows and the question */
    bool trimmed; /* earlier rows were left out, and the note says so */
};

/* Call it before the question is stored. history-limit counts the question too. Stored rows take
 * at most `room` bytes. However the stored rows begin or end, a provider accepts the result. */
MUST_CHECK bool history_load(const struct chat_request *request,
                             const struct conversation *conversation, const char *question,
                             size_t room, struct history *history_out, struct error *err);

MUST_CHECK bool history_add(struct history *history, struct arena *arena,
                            struct llm_message message, struct error *err);

#endif
