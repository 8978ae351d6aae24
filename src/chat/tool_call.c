#include "chat/tool_call.h"

#include "connector/pending_query.h"
#include "base/clock.h"
#include "chat/approval.h"

#include <string.h>

enum { SUMMARY_CHARS = 300 };

static void emit_phase(struct turn *turn, const char *name, const char *phase, const char *summary)
{
    summary = text_shorten(turn->request->arena, summary, SUMMARY_CHARS, "...");
    turn_emit(turn, "tool",
              js_object("name", js_string(name), "phase", js_string(phase), "summary",
                        js_built_string(summary), NULL));
}

void tool_call_log(const struct tablechat_call *call, const char *conversation_id, bool succeeded,
                   int64_t started)
{
    struct log_line line;
    log_begin(&line, succeeded ? LOG_LEVEL_INFO : LOG_LEVEL_WARNING, "tool", call->access->job->id);
    turn_log_caller(&line, call->access->caller);
    log_text(&line, "conversation", conversation_id);
    /* A name that is no tool's is the model's own text. */
    log_text(&line, "tool", call->tool != NULL ? call->tool->definition.name : "(unknown)");
    log_number(&line, "rows", (int64_t)call->rows);
    log_number(&line, "ms", clock_ms() - started);
    if (!succeeded)
        log_error(&line, call->err);
    log_end(&line);
}

const struct llm_image *tool_call_copy_image(const struct tablechat_call *call, struct arena *arena)
{
    struct llm_image *copy = arena_alloc(arena, sizeof *copy);
    const char *base64 = arena_strdup(arena, call->image->base64);
    if (copy == NULL || base64 == NULL)
        return NULL;
    *copy = (struct llm_image){ call->image->media_type, base64 };
    return copy;
}

/* Copies the call's image to the turn's memory, if the next request has room for it. */
static bool keep_image(struct turn *turn, const struct tablechat_call *call,
                       const struct llm_image **image_out)
{
    size_t size = strlen(call->image->base64) / 4 * 3;
    if (llm_limits(turn->request->chat->llm)->refuses_gif &&
        strcmp(call->image->media_type, "image/gif") == 0)
        return fail(call->err, ERROR_INVALID_REQUEST,
                    "That image was not sent: it is a GIF, which this model cannot be shown.");
    if (turn->image_count == LLM_MAX_REQUEST_IMAGES ||
        size > LLM_MAX_REQUEST_IMAGE_BYTES - turn->image_bytes)
        return fail(call->err, ERROR_TOO_LARGE,
                    "That image was not sent: one question may view at most %d images, of %d bytes "
                    "in all. Answer from those you have seen, and say which you have not.",
                    LLM_MAX_REQUEST_IMAGES, LLM_MAX_REQUEST_IMAGE_BYTES);
    *image_out = tool_call_copy_image(call, turn->request->arena);
    if (*image_out == NULL)
        return fail_memory(call->err);
    turn->image_count++;
    turn->image_bytes += size;
    return true;
}

static void emit_shown(struct turn *turn, const struct tablechat_call *call)
{
    if (call->event.name != NULL)
        turn_show(turn, call->event.name, json_object_get(call->event.data), call->decrypted);
    if (call->clarification != NULL)
        turn_clarify(turn, json_object_get(call->clarification));
    if (js_count(call->media) > 0)
        turn_show(turn, "media",
                  js_object("toolName", js_string(call->tool->definition.name), "items",
                            json_object_get(call->media), NULL),
                  call->decrypted);
}

/* Half of the bytes that are left, because JSON takes about twice as many tokens as prose. */
static size_t room_for_result(const struct turn *turn)
{
    size_t room = prompt_room(&turn->prompt, &turn->request->chat->config->model);
    size_t used = turn->history.size + 2 * turn->result_bytes;
    return room > used ? (room - used) / 2 : 0;
}

static bool find_result(void *context, const char *id, struct json_object **result_out,
                        struct error *err)
{
    struct turn *turn = context;
    *result_out = artifacts_find(&turn->artifacts, "result", id);
    if (*result_out != NULL)
        return true;
    struct artifacts stored;
    if (!store_find_result(turn->request, &turn->conversation, id, &stored, err))
        return false;
    *result_out = artifacts_find(&stored, "result", id);
    return true;
}

static bool run_query(struct turn *turn, struct tablechat_call *call)
{
    const struct pending_query *pending = call->pending;
    bool approved = true;
    if (call->config->sql.needs_approval && !approval_hold_query(turn, call, &approved))
        return false;
    if (!approved)
        return true;
    const char *id = artifacts_result_id(call->arena, turn->question_id.data, ++turn->query_count);
    if (id == NULL)
        return fail_memory(call->err);
    turn_emit(turn, "sql", pending_query_show(pending, js_object("resultId", js_string(id), NULL)));
    return pending_query_run(call, id);
}

static bool check_input(const struct llm_call *request, struct error *err)
{
    return request->fault == NULL ||
           fail(err, ERROR_INVALID_REQUEST, "%s Call the tool again.", request->fault);
}

bool tool_call_asks_user(const struct turn *turn, const struct llm_call *request)
{
    const struct tool *tool;
    struct error unused;
    return toolset_find(&turn->prompt.toolset, request->name, &tool, &unused) &&
           tool_asks_user(tool);
}

bool tool_call_run(struct turn *turn, const struct llm_call *request, struct llm_result *result_out,
                   struct error *err)
{
    const struct data_access access = chat_access(turn->request, FOR_MODEL);
    const char *input = js_text(request->input);
    struct error fault;
    struct tablechat_call call = { .arena = input != NULL ? arena_new(CALL_MEMORY_LIMIT) : NULL,
                                   .config = turn->request->chat->config,
                                   .access = &access,
                                   .input = request->input,
                                   .room = room_for_result(turn),
                                   .question = turn->question,
                                   .results = { find_result, turn },
                                   .err = &fault };
    if (call.arena == NULL)
        return fail_memory(err);

    int64_t started = clock_ms();
    const struct llm_image *image = NULL;
    emit_phase(turn, request->name, "call", input);
    bool succeeded = toolset_find(&turn->prompt.toolset, request->name, &call.tool, &fault) &&
                     check_input(request, &fault) && tool_run(&call) &&
                     (call.proposal == NULL || approval_run(turn, &call)) &&
                     (call.pending == NULL || run_query(turn, &call)) &&
                     (call.image == NULL || keep_image(turn, &call, &image));
    tool_call_log(&call, turn->conversation.id.data, succeeded, started);
    turn->outcome->rows += call.rows;
    turn->crowded |= call.crowded;

    const char *text = arena_strdup(turn->request->arena, succeeded ? call.result : fault.message);
    turn->result_bytes += strlen(input) + (text != NULL ? strlen(text) : 0);
    const char *summary =
        succeeded ? call.summary : arena_printf(call.arena, "Failed: %s", fault.message);
    emit_phase(turn, request->name, "result", summary != NULL ? summary : "Failed");
    if (succeeded)
        emit_shown(turn, &call);
    arena_free(call.arena);
    *result_out = (struct llm_result){
        .call_id = request->id, .text = text, .image = image, .is_error = !succeeded
    };
    return text != NULL ? job_check(turn->request->job, err) : fail_memory(err);
}
