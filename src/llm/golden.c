#include "llm/golden.h"

#include "base/markdown.h"

#include <string.h>

/* Plain text, as a clarification is not Markdown. */
static const char notice[] = "No model is in use, so only prepared questions can be answered.";

/* One turn. The steps of an answer are run_sql, perhaps make_chart, and the text. */
struct step {
    struct llm_attempt *attempt;
    struct arena *arena; /* for the reply */
    struct buf text;
    struct llm_reply *reply;
    struct error *err;
};

/* Takes `input`, which may be NULL for lack of memory. A tool is called at most once for a
 * question, so its name will do as the id of the call. */
static bool call_tool(struct step *step, const char *name, struct json_object *input)
{
    input = js_own(step->arena, input);
    struct llm_call *call = arena_alloc(step->arena, sizeof *call);
    if (input == NULL || call == NULL)
        return fail_memory(step->err);
    *call = (struct llm_call){ .id = name, .name = name, .input = input };
    *step->reply = (struct llm_reply){ .stop = LLM_STOP_TOOL_USE, .calls = call, .call_count = 1 };
    return true;
}

static const struct llm_result *result_of(const struct step *step, const char *tool)
{
    const struct llm_request *request = step->attempt->request;
    for (size_t i = 0; i < request->message_count; i++) {
        const struct llm_message *message = &request->messages[i];
        if (message->result_count > 0 && strcmp(message->results[0].call_id, tool) == 0)
            return &message->results[0];
    }
    return NULL;
}

static bool finish(struct step *step)
{
    buf_printf(&step->text, "\n\n%s", notice);
    if (step->text.failed)
        return fail_memory(step->err);
    *step->reply = (struct llm_reply){ .stop = LLM_STOP_COMPLETE };
    return llm_attempt_say(step->attempt, step->text.bytes, step->err);
}

static bool offer(struct step *step, const struct golden_match *match)
{
    struct json_object *options = json_object_new_array();
    buf_printf(&step->text, "%s\n\nDid you mean one of these?", notice);
    for (size_t i = 0; i < match->nearest_count; i++)
        options = js_append(
            options, js_object("label", js_string(match->nearest[i].golden->question), NULL));
    return call_tool(
        step, "ask_user",
        js_object("question", js_built_string(buf_text(&step->text)), "options", options, NULL));
}

static bool answer_unknown(struct step *step, const struct golden_match *match)
{
    if (match->nearest_count == 0) {
        buf_add(&step->text, "No prepared questions are set up for you. An administrator can add "
                             "them to the configuration as `golden` sections.");
        return finish(step);
    }
    if (result_of(step, "ask_user") == NULL)
        return offer(step, match);
    /* The tool refused them, as it does a question too long for a label. */
    buf_add(&step->text, "That is not one of the prepared questions. The nearest are:\n");
    for (size_t i = 0; i < match->nearest_count; i++) {
        buf_add(&step->text, "\n- \"");
        markdown_add_text(&step->text, match->nearest[i].golden->question);
        buf_add_char(&step->text, '"');
    }
    return finish(step);
}

static void add_failure(struct step *step, const char *lead, const char *message)
{
    buf_add(&step->text, lead);
    markdown_add_text(&step->text, message);
}

/* `text` is what run_sql says of a held query that was denied. */
static bool answer_denied(struct step *step, const char *text)
{
    struct json_object *data;
    if (!js_parse_object(step->attempt->scratch, "The denial", text, strlen(text), &data,
                         step->err))
        return false;
    const char *reason = js_member_text(data, "reason");
    buf_add(&step->text, "The query was not approved, so it did not run.");
    if (reason != NULL && !text_is_blank(reason))
        add_failure(step, " The reason: ", reason);
    return finish(step);
}

static bool answer_with_rows(struct step *step, const struct golden *golden,
                             struct json_object *data)
{
    struct arena *scratch = step->attempt->scratch;
    struct golden_result result;
    if (!golden_result_read(data, scratch, &result))
        return fail_memory(step->err);
    const struct llm_result *drawn = result_of(step, "make_chart");
    struct json_object *chart = NULL;
    if (drawn == NULL && step->attempt->request->question->max_turns > 2 &&
        !golden_chart(&result, golden->question, scratch, &chart))
        return fail_memory(step->err);
    if (chart != NULL)
        return call_tool(step, "make_chart", json_object_get(chart));
    golden_summary(&step->text, &result);
    if (drawn != NULL && drawn->is_error)
        add_failure(step, "\n\nThe chart could not be drawn. ", drawn->text);
    return finish(step);
}

static bool answer_known(struct step *step, struct golden_entry entry)
{
    const struct llm_result *ran = result_of(step, "run_sql");
    if (ran == NULL)
        return call_tool(step, "run_sql",
                         js_object("sql", js_string(entry.golden->sql), "connection",
                                   js_string(entry.connection), NULL));
    buf_add(&step->text, "Prepared question: ");
    markdown_add_text(&step->text, entry.golden->question);
    buf_add(&step->text, "\n\n");
    struct json_object *result = step->attempt->request->question->result;
    if (result != NULL)
        return answer_with_rows(step, entry.golden, result);
    if (!ran->is_error)
        return answer_denied(step, ran->text);
    add_failure(step, "Its query failed, so there is no answer. ", ran->text);
    return finish(step);
}

static bool complete(struct llm_attempt *attempt, struct arena *arena, struct llm_reply *reply_out,
                     struct error *err)
{
    struct step step = { attempt, arena, { .arena = attempt->scratch }, reply_out, err };
    struct golden_match match;
    if (!job_check(attempt->job, err) ||
        !golden_match(attempt->request->question, attempt->scratch, &match, err))
        return false;
    return match.same.golden != NULL ? answer_known(&step, match.same)
                                     : answer_unknown(&step, &match);
}

const struct llm_provider golden_provider = { .name = "golden", .complete = complete };
