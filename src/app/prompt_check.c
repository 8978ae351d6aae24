#include "app/prompt_check.h"

#include "chat/prompt.h"

#define LEAST_ROOM (2 * KIB) /* for a question and a small result */
#define LARGE_PROMPT_SIZE (100 * KIB)

/* NULL if there is no tool. */
static const struct tool *largest_tool(const struct toolset *toolset)
{
    const struct tool *largest = NULL;
    size_t most = 0;
    for (size_t i = 0; i < toolset->count; i++) {
        size_t size = tool_size(&toolset->tools[i]);
        if (size > most) {
            largest = &toolset->tools[i];
            most = size;
        }
    }
    return largest;
}

static void check_prompt_size(const struct config *config, const struct prompt *prompt,
                              struct problems *problems)
{
    const struct tool *largest = largest_tool(&prompt->toolset);
    size_t tokens = prompt->size / PROMPT_BYTES_PER_TOKEN;
    if (prompt_room(prompt, &config->model) < LEAST_ROOM)
        problems_add(problems,
                     "model: context-tokens: about %zu tokens of tools and prompt, and %d of "
                     "max-tokens, leave too little of %d; raise it and the server's "
                     "window to %zu, or give fewer tables explore, media and plan, which add tools "
                     "for each as query does not",
                     tokens, config->model.max_tokens, config->model.context_tokens,
                     2 * (tokens + LEAST_ROOM / PROMPT_BYTES_PER_TOKEN) +
                         (size_t)config->model.max_tokens);
    else if (largest != NULL && prompt->size > LARGE_PROMPT_SIZE)
        problems_warn(
            problems,
            "chat-connector: the tools add %zu KB to every request, and %s is the largest; "
            "expose fewer tables, or set visibility = hidden on columns",
            prompt->size / KIB, largest->definition.name);
}

static void check_tool_count(const struct llm *llm, const struct prompt *prompt,
                             struct problems *problems)
{
    size_t most = llm != NULL ? llm_limits(llm)->most_tools : 0;
    if (most > 0 && prompt->toolset.count > most)
        problems_warn(problems,
                      "chat-connector: there are %zu tools, and some servers refuse more than %zu; "
                      "use query for most tables, since it adds no tool for each",
                      prompt->toolset.count, most);
}

/* Roles enough to open every column that any role opens. */
static bool list_roles(const struct schema *schema, struct arena *arena, struct strings *roles_out)
{
    const char **roles = NULL;
    *roles_out = (struct strings){ 0 };
    for (size_t t = 0; t < schema->table_count; t++) {
        for (size_t c = 0; c < schema->tables[t]->column_count; c++) {
            struct strings exempt = schema->tables[t]->columns[c].read_exempt_roles;
            if (exempt.count == 0 || strings_overlap(exempt, *roles_out))
                continue;
            roles = arena_extend(arena, roles, roles_out->count, sizeof *roles);
            if (roles == NULL)
                return false;
            roles[roles_out->count++] = exempt.items[0];
            roles_out->items = roles;
        }
    }
    return true;
}

void prompt_check(const struct chat *chat, struct job *job, struct problems *problems)
{
    struct caller caller = { .user = "anyone" };
    const struct chat_request request = { chat, &caller, job, arena_new(PROMPT_MEMORY_LIMIT) };
    struct strings roles;
    struct prompt prompt;
    struct error err;
    if (request.arena == NULL || !list_roles(data_schema(chat->data), request.arena, &roles)) {
        problems_add_no_memory(problems);
    } else {
        bool built = prompt_build(&request, &prompt, &err);
        caller.roles = roles;
        if (built && (roles.count == 0 || prompt_build(&request, &prompt, &err))) {
            check_prompt_size(chat->config, &prompt, problems);
            check_tool_count(chat->llm, &prompt, problems);
        } else {
            problems_add(problems, "%s", err.message);
        }
    }
    arena_free(request.arena);
}
