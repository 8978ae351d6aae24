#include "chat/settle.h"

#include "chat/doubt.h"

#include <string.h>

static bool needs_lexicon(const struct config *config)
{
    for (size_t i = 0; i < config->connection_count; i++)
        if (config->connections[i].synonym_count > 0)
            return true;
    return !config->model.in_use;
}

/* The note goes just before the user's message, which stays the last. */
static bool remind_model(struct turn *turn, const char *question, struct error *err)
{
    struct arena *arena = turn->request->arena;
    struct history *history = &turn->history;
    const char *quoted = js_print(arena, js_string(question));
    const char *note =
        quoted != NULL
            ? arena_printf(arena, "[By the earlier messages, the question to answer next is: %s]",
                           quoted)
            : NULL;
    if (note == NULL)
        return fail_memory(err);
    if (!history_add(history, arena, history->messages[history->count - 1], err))
        return false;
    history->messages[history->count - 2].text = note;
    history->size += strlen(note);
    return true;
}

bool settle_question(struct turn *turn, struct error *err)
{
    const char *message = turn->question;
    const struct chat_request *request = turn->request;
    const struct config *config = request->chat->config;
    const struct data_access access = chat_access(request, FOR_MODEL);
    struct doubts doubts = { .question = message };
    struct lexicon *lexicon = arena_alloc(request->arena, sizeof *lexicon);
    if (lexicon == NULL)
        return fail_memory(err);
    if (needs_lexicon(config) && (!lexicon_for(&access, request->arena, lexicon, err) ||
                                  !doubts_find(request, lexicon, &turn->conversation, message,
                                               &turn->question_id, &doubts, err)))
        return false;
    turn->settled = (struct llm_question){ .lexicon = lexicon,
                                           .typed = message,
                                           .is_choice = doubts.is_choice,
                                           .settled = doubts.question,
                                           .max_turns = config->chat.max_tool_iterations };
    turn->question = doubts.question;
    if (doubts.clarification != NULL)
        turn_clarify(turn, json_object_get(doubts.clarification));
    bool model_would_guess = turn->history.trimmed && strcmp(doubts.question, message) != 0;
    return !model_would_guess || remind_model(turn, doubts.question, err);
}
