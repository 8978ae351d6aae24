/* The route by which a user approves or denies a proposal. */
#include "http/handlers.h"

#include "chat/registry.h"
#include "chat/store.h"

#include <string.h>

static bool read_decision(const struct request *request, struct decision *decision_out,
                          struct error *err)
{
    struct json_object *approve = js_member(request->body, "approve", json_type_boolean);
    const char *reason;
    if (approve == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "The body needs \"approve\": true or false.");
    if (!request_body_text(request, "reason", &reason, err))
        return false;
    if (reason != NULL && text_chars(reason, strlen(reason)) > DECISION_REASON_CHARS)
        return fail(err, ERROR_INVALID_REQUEST, "The reason may have at most %d characters.",
                    DECISION_REASON_CHARS);
    *decision_out = (struct decision){ json_object_get_boolean(approve), reason };
    return true;
}

bool handle_decision(struct request *request, struct error *err)
{
    const char *id = request->parameters[1];
    struct decision decision;
    struct conversation conversation;
    if (!read_decision(request, &decision, err))
        return false;
    /* Whatever is wrong with the id or its conversation, the answer is the same. */
    if (!store_find(&request->chat, request->parameters[0], &conversation, err))
        return err->code == ERROR_NOT_FOUND ? registry_fail_unknown(err) : false;
    const struct binding binding = { &request->caller, conversation.id.data };
    /* Printed first, so that a decision that was taken is never answered with an error. */
    const char *reply =
        js_print(request->chat.arena, js_object("confirmationId", js_string(id), "approved",
                                                js_bool(decision.approved), NULL));
    if (reply == NULL)
        return fail_memory(err);
    if (!registry_decide(request->app->chat.registry, binding, id, decision, request->chat.arena,
                         err))
        return false;
    response_send(request, 200, RESPONSE_JSON_TYPE, reply, strlen(reply));
    return true;
}
