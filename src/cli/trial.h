/* One question of an evaluation: its expected rows, the model's turn, and the verdict. One thread.
 */
#ifndef CLI_TRIAL_H
#define CLI_TRIAL_H

#include "chat/turn.h"

enum { TRIAL_SHOWN_ROWS = 20 };

/* An error is a question that could not be judged. */
enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_ERROR, VERDICT_SKIPPED, VERDICT_COUNT };

/* Everything is borrowed. */
struct trial {
    const char *question, *sql, *connection;
    bool is_golden; /* of the configuration, so one that the caller cannot run is skipped */
    double tolerance;
};

struct trial_result {
    enum verdict verdict;
    struct llm_usage usage;
    struct json_object
        *json; /* an item of `questions` in doc/eval.md; the request's arena owns it */
};

/* Stores nothing, and denies every write. Fails only for lack of memory. */
MUST_CHECK bool trial_run(const struct chat_request *request, const struct trial *trial,
                          struct trial_result *result_out);

#endif
