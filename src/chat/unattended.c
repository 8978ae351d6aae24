#include "chat/unattended.h"

#include "connector/pending_query.h"
#include "base/clock.h"
#include "chat/briefing.h"
#include "chat/tool_call.h"

static bool admit(const struct chat_request *request, struct toolset *toolset_out,
                  struct error *err)
{
    const struct chat *chat = request->chat;
    const struct data_access access = chat_access(request, FOR_MODEL);
    return stitch_check_complete(data_schema(chat->data)->stitch, err) &&
           toolset_build(chat->connectors, chat->config, &access, request->arena, toolset_out,
                         err) &&
           toolset_check_claims(toolset_out, &access, request->arena, err);
}

bool unattended_instructions(const struct chat_request *request, const char **text_out,
                             struct error *err)
{
    struct toolset toolset;
    struct prompt prompt;
    if (!admit(request, &toolset, err) || !prompt_build(request, &prompt, err))
        return false;
    *text_out = prompt.system;
    return true;
}

/* A client need not show its model the instructions, so the tool must name the dialect itself. */
static bool name_dialects(const struct chat_request *request, struct tool *tool, struct error *err)
{
    const struct data_access access = chat_access(request, FOR_MODEL);
    struct buf description = { .arena = request->arena };
    buf_add(&description, tool->definition.description);
    if (!briefing_add_dialects(request->chat->config, &access, &description, err))
        return false;
    tool->definition.description = buf_text(&description);
    return !description.failed || fail_memory(err);
}

bool unattended_tools(const struct chat_request *request, struct toolset *toolset_out,
                      struct error *err)
{
    if (!admit(request, toolset_out, err))
        return false;
    for (size_t i = 0; i < toolset_out->count; i++)
        if (tool_is_run_sql(&toolset_out->tools[i]))
            return name_dialects(request, &toolset_out->tools[i], err);
    return true;
}

static bool run(struct tablechat_call *call)
{
    if (!tool_run(call))
        return false;
    /* No connector gives an unattended caller either of these; if one did, it ends here. */
    if (call->proposal != NULL || (call->pending != NULL && call->config->sql.needs_approval))
        return fail(call->err, ERROR_DENIED, "That needs a person's approval.");
    return call->pending == NULL || pending_query_run(call, "r1");
}

bool unattended_call(const struct chat_request *request, const struct tool *tool,
                     struct json_object *input, struct llm_result *result_out, size_t *rows,
                     struct error *err)
{
    struct guard guard;
    if (!guard_take(request, NULL, &guard, err))
        return false;
    const struct data_access access = chat_access(request, FOR_MODEL);
    struct error fault;
    struct tablechat_call call = { .arena = arena_new(CALL_MEMORY_LIMIT),
                                   .config = request->chat->config,
                                   .access = &access,
                                   .tool = tool,
                                   .input = input,
                                   .room = SIZE_MAX, /* the context is the client's to manage */
                                   .err = &fault };
    int64_t started = clock_ms();
    bool succeeded = call.arena != NULL ? run(&call) : fail_memory(&fault);
    tool_call_log(&call, NULL, succeeded, started);
    *rows += call.rows;
    bool has_image = succeeded && call.image != NULL;
    *result_out = (struct llm_result){
        .text = arena_strdup(request->arena, succeeded ? call.result : fault.message),
        .image = has_image ? tool_call_copy_image(&call, request->arena) : NULL,
        .is_error = !succeeded,
    };
    bool kept = result_out->text != NULL && (!has_image || result_out->image != NULL);
    arena_free(call.arena);
    guard_release(&guard);
    return kept ? job_check(request->job, err) : fail_memory(err);
}
