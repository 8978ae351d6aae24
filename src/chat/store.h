/* Conversations and their messages, in the admin's own pair of tables. Everything goes through
 * data/, so a conversation outside the caller's scope is ERROR_NOT_FOUND, exactly as an absent one.
 * Texts are valid UTF-8 with no NUL, and the request's arena owns every result. */
#ifndef CHAT_STORE_H
#define CHAT_STORE_H

#include "chat/artifacts.h"
#include "chat/chat.h"
#include "db/pool.h"

/* The columns of the rows that the lists return. A title, or artifacts, are NULL or empty where
 * there are none. */
enum { CONVERSATION_ID, CONVERSATION_TITLE };
enum { MESSAGE_ID, MESSAGE_ROLE, MESSAGE_CONTENT, MESSAGE_CREATED_AT, MESSAGE_ARTIFACTS };

/* Values are not cut: a page ends early after the row that passes `byte_budget`. */
struct page {
    size_t limit;
    size_t offset;
    size_t byte_budget;
    bool text_only; /* messages come without their artifacts */
};

struct conversation {
    struct db_value id;
    bool untitled;
    bool unsaved;
};

/* A conversation for one turn that no table ever holds: it has no messages, and keeps none. */
struct conversation store_unsaved(const struct chat_request *request);

/* `title` may be NULL. Too long a one is ERROR_TOO_LARGE. */
MUST_CHECK bool store_create(const struct chat_request *request, const char *title,
                             struct conversation *conversation_out, struct error *err);

/* `id` is outside text. */
MUST_CHECK bool store_find(const struct chat_request *request, const char *id,
                           struct conversation *conversation_out, struct error *err);

MUST_CHECK bool store_rename(const struct chat_request *request,
                             const struct conversation *conversation, const char *title,
                             struct error *err);

/* Deletes its messages too. */
MUST_CHECK bool store_delete(const struct chat_request *request,
                             const struct conversation *conversation, struct error *err);

/* Newest first. */
MUST_CHECK bool store_list_conversations(const struct chat_request *request, struct page page,
                                         struct db_rows *rows_out, struct error *err);

MUST_CHECK bool store_list_messages(const struct chat_request *request,
                                    const struct conversation *conversation, struct page page,
                                    bool newest_first, struct db_rows *rows_out, struct error *err);

/* The artifacts of the one answer that could hold the result whose id is the outside text
 * `result_id`. They are empty if there is no such answer. */
MUST_CHECK bool store_find_result(const struct chat_request *request,
                                  const struct conversation *conversation, const char *result_id,
                                  struct artifacts *artifacts_out, struct error *err);

/* Adds the user's row, and titles an untitled conversation from it. A question that its column
 * cannot hold is ERROR_TOO_LARGE. */
MUST_CHECK bool store_add_question(const struct chat_request *request,
                                   const struct conversation *conversation, const char *text,
                                   struct db_value *id_out, struct error *err);

struct reply {
    const char *role, *text;
    const struct artifacts *artifacts; /* or NULL */

    /* Set by store_add_reply() */
    struct db_value id;
    bool text_cut, artifacts_cut;
};

/* Whether the content column can hold all of `text`. */
bool store_holds_text(const struct chat_request *request, const char *text);

/* Whether an answer's events are stored, so that its results can be reopened and exported. */
bool store_keeps_events(const struct chat_request *request);

/* Adds a later row of the same turn, unless the question has been deleted meanwhile. What its
 * columns cannot hold is cut to fit. Artifacts never cost the row. */
MUST_CHECK bool store_add_reply(const struct chat_request *request,
                                const struct conversation *conversation,
                                const struct db_value *question_id, struct reply *reply,
                                struct error *err);

#endif
