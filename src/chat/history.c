#include "chat/history.h"

#include "base/clock.h"

#include <string.h>

/* A stored row that the model is sent. */
struct past_message {
    enum past_role { PAST_QUESTION, PAST_ANSWER, PAST_RECORD } role;
    const char *text;  /* or NULL */
    const char *shown; /* what else the answer showed, in words for the model; or NULL */
};

struct past {
    const struct past_message *messages; /* oldest first, and without the new question */
    size_t count;
};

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

static enum past_role role_of(const struct db_value *row)
{
    const char *role = row[MESSAGE_ROLE].data != NULL ? row[MESSAGE_ROLE].data : "";
    if (text_same_nocase(role, "user"))
        return PAST_QUESTION;
    return text_same_nocase(role, "assistant") ? PAST_ANSWER : PAST_RECORD;
}

/* Rows of any other role are quoted, so that what they say carries no authority. */
static bool add_past(struct history *history, struct arena *arena, const struct past_message *past,
                     struct error *err)
{
    if (past->shown != NULL && !add_text(history, arena, LLM_USER, past->shown, err))
        return false;
    if (past->text == NULL || text_is_blank(past->text))
        return true;
    if (past->role != PAST_RECORD)
        return add_text(history, arena, past->role == PAST_QUESTION ? LLM_USER : LLM_ASSISTANT,
                        past->text, err);
    const char *quoted = js_print(arena, js_string(past->text));
    const char *record =
        quoted != NULL ? arena_printf(arena, "[Record in this conversation: %s]", quoted) : NULL;
    return add_text(history, arena, LLM_USER, record, err);
}

static const char *describe_shown(const struct artifacts *artifacts, size_t room,
                                  struct arena *arena)
{
    const char *preview = artifacts_preview(artifacts, arena);
    if (preview == NULL)
        return NULL;
    if (strlen(preview) > room)
        return "[Record in this conversation: the next answer also showed results, which are left "
               "out here.]";
    return arena_printf(arena,
                        "[Record in this conversation of what the next answer showed, with only "
                        "the first rows of each result: %s]",
                        preview);
}

static bool read_artifacts(struct past_message *past, const struct db_value *stored, size_t room,
                           struct arena *arena, struct error *err)
{
    /* Parsed rows take many times their size, so they do not stay. */
    struct arena *scratch = arena_new(MIB);
    struct artifacts artifacts;
    bool read =
        scratch != NULL ? artifacts_from_value(stored, scratch, &artifacts, err) : fail_memory(err);
    if (read && artifacts.events != NULL) {
        past->shown = describe_shown(&artifacts, room, arena);
        read = past->shown != NULL || fail_memory(err);
    }
    arena_free(scratch);
    return read;
}

/* Chooses from `rows`, which are newest first. An answer never goes without its question. */
static bool choose_past(const struct db_rows *rows, size_t limit, size_t room, struct arena *arena,
                        struct past *chosen_out, struct error *err)
{
    struct past_message *end = arena_array(arena, rows->count, sizeof *end);
    if (end == NULL)
        return fail_memory(err);
    end += rows->count;
    size_t count = 0;
    for (size_t i = 0; i < rows->count && i < limit; i++) {
        const struct db_value *row = &rows->values[i * rows->column_count];
        const struct db_value *stored = &row[MESSAGE_ARTIFACTS];
        struct past_message *past = end - 1 - i;
        *past = (struct past_message){ .role = role_of(row), .text = row[MESSAGE_CONTENT].data };
        if (stored->size > 0 && !read_artifacts(past, stored, room / 2, arena, err))
            return false;
        size_t size = row[MESSAGE_CONTENT].size + (past->shown != NULL ? strlen(past->shown) : 0);
        if (size > room)
            break;
        room -= size;
        if (past->role == PAST_QUESTION || (i + 1 == rows->count && !rows->more))
            count = i + 1;
    }
    *chosen_out = (struct past){ end - count, count };
    return true;
}

bool history_load(const struct chat_request *request, const struct conversation *conversation,
                  const char *question, size_t room, struct history *history_out, struct error *err)
{
    struct arena *arena = request->arena;
    size_t limit = (size_t)request->chat->config->chat.history_limit;
    /* Artifacts are far larger than their previews, so the rows' budget is not the room. */
    const struct page latest = { .limit = limit, .byte_budget = room + 16 * ARTIFACTS_STORED_SIZE };
    struct db_rows rows;
    struct past past = { 0 };
    *history_out = (struct history){ 0 };
    if (!store_list_messages(request, conversation, latest, true, &rows, err) ||
        !choose_past(&rows, limit - 1, room, arena, &past, err))
        return false;
    history_out->trimmed = past.count < rows.count || rows.more;

    /* The note comes first, where it leaves the cached prefix alone for the rest of the day. */
    char today[CLOCK_TEXT_SIZE];
    clock_today_text(today);
    const char *note = arena_printf(
        arena, "[Today is %s.%s]", today,
        history_out->trimmed ? " Earlier messages of this conversation are left out." : "");
    if (!add_text(history_out, arena, LLM_USER, note, err))
        return false;
    for (size_t i = 0; i < past.count; i++)
        if (!add_past(history_out, arena, &past.messages[i], err))
            return false;
    return add_text(history_out, arena, LLM_USER, question, err);
}
