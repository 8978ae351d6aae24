/* ask_user: ends the turn with a question for the user. */
#include "connector/query.h"

#include "connector/input.h"

#include <string.h>

enum { QUESTION_CHARS = 1000, LABEL_CHARS = 200, DESCRIPTION_CHARS = 500, MOST_OPTIONS = 10 };

static struct json_object *new_schema(struct strings connections)
{
    (void)connections;
    struct json_object *option = input_schema_object(js_object(
        "label", input_schema_text("A few words, which the user sends back by choosing them."),
        "description", input_schema_text("What choosing it would mean."), NULL));
    struct json_object *properties = js_object(
        "question", input_schema_text("One short question, in the user's language."), "options",
        input_schema_array(input_schema_requiring(option, "label", NULL)), NULL);
    return input_schema_requiring(input_schema_object(properties), "question", "options", NULL);
}

static bool add_option(struct json_object *options, struct json_object *option, struct error *err)
{
    static const char *const keys[] = { "label", "description" };
    const char *label, *description;
    if (!json_object_is_type(option, json_type_object))
        return fail(err, ERROR_INVALID_REQUEST,
                    "Each option must be an object with a \"label\" and a \"description\".");
    if (!input_check_keys(option, "An option", STRINGS_OF(keys), err) ||
        !input_text(option, "label", LABEL_CHARS, &label, err) ||
        !input_optional_text(option, "description", DESCRIPTION_CHARS, &description, err))
        return false;
    for (size_t i = 0; i < js_count(options); i++)
        if (js_member_is(js_item(options, i), "label", label))
            return fail(err, ERROR_INVALID_REQUEST, "Two options have the same label.");
    return js_push(options, js_object("label", js_string(label), "description",
                                      js_string(description != NULL ? description : ""), NULL)) ||
           fail_memory(err);
}

static bool run(struct tablechat_call *call)
{
    static const char *const keys[] = { "question", "options" };
    const char *question;
    struct json_object *given;
    if (!input_check_keys(call->input, "The input", STRINGS_OF(keys), call->err) ||
        !input_text(call->input, "question", QUESTION_CHARS, &question, call->err) ||
        !input_optional(call->input, "options", json_type_array, &given, call->err))
        return false;
    if (js_count(given) > MOST_OPTIONS)
        return fail(call->err, ERROR_INVALID_REQUEST, "Offer at most %d options.", MOST_OPTIONS);
    struct json_object *options = js_own(call->arena, json_object_new_array());
    for (size_t i = 0; i < js_count(given); i++)
        if (!add_option(options, js_item(given, i), call->err))
            return false;
    call->clarification = js_own(call->arena, js_object("question", js_string(question), "options",
                                                        json_object_get(options), NULL));
    call->result = call->summary = "Asked the user";
    return call->clarification != NULL || fail_memory(call->err);
}

const struct query_tool ask_user_tool = {
    .name = "ask_user",
    .description = "Call this instead of guessing, when the question has readings that would give "
                   "different answers and neither the schema nor the conversation settles it. Give "
                   "each reading as an option. It ends your turn, so call it alone: no other call "
                   "beside it is run. The answer is the user's next message.",
    .new_schema = new_schema,
    .run = run,
};
