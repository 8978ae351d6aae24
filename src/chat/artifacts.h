/* What an answer showed besides its text: its sql, result, chart, media and clarification events,
 * as a JSON array of {event, data}. The chat-artifacts column keeps them as
 * {"version":1,"events":[...]}, with "incomplete":true if some did not fit, and with the
 * answer's "stopReason" and "warnings" if it fell short. No I/O and no state. */
#ifndef CHAT_ARTIFACTS_H
#define CHAT_ARTIFACTS_H

#include "base/js.h"
#include "schema/schema.h"

/* The most that is stored for one answer, however large the column. */
#define ARTIFACTS_STORED_SIZE MIB

/* Zeroed, it is empty. Each event's data has the members that its kind requires. */
struct artifacts {
    struct json_object *events; /* owned by an arena; NULL if there are none */
    size_t size;                /* of those added, in bytes */
    bool decrypted;             /* some hold values of an encrypted column */
    bool incomplete;            /* some were not stored, or cannot be read */

    /* How the answer fell short, as its `done` event says */
    bool truncated;
    struct json_object *warnings; /* of {code, message}, owned by an arena; NULL if none */
};

/* Shares the borrowed `data`, which must not change afterwards, if it is of a kind that is kept.
 * `decrypted` if its rows or captions hold values of an encrypted column. False without memory. */
MUST_CHECK bool artifacts_add(struct artifacts *artifacts, struct arena *arena, const char *event,
                              struct json_object *data, bool decrypted);

/* The borrowed data of the first such event, or NULL. A NULL `result_id` matches any. */
struct json_object *artifacts_find(const struct artifacts *artifacts, const char *event,
                                   const char *result_id);

/* Takes `object`, and returns it with "stopReason" and "warnings" where the answer fell short. */
struct json_object *artifacts_with_ending(const struct artifacts *artifacts,
                                          struct json_object *object);

/* The value to store, which `column` can hold and the arena owns. To fit, rows are dropped first
 * and then the last events. What was decrypted goes only into an encrypted column. `cut_out` tells
 * of any loss. The value is NULL if there is nothing to store. */
MUST_CHECK bool artifacts_to_value(const struct artifacts *artifacts, const struct column *column,
                                   struct arena *arena, struct db_value *value_out, bool *cut_out,
                                   struct error *err);

/* Reads a stored value; the arena owns the result. What is damaged, or of a later version, is left
 * out as `incomplete`. Only a lack of memory fails. */
MUST_CHECK bool artifacts_from_value(const struct db_value *value, struct arena *arena,
                                     struct artifacts *artifacts_out, struct error *err);

/* The events as JSON text for the model, with only the first rows of each result. The arena owns
 * it; NULL without memory. */
const char *artifacts_preview(const struct artifacts *artifacts, struct arena *arena);

/* The id of an answer's nth result. It holds the question's id, and so is unique in the
 * conversation and leads to the answer that keeps it. NULL without memory. */
const char *artifacts_result_id(struct arena *arena, const char *question_id, size_t n);

/* The reverse, for outside text: empty if that is no result's id, and NULL without memory. */
const char *artifacts_question_id(struct arena *arena, const char *result_id);

#endif
