#include "chat/turn.h"

#include "chat/quota.h"
#include "chat/settle.h"
#include "chat/tool_loop.h"
#include "chat/turn_state.h"
#include "data/value_json.h"

#include <stdio.h>
#include <string.h>

/* Every reason to refuse comes before the question is stored. */
static bool accept_question(struct turn *turn, const char *conversation_id, const char *question,
                            struct error *err)
{
    const struct chat_request *request = turn->request;
    const struct data_access access = chat_access(request, FOR_MODEL);
    if (text_is_blank(question))
        return fail(err, ERROR_INVALID_REQUEST, "The question is blank.");
    turn->conversation = store_unsaved(request);
    if ((conversation_id != NULL &&
         !store_find(request, conversation_id, &turn->conversation, err)) ||
        !stitch_check_complete(data_schema(request->chat->data)->stitch, err) ||
        !prompt_build(request, &turn->prompt, err) ||
        !toolset_check_claims(&turn->prompt.toolset, &access, request->arena, err))
        return false;
    size_t room = prompt_room(&turn->prompt, &request->chat->config->model);
    size_t size = strlen(question);
    if (size > room)
        return fail(err, ERROR_TOO_LARGE,
                    "The question is too long for the model, which has room for %zu bytes.", room);
    /* Half of what is left is kept for the results of tools. */
    if (!guard_take(request, &turn->conversation, &turn->guard, err) ||
        !history_load(request, &turn->conversation, question, (room - size) / 2, &turn->history,
                      err) ||
        (!turn->conversation.unsaved && !quota_take(request, err)))
        return false;
    if (store_add_question(request, &turn->conversation, question, &turn->question_id, err))
        return true;
    quota_refund(request);
    return false;
}

void turn_add_usage(struct llm_usage *total, const struct llm_usage *usage)
{
    total->input_tokens += usage->input_tokens;
    total->output_tokens += usage->output_tokens;
    total->cache_read_tokens += usage->cache_read_tokens;
    total->cache_write_tokens += usage->cache_write_tokens;
}

struct json_object *turn_usage_to_json(const struct llm_usage *usage)
{
    return js_object("inputTokens", js_int(usage->input_tokens), "outputTokens",
                     js_int(usage->output_tokens), "cacheReadTokens",
                     js_int(usage->cache_read_tokens), "cacheWriteTokens",
                     js_int(usage->cache_write_tokens), NULL);
}

static struct json_object *with_warning(struct json_object *warnings, const char *code,
                                        const char *message)
{
    return js_append(warnings,
                     js_object("code", js_string(code), "message", js_string(message), NULL));
}

/* What the model did not see. */
static struct json_object *context_warnings(const struct turn *turn)
{
    struct json_object *warnings = json_object_new_array();
    if (turn->cut.read_tokens > 0) {
        char message[ERROR_TEXT_SIZE];
        snprintf(message, sizeof message,
                 "The model's server cut the prompt: it read %lld of about %lld tokens, so this "
                 "answer may be wrong. An administrator should raise the server's context length, "
                 "or lower context-tokens in the model section to match it.",
                 (long long)turn->cut.read_tokens, (long long)turn->cut.sent_tokens);
        warnings = with_warning(warnings, "prompt-cut", message);
    }
    if (turn->history.trimmed)
        warnings = with_warning(warnings, "history-trimmed",
                                "The model did not see the start of this conversation.");
    if (turn->prompt.crowded && turn->clarifying == NULL)
        warnings = with_warning(warnings, "schema-trimmed",
                                "The model's context (context-tokens) is too small for the whole "
                                "schema, so it had an index in which to look tables up.");
    if (turn->prompt.lacks_tools && turn->clarifying == NULL)
        warnings = with_warning(warnings, "tools-trimmed",
                                "The model's context (context-tokens) is too small for all the "
                                "tools, so it had only SQL for the tables that allow it.");
    if (turn->crowded)
        warnings = with_warning(warnings, "results-trimmed",
                                "The model's context (context-tokens) was full, so it saw only "
                                "part of what it looked up.");
    return warnings;
}

static struct json_object *warnings_to_json(const struct turn *turn, const struct reply *reply)
{
    struct json_object *warnings = context_warnings(turn);
    if (reply->text_cut)
        warnings = with_warning(warnings, "answer-cut",
                                "This answer is too long to store, so only its start was saved.");
    if (reply->artifacts_cut)
        warnings = with_warning(warnings, "artifacts-cut",
                                "This answer's results could not be stored whole, so less will "
                                "show when it is reopened.");
    if (turn->lost_record)
        warnings =
            with_warning(warnings, "record-lost",
                         "The outcome of a proposal was not saved whole in the conversation.");
    return warnings;
}

/* `last` is unused, and may be NULL, if the turn ends in a question. */
static bool store_answer(struct turn *turn, const struct llm_reply *last,
                         struct json_object **done_out, struct error *err)
{
    bool asks = turn->clarifying != NULL;
    struct reply reply = { .role = "assistant",
                           .text = asks ? turn->clarifying : last->text,
                           .artifacts = &turn->artifacts };
    /* How it falls short is stored too, so that a reopened answer says so. */
    reply.text_cut = !store_holds_text(turn->request, reply.text);
    bool truncated = reply.text_cut || (!asks && last->stop == LLM_STOP_TRUNCATED);
    turn->artifacts.truncated = truncated;
    turn->artifacts.warnings = js_own(turn->request->arena, warnings_to_json(turn, &reply));
    if (turn->artifacts.warnings == NULL)
        return fail_memory(err);
    if (!job_check(turn->request->job, err) ||
        !store_add_reply(turn->request, &turn->conversation, &turn->question_id, &reply, err))
        return false;
    *done_out = js_object("assistantMessageId", value_to_json(&reply.id), "stopReason",
                          js_string(truncated ? "truncated" : "complete"), "usage",
                          turn_usage_to_json(&turn->outcome->usage), NULL);
    struct json_object *warnings = warnings_to_json(turn, &reply);
    if (warnings == NULL || js_count(warnings) > 0)
        *done_out = js_with(*done_out, "warnings", warnings);
    else
        json_object_put(warnings);
    return true;
}

static struct json_object *error_to_json(const struct turn *turn, const struct error *err)
{
    bool is_stream_code = err->code == ERROR_REFUSAL || err->code == ERROR_PROVIDER ||
                          err->code == ERROR_TOOL_LOOP_LIMIT || err->code == ERROR_NOT_FOUND;
    struct json_object *data =
        js_object("code", js_string(error_name(is_stream_code ? err->code : ERROR_INTERNAL)),
                  "message", js_string(err->message), NULL);
    if (err->code == ERROR_REFUSAL)
        return js_with(data, "refusalCategory", js_string(turn->refusal_category));
    if (err->code == ERROR_PROVIDER)
        return js_with(data, "retryable", js_bool(err->retryable));
    return data;
}

bool turn_run(const struct chat_request *request, const char *conversation_id, const char *question,
              struct event_sink sink, struct turn_outcome *outcome_out, struct error *err)
{
    struct turn turn = {
        .request = request, .sink = sink, .outcome = outcome_out, .question = question
    };
    *outcome_out = (struct turn_outcome){ 0 };
    if (!accept_question(&turn, conversation_id, question, err)) {
        guard_release(&turn.guard);
        return false;
    }
    outcome_out->accepted = true;
    turn_emit(&turn, "message-accepted",
              js_object("userMessageId", value_to_json(&turn.question_id), "conversationId",
                        value_to_json(&turn.conversation.id), NULL));

    struct llm_reply *reply = NULL;
    struct json_object *done = NULL;
    bool answered = settle_question(&turn, err) && tool_loop_run(&turn, &reply, err) &&
                    store_answer(&turn, reply, &done, err);
    /* A client may ask again the moment that it sees the last event. */
    guard_release(&turn.guard);
    turn_emit(&turn, answered ? "done" : "error", answered ? done : error_to_json(&turn, err));
    return answered;
}

void turn_log_caller(struct log_line *line, const struct caller *caller)
{
    log_text(line, "user", caller->user);
    log_text(line, "tenant", caller->tenant);
}

void turn_log_outcome(struct log_line *line, const struct turn_outcome *outcome)
{
    log_number(line, "rows", (int64_t)outcome->rows);
    log_number(line, "input-tokens", outcome->usage.input_tokens);
    log_number(line, "output-tokens", outcome->usage.output_tokens);
    log_number(line, "cache-read-tokens", outcome->usage.cache_read_tokens);
    log_number(line, "cache-write-tokens", outcome->usage.cache_write_tokens);
}
