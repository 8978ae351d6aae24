#include "chat/turn_state.h"

void turn_show(struct turn *turn, const char *event, struct json_object *data, bool decrypted)
{
    /* An answer with a gap must not be stored, nor a proposal wait for a user who never saw it. */
    if (data == NULL ||
        !artifacts_add(&turn->artifacts, turn->request->arena, event, data, decrypted))
        job_cancel(turn->request->job, JOB_NO_MEMORY);
    if (data == NULL)
        return;
    turn->sink.emit(turn->sink.context, event, data);
    json_object_put(data);
}

void turn_emit(struct turn *turn, const char *event, struct json_object *data)
{
    turn_show(turn, event, data, false);
}

void turn_clarify(struct turn *turn, struct json_object *data)
{
    const char *question = js_member_text(data, "question");
    turn->clarifying = question != NULL ? arena_strdup(turn->request->arena, question) : NULL;
    if (turn->clarifying == NULL) {
        turn->clarifying = "";
        job_cancel(turn->request->job, JOB_NO_MEMORY);
    }
    turn_emit(turn, "clarification", data);
}
