#include "chat/tool_loop.h"

#include "chat/tool_call.h"

/* One object serves for every delta, as there is one for each word. */
static void emit_delta(void *context, const char *text)
{
    struct turn *turn = context;
    if (turn->delta == NULL)
        turn->delta = js_own(turn->request->arena, json_object_new_object());
    turn_emit(turn, "delta", js_with(json_object_get(turn->delta), "text", js_string(text)));
}

static void flush_deltas(void *context)
{
    const struct event_sink *sink = &((struct turn *)context)->sink;
    if (sink->flush != NULL)
        sink->flush(sink->context);
}

static void note_cut(struct turn *turn, struct llm_cut cut)
{
    if (cut.read_tokens == 0 || turn->cut.read_tokens > 0)
        return;
    turn->cut = cut;
    struct log_line line;
    log_begin(&line, LOG_LEVEL_WARNING, "prompt-cut", turn->request->job->id);
    log_number(&line, "sent-tokens", cut.sent_tokens);
    log_number(&line, "read-tokens", cut.read_tokens);
    log_text(&line, "advice",
             "raise the model server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH), and set "
             "context-tokens in the model section to no more than that");
    log_end(&line);
}

static bool ask_model(struct turn *turn, struct llm_reply **reply_out, struct error *err)
{
    const struct chat_request *request = turn->request;
    turn->settled.result = artifacts_find(&turn->artifacts, "result", NULL);
    const struct llm_request asking = { .system = turn->prompt.system,
                                        .tools = turn->prompt.definitions,
                                        .tool_count = turn->prompt.toolset.count,
                                        .messages = turn->history.messages,
                                        .message_count = turn->history.count,
                                        .question = &turn->settled,
                                        .on_text = emit_delta,
                                        .on_lull = flush_deltas,
                                        .context = turn };
    struct llm_reply *reply = arena_alloc(request->arena, sizeof *reply);
    if (reply == NULL)
        return fail_memory(err);
    if (!llm_complete(request->chat->llm, request->job, &asking, request->arena, reply, err))
        return false;
    flush_deltas(turn);
    note_cut(turn, reply->cut);
    turn_add_usage(&turn->outcome->usage, &reply->usage);
    *reply_out = reply;
    return true;
}

/* Puts the reply's first sound question to the user, if it has one. Nobody would read the results
 * of its other calls, and they rest on a guess, so then they do not run. */
static bool try_asking_user(struct turn *turn, const struct llm_reply *reply,
                            struct llm_result *results, struct error *err)
{
    for (size_t i = 0; i < reply->call_count && turn->clarifying == NULL; i++)
        if (tool_call_asks_user(turn, &reply->calls[i]) &&
            !tool_call_run(turn, &reply->calls[i], &results[i], err))
            return false;
    return true;
}

/* Appends the model's turn, and then the results of all its calls as one message. */
static bool answer_calls(struct turn *turn, const struct llm_reply *reply,
                         struct llm_result *results, struct error *err)
{
    struct arena *arena = turn->request->arena;
    const struct llm_message spoken = { .role = LLM_ASSISTANT, .reply = reply };
    if (!history_add(&turn->history, arena, spoken, err))
        return false;
    if (reply->call_count == 0)
        return true;
    for (size_t i = 0; i < reply->call_count; i++)
        if (results[i].text == NULL && !tool_call_run(turn, &reply->calls[i], &results[i], err))
            return false;
    const struct llm_message answered = { .role = LLM_USER,
                                          .results = results,
                                          .result_count = reply->call_count };
    return history_add(&turn->history, arena, answered, err);
}

bool tool_loop_run(struct turn *turn, struct llm_reply **last_out, struct error *err)
{
    int cap = turn->request->chat->config->chat.max_tool_iterations;
    for (int iteration = 1; turn->clarifying == NULL; iteration++) {
        if (!ask_model(turn, last_out, err))
            return false;
        const struct llm_reply *reply = *last_out;
        if (reply->stop == LLM_STOP_COMPLETE || reply->stop == LLM_STOP_TRUNCATED)
            return true;
        if (reply->stop == LLM_STOP_REFUSED) {
            turn->refusal_category = reply->refusal_category;
            return fail(err, ERROR_REFUSAL, "The model declined to answer.");
        }
        struct llm_result *results =
            arena_array(turn->request->arena, reply->call_count, sizeof *results);
        if (results == NULL)
            return fail_memory(err);
        if (!try_asking_user(turn, reply, results, err))
            return false;
        if (turn->clarifying != NULL)
            break;
        if (iteration >= cap)
            return fail(err, ERROR_TOOL_LOOP_LIMIT,
                        "The model had no answer after %d turns. Try a narrower question.", cap);
        if (!answer_calls(turn, reply, results, err))
            return false;
    }
    return true;
}
