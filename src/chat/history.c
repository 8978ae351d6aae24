#include "chat/history.h"

#include "base/clock.h"

#include <string.h>

bool history_add(struct history *history, struct arena *arena, struct llm_message message,
                 struct error *err)
{
    struct llm_message *messages =
        arena_extend(arena, history->messages, history->count, sizeof message);
    if (messages == NULL)
        return fail_memory(err);
    messages[history->count++] = message;
    history->messages = messages;
    return true;
}

/* `text` may be NULL for lack of memory. */
static bool add_text(struct history *history, struct arena *arena, enum llm_role role,
                     const char *text, struct error *err)
{
    if (text == NULL)
        return fail_memory(err);
    history->size += strlen(text);
    return history_add(history, arena, (struct llm_message){ .role = role, .text = text }, err);
}

static bool has_role(const struct db_value *row, const char *role)
{
    return row[MESSAGE_ROLE].data != NULL && text_same_nocase(row[MESSAGE_ROLE].data, role);
}

/* Rows of any other role are quoted, so that what they say carries no authority. */
static bool add_row(struct history *history, struct arena *arena, const struct db_value *row,
                    struct error *err)
{
    const char *content = row[MESSAGE_CONTENT].data;
    if (content == NULL || text_is_blank(content))
        return true;
    if (has_role(row, "user"))
        return add_text(history, arena, LLM_USER, content, err);
    if (has_role(row, "assistant"))
        return add_text(history, arena, LLM_ASSISTANT, content, err);
    const char *quoted = js_print(arena, js_string(content));
    const char *record =
        quoted != NULL ? arena_printf(arena, "[Record in this conversation: %s]", quoted) : NULL;
    return add_text(history, arena, LLM_USER, record, err);
}

/* How many of the rows, newest first, to send. An answer never goes without its question. */
static size_t count_kept(const struct db_rows *rows, size_t limit, size_t room)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count && i < limit; i++) {
        const struct db_value *row = &rows->values[i * rows->column_count];
        if (row[MESSAGE_CONTENT].size > room)
            break;
        room -= row[MESSAGE_CONTENT].size;
        if (has_role(row, "user") || (i + 1 == rows->count && !rows->more))
            kept = i + 1;
    }
    return kept;
}

bool history_load(const struct chat_request *request, const struct conversation *conversation,
                  const char *question, size_t room, struct history *history_out, struct error *err)
{
    struct arena *arena = request->arena;
    size_t limit = (size_t)request->chat->config->chat.history_limit;
    const struct page latest = { .limit = limit, .byte_budget = room + 1 };
    struct db_rows rows;
    if (!store_list_messages(request, conversation, latest, true, &rows, err))
        return false;
    size_t kept = count_kept(&rows, limit - 1, room);
    *history_out = (struct history){ .trimmed = kept < rows.count || rows.more };

    /* The note comes first, where it leaves the cached prefix alone for the rest of the day. */
    char today[CLOCK_TEXT_SIZE];
    clock_today_text(today);
    const char *note = arena_printf(
        arena, "[Today is %s.%s]", today,
        history_out->trimmed ? " Earlier messages of this conversation are left out." : "");
    if (!add_text(history_out, arena, LLM_USER, note, err))
        return false;
    while (kept-- > 0)
        if (!add_row(history_out, arena, &rows.values[kept * rows.column_count], err))
            return false;
    return add_text(history_out, arena, LLM_USER, question, err);
}
