/* Asking instead of guessing: which ambiguous synonyms of a question are still open. The stored
 * messages are the only record, so any process can take the next turn. */
#ifndef CHAT_DOUBT_H
#define CHAT_DOUBT_H

#include "chat/store.h"
#include "data/lexicon.h"

/* The request's arena owns all of it. */
struct doubts {
    /* What is to be answered: the message, or the earlier question if the message only picks a
     * meaning for it. Each settled synonym is replaced by its meaning's name. */
    const char *question;
    bool is_choice;                    /* the message only picks a meaning */
    struct json_object *clarification; /* the event's data, or NULL if nothing is to be asked */
};

/* `message` is the user's latest, which is stored as `message_id`. Earlier ones are read only if
 * it uses an ambiguous synonym or could be the choice of a meaning. */
MUST_CHECK bool doubts_find(const struct chat_request *request, const struct lexicon *lexicon,
                            const struct conversation *conversation, const char *message,
                            const struct db_value *message_id, struct doubts *doubts_out,
                            struct error *err);

#endif
