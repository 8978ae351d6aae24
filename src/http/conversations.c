/* The routes under /conversations. */
#include "http/handlers.h"

#include "chat/store.h"
#include "data/value_json.h"
#include "http/sse.h"

#define PAGE_BYTE_BUDGET (8 * MIB)

enum { MAX_PAGE_SIZE = 1000, CONVERSATIONS_PAGE_SIZE = 100 };

static bool read_page(const struct request *request, size_t default_limit, struct page *page_out,
                      struct error *err)
{
    *page_out = (struct page){ .limit = default_limit, .byte_budget = PAGE_BYTE_BUDGET };
    return request_query_number(request, "limit", 1, MAX_PAGE_SIZE, &page_out->limit, err) &&
           request_query_number(request, "offset", 0, INT32_MAX, &page_out->offset, err);
}

/* A blank title is no title. */
static bool read_title(const struct request *request, const char **title_out, struct error *err)
{
    if (!request_body_text(request, "title", title_out, err))
        return false;
    if (*title_out != NULL && text_is_blank(*title_out))
        *title_out = NULL;
    return true;
}

static bool find_conversation(const struct request *request, struct conversation *conversation_out,
                              struct error *err)
{
    return store_find(&request->chat, request->parameters[0], conversation_out, err);
}

static bool send_list(struct request *request, const char *name, const struct db_rows *rows,
                      struct json_object *(*to_json)(const struct db_value *row), struct error *err)
{
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; i < rows->count; i++)
        list = js_append(list, to_json(&rows->values[i * rows->column_count]));
    request->outcome.rows = rows->count;
    return response_json(request, 200, js_object(name, list, "hasMore", js_bool(rows->more), NULL),
                         err);
}

static struct json_object *conversation_to_json(const struct db_value *row)
{
    const struct db_value *title = &row[CONVERSATION_TITLE];
    return js_object("id", value_to_json(&row[CONVERSATION_ID]), "title",
                     title->size > 0 ? value_to_json(title) : JS_NULL, NULL);
}

static struct json_object *with_artifacts(struct json_object *message,
                                          const struct db_value *stored)
{
    struct arena *arena = arena_new(MIB);
    struct artifacts artifacts;
    struct error err;
    if (arena == NULL || !artifacts_from_value(stored, arena, &artifacts, &err)) {
        message = js_with(message, "artifacts", NULL);
    } else {
        /* Parsed rows take dozens of times their size, and a page has those of many answers. */
        if (artifacts.events != NULL)
            message = js_with(message, "artifacts", js_verbatim(js_text(artifacts.events)));
        if (artifacts.incomplete)
            message = js_with(message, "artifactsIncomplete", js_bool(true));
        message = artifacts_with_ending(&artifacts, message);
    }
    arena_free(arena);
    return message;
}

static struct json_object *message_to_json(const struct db_value *row)
{
    struct json_object *message =
        js_object("id", value_to_json(&row[MESSAGE_ID]), "role", value_to_json(&row[MESSAGE_ROLE]),
                  "content", value_to_json(&row[MESSAGE_CONTENT]), "createdAt",
                  value_to_json(&row[MESSAGE_CREATED_AT]), NULL);
    return row[MESSAGE_ARTIFACTS].size > 0 ? with_artifacts(message, &row[MESSAGE_ARTIFACTS])
                                           : message;
}

bool handle_list_conversations(struct request *request, struct error *err)
{
    struct page page;
    struct db_rows rows;
    return read_page(request, CONVERSATIONS_PAGE_SIZE, &page, err) &&
           store_list_conversations(&request->chat, page, &rows, err) &&
           send_list(request, "conversations", &rows, conversation_to_json, err);
}

bool handle_create_conversation(struct request *request, struct error *err)
{
    const char *title;
    struct conversation conversation;
    return read_title(request, &title, err) &&
           store_create(&request->chat, title, &conversation, err) &&
           response_json(request, 200, js_object("id", value_to_json(&conversation.id), NULL), err);
}

bool handle_rename_conversation(struct request *request, struct error *err)
{
    const char *title;
    struct conversation conversation;
    if (!read_title(request, &title, err))
        return false;
    if (title == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "The body needs a \"title\" that is not blank.");
    if (!find_conversation(request, &conversation, err) ||
        !store_rename(&request->chat, &conversation, title, err))
        return false;
    return response_json(
        request, 200,
        js_object("id", value_to_json(&conversation.id), "title", js_string(title), NULL), err);
}

bool handle_delete_conversation(struct request *request, struct error *err)
{
    struct conversation conversation;
    if (!find_conversation(request, &conversation, err) ||
        !store_delete(&request->chat, &conversation, err))
        return false;
    response_send(request, 204, NULL, NULL, 0);
    return true;
}

bool handle_list_messages(struct request *request, struct error *err)
{
    struct page page;
    struct conversation conversation;
    struct db_rows rows;
    return read_page(request, MAX_PAGE_SIZE, &page, err) &&
           find_conversation(request, &conversation, err) &&
           store_list_messages(&request->chat, &conversation, page, false, &rows, err) &&
           send_list(request, "messages", &rows, message_to_json, err);
}

bool handle_question(struct request *request, struct error *err)
{
    const char *question;
    struct sse stream;
    if (!request_body_text(request, "content", &question, err))
        return false;
    if (question == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "The body needs the question as \"content\".");
    if (!sse_open(&stream, request, err))
        return false;
    bool answered = turn_run(&request->chat, request->parameters[0], question, sse_sink(&stream),
                             &request->outcome, err);
    sse_close(&stream);
    return answered;
}
