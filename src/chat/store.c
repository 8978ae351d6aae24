#include "chat/store.h"

#include "base/buf.h"
#include "data/value.h"
#include "data/view.h"
#include "data/write.h"
#include "schema/validation.h"

#include <string.h>

enum { TITLE_CHARS = 60, MAX_TITLE_CHARS = 500, MESSAGE_FIELD_COUNT = 5 };

static const struct chat_pair *pair_of(const struct chat_request *request)
{
    return &data_schema(request->chat->data)->chat;
}

static bool fail_not_found(struct error *err)
{
    return fail(err, ERROR_NOT_FOUND, "There is no such conversation.");
}

static bool read_rows(const struct chat_request *request, const struct read_intent *intent,
                      struct db_rows *rows_out, struct error *err)
{
    const struct data_access access = chat_access(request, FOR_CHAT_STORE);
    return data_read(&access, intent, request->arena, rows_out, err);
}

static bool write_rows(const struct chat_request *request, struct write *writes, size_t count,
                       struct error *err)
{
    const struct data_access access = chat_access(request, FOR_CHAT_STORE);
    if (data_write(&access, writes, count, request->arena, err))
        return true;
    return err->code == ERROR_NOT_FOUND ? fail_not_found(err) : false;
}

static bool check_size(const struct column *column, const char *what, const struct db_value *value,
                       struct error *err)
{
    return data_value_fits(column, value, err) ||
           fail(err, ERROR_TOO_LARGE, "The %s is too long to store: %s", what, err->message);
}

/* The longest start of `text` that the column can hold. */
static bool cut_to_fit(struct arena *arena, const struct column *column, const char *text,
                       struct db_value *value_out, struct error *err)
{
    *value_out = value_of_text(text);
    if (data_value_fits(column, value_out, err))
        return true;
    size_t size = value_out->size;
    size_t fitting = 0;
    size_t too_many = text_chars(text, size);
    while (too_many - fitting > 1) {
        size_t middle = fitting + (too_many - fitting) / 2;
        value_out->size = text_prefix_size(text, size, middle);
        if (data_value_fits(column, value_out, err))
            fitting = middle;
        else
            too_many = middle;
    }
    *value_out = value_of_text(arena_copy(arena, text, text_prefix_size(text, size, fitting)));
    return value_out->data != NULL || fail_memory(err);
}

static bool title_field(const struct chat_pair *pair, const char *title, struct field *field_out,
                        struct error *err)
{
    *field_out = (struct field){ pair->title, value_of_text(title) };
    if (pair->title == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "Conversations have no titles here.");
    if (text_chars(title, field_out->value.size) > MAX_TITLE_CHARS)
        return fail(err, ERROR_TOO_LARGE, "A title can have at most %d characters.",
                    MAX_TITLE_CHARS);
    return check_size(pair->title, "title", &field_out->value, err);
}

bool store_create(const struct chat_request *request, const char *title,
                  struct conversation *conversation_out, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    struct field field;
    struct write insert = { .op = WRITE_INSERT, .table = pair->conversations, .fields = &field };
    if (title != NULL || (pair->title != NULL && !pair->title->db->nullable)) {
        if (!title_field(pair, title != NULL ? title : "", &field, err))
            return false;
        insert.field_count = 1;
    }
    if (!write_rows(request, &insert, 1, err))
        return false;
    *conversation_out = (struct conversation){ .id = *insert.key,
                                               .untitled = pair->title != NULL && title == NULL };
    return true;
}

struct conversation store_unsaved(const struct chat_request *request)
{
    return (struct conversation){ .id = value_of_text(request->job->id), .unsaved = true };
}

/* The id holds the place of a column that is not read, so that rows have one shape. */
static void clear_column(struct db_rows *rows, size_t column)
{
    for (size_t i = 0; i < rows->count; i++)
        rows->values[i * rows->column_count + column] = value_of_text(NULL);
}

static bool read_conversations(const struct chat_request *request, struct filters filters,
                               struct page page, struct db_rows *rows_out, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    const struct column *columns[] = {
        [CONVERSATION_ID] = pair->conversation_id,
        [CONVERSATION_TITLE] = pair->title != NULL ? pair->title : pair->conversation_id,
    };
    const struct read_intent intent = { .table = pair->conversations,
                                        .columns = columns,
                                        .column_count = COUNT_OF(columns),
                                        .filters = filters,
                                        .order.descending = true,
                                        .limit = page.limit,
                                        .offset = page.offset,
                                        .byte_budget = page.byte_budget };
    if (!read_rows(request, &intent, rows_out, err))
        return false;
    if (pair->title == NULL)
        clear_column(rows_out, CONVERSATION_TITLE);
    return true;
}

bool store_list_conversations(const struct chat_request *request, struct page page,
                              struct db_rows *rows_out, struct error *err)
{
    return read_conversations(request, (struct filters){ 0 }, page, rows_out, err);
}

bool store_find(const struct chat_request *request, const char *id,
                struct conversation *conversation_out, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    struct db_value key;
    if (!db_value_parse(request->arena, pair->conversation_id->db, id, &key, err))
        return err->code == ERROR_INVALID_REQUEST ? fail_not_found(err) : false;
    const struct filter same_id = { pair->conversation_id, FILTER_EQ, &key, 1 };
    struct db_rows rows;
    if (!read_conversations(request, (struct filters){ &same_id, 1 }, (struct page){ .limit = 1 },
                            &rows, err))
        return false;
    if (rows.count == 0)
        return fail_not_found(err);
    *conversation_out =
        (struct conversation){ .id = rows.values[CONVERSATION_ID],
                               .untitled = pair->title != NULL &&
                                           rows.values[CONVERSATION_TITLE].size == 0 };
    return true;
}

/* A write to the conversation's own row; `filter` is storage for it. */
static struct write on_conversation(const struct chat_pair *pair, enum write_op op,
                                    const struct conversation *conversation, struct filter *filter)
{
    *filter = (struct filter){ pair->conversation_id, FILTER_EQ, &conversation->id, 1 };
    return (struct write){ .op = op, .table = pair->conversations, .filters = { filter, 1 } };
}

bool store_rename(const struct chat_request *request, const struct conversation *conversation,
                  const char *title, struct error *err)
{
    struct filter same_id;
    struct field field;
    struct write update = on_conversation(pair_of(request), WRITE_UPDATE, conversation, &same_id);
    update.fields = &field;
    update.field_count = 1;
    return title_field(pair_of(request), title, &field, err) &&
           write_rows(request, &update, 1, err);
}

bool store_delete(const struct chat_request *request, const struct conversation *conversation,
                  struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    const struct filter its_messages = { pair->conversation_fk, FILTER_EQ, &conversation->id, 1 };
    struct filter same_id[2];
    struct write writes[] = {
        on_conversation(pair, WRITE_HOLD, conversation, &same_id[0]),
        { .op = WRITE_DELETE,
          .table = pair->messages,
          .filters = { &its_messages, 1 },
          .may_match_none = true },
        on_conversation(pair, WRITE_DELETE, conversation, &same_id[1]),
    };
    /* A conversation that can be brought back keeps its messages. */
    if (pair->conversations->soft_delete != NULL && pair->messages->soft_delete == NULL)
        return write_rows(request, &writes[2], 1, err);
    return write_rows(request, writes, COUNT_OF(writes), err);
}

/* `intent` gives the filters, the order and the page. */
static bool read_messages(const struct chat_request *request, struct read_intent intent,
                          bool text_only, struct db_rows *rows_out, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    bool with_artifacts = pair->artifacts != NULL && !text_only;
    const struct column *columns[] = {
        [MESSAGE_ID] = pair->message_id,
        [MESSAGE_ROLE] = pair->role,
        [MESSAGE_CONTENT] = pair->content,
        [MESSAGE_CREATED_AT] = pair->created_at,
        [MESSAGE_ARTIFACTS] = with_artifacts ? pair->artifacts : pair->message_id,
    };
    intent.table = pair->messages;
    intent.columns = columns;
    intent.column_count = COUNT_OF(columns);
    if (!read_rows(request, &intent, rows_out, err))
        return false;
    if (!with_artifacts)
        clear_column(rows_out, MESSAGE_ARTIFACTS);
    return true;
}

bool store_list_messages(const struct chat_request *request,
                         const struct conversation *conversation, struct page page,
                         bool newest_first, struct db_rows *rows_out, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    const struct filter its_messages = { pair->conversation_fk, FILTER_EQ, &conversation->id, 1 };
    const struct read_intent intent = { .filters = { &its_messages, 1 },
                                        .order = { pair->created_at, newest_first },
                                        .limit = page.limit,
                                        .offset = page.offset,
                                        .byte_budget = page.byte_budget };
    *rows_out = (struct db_rows){ 0 };
    return conversation->unsaved || read_messages(request, intent, page.text_only, rows_out, err);
}

bool store_find_result(const struct chat_request *request, const struct conversation *conversation,
                       const char *result_id, struct artifacts *artifacts_out, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    const char *question = artifacts_question_id(request->arena, result_id);
    const struct db_value assistant = value_of_text("assistant");
    struct db_value question_id;
    *artifacts_out = (struct artifacts){ 0 };
    if (conversation->unsaved)
        return true;
    if (question == NULL)
        return fail_memory(err);
    if (!db_value_parse(request->arena, pair->message_id->db, question, &question_id, err))
        return err->code == ERROR_INVALID_REQUEST;
    const struct filter later_answers[] = {
        { pair->conversation_fk, FILTER_EQ, &conversation->id, 1 },
        { pair->message_id, FILTER_GT, &question_id, 1 },
        { pair->role, FILTER_EQ, &assistant, 1 },
    };
    const struct read_intent first = { .filters = { later_answers, COUNT_OF(later_answers) },
                                       .limit = 1 };
    struct db_rows rows;
    return read_messages(request, first, false, &rows, err) &&
           (rows.count == 0 || artifacts_from_value(&rows.values[MESSAGE_ARTIFACTS], request->arena,
                                                    artifacts_out, err));
}

static bool insert_message(const struct chat_request *request,
                           const struct conversation *conversation, const char *role,
                           struct db_value content, struct db_value artifacts,
                           struct write *write_out, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    struct field *fields = arena_array(request->arena, MESSAGE_FIELD_COUNT, sizeof *fields);
    size_t count = 0;
    if (fields == NULL)
        return fail_memory(err);
    fields[count++] = (struct field){ pair->conversation_fk, conversation->id };
    fields[count++] = (struct field){ pair->role, value_of_text(role) };
    fields[count++] = (struct field){ pair->content, content };
    if (artifacts.type != DB_NULL)
        fields[count++] = (struct field){ pair->artifacts, artifacts };
    if (pair->created_at->populate == POPULATE_NOTHING) {
        fields[count].column = pair->created_at;
        if (!value_of_now(request->arena, pair->created_at->db, &fields[count++].value, err))
            return false;
    }
    *write_out = (struct write){
        .op = WRITE_INSERT, .table = pair->messages, .fields = fields, .field_count = count
    };
    return true;
}

/* The start of the question, on one line. */
static const char *title_from(struct arena *arena, const char *question)
{
    static const char space[] = " \t\n\v\f\r";
    struct buf title = { .arena = arena };
    question += strspn(question, space);
    while (*question != '\0' && !title.failed &&
           text_chars(title.bytes, title.size) <= TITLE_CHARS) {
        size_t word = strcspn(question, space);
        if (title.size > 0)
            buf_add_char(&title, ' ');
        buf_add_bytes(&title, question, text_prefix_size(question, word, TITLE_CHARS + 1));
        question += word + strspn(question + word, space);
    }
    if (text_chars(title.bytes, title.size) > TITLE_CHARS) {
        buf_truncate(&title, text_prefix_size(title.bytes, title.size, TITLE_CHARS - 3));
        buf_add(&title, "...");
    }
    return buf_text(&title);
}

bool store_add_question(const struct chat_request *request, const struct conversation *conversation,
                        const char *text, struct db_value *id_out, struct error *err)
{
    if (conversation->unsaved) {
        *id_out = value_of_text("1");
        return true;
    }
    const struct chat_pair *pair = pair_of(request);
    const struct db_value content = value_of_text(text);
    struct filter same_id;
    struct field title = { .column = pair->title };
    struct write writes[2] = { on_conversation(pair, WRITE_HOLD, conversation, &same_id) };
    /* A title in the clear would give away the start of an encrypted question. */
    if (conversation->untitled &&
        (pair->content->encryption == NULL || pair->title->encryption != NULL)) {
        const char *start = title_from(request->arena, text);
        if (start == NULL)
            return fail_memory(err);
        if (!cut_to_fit(request->arena, pair->title, start, &title.value, err))
            return false;
    }
    /* A title of our own making is never worth refusing the question for. */
    if (title.value.size > 0 && view_allows(pair->conversations, ACTION_UPDATE) &&
        validation_check(pair->title, &title.value, err)) {
        writes[0].op = WRITE_UPDATE;
        writes[0].fields = &title;
        writes[0].field_count = 1;
    }
    if (!check_size(pair->content, "question", &content, err) ||
        !insert_message(request, conversation, "user", content, value_of_text(NULL), &writes[1],
                        err) ||
        !write_rows(request, writes, COUNT_OF(writes), err))
        return false;
    *id_out = *writes[1].key;
    return true;
}

static bool write_reply(const struct chat_request *request, const struct conversation *conversation,
                        const struct db_value *question_id, struct reply *reply,
                        struct db_value artifacts, struct error *err)
{
    const struct chat_pair *pair = pair_of(request);
    /* SQLite can give a deleted conversation's id to a new one, so that id alone proves nothing. */
    const struct filter the_question[] = {
        { pair->message_id, FILTER_EQ, question_id, 1 },
        { pair->conversation_fk, FILTER_EQ, &conversation->id, 1 },
    };
    struct filter same_id;
    struct write writes[3] = {
        on_conversation(pair, WRITE_HOLD, conversation, &same_id),
        { .op = WRITE_HOLD,
          .table = pair->messages,
          .filters = { the_question, COUNT_OF(the_question) } },
    };
    struct db_value content;
    if (!cut_to_fit(request->arena, pair->content, reply->text, &content, err) ||
        !insert_message(request, conversation, reply->role, content, artifacts, &writes[2], err) ||
        !write_rows(request, writes, COUNT_OF(writes), err))
        return false;
    reply->id = *writes[2].key;
    reply->text_cut = content.size < strlen(reply->text);
    return true;
}

bool store_holds_text(const struct chat_request *request, const char *text)
{
    const struct db_value value = value_of_text(text);
    struct error unused;
    return data_value_fits(pair_of(request)->content, &value, &unused);
}

bool store_keeps_events(const struct chat_request *request)
{
    const struct chat_pair *pair = pair_of(request);
    /* In the clear, they would give away an encrypted answer. */
    return pair->artifacts != NULL &&
           (pair->content->encryption == NULL || pair->artifacts->encryption != NULL);
}

static bool artifacts_of(const struct chat_request *request, struct reply *reply,
                         struct db_value *value_out, struct error *err)
{
    struct artifacts kept = *reply->artifacts;
    if (kept.events != NULL && !store_keeps_events(request)) {
        kept.events = NULL;
        kept.incomplete = true;
    }
    if (!artifacts_to_value(&kept, pair_of(request)->artifacts, request->arena, value_out,
                            &reply->artifacts_cut, err))
        return false;
    reply->artifacts_cut |= kept.incomplete;
    return true;
}

bool store_add_reply(const struct chat_request *request, const struct conversation *conversation,
                     const struct db_value *question_id, struct reply *reply, struct error *err)
{
    if (conversation->unsaved) {
        reply->id = value_of_text("2");
        return true;
    }
    const struct db_value none = value_of_text(NULL);
    struct db_value artifacts = none;
    reply->artifacts_cut = false;
    if (pair_of(request)->artifacts != NULL && reply->artifacts != NULL &&
        !artifacts_of(request, reply, &artifacts, err))
        return false;
    if (write_reply(request, conversation, question_id, reply, artifacts, err))
        return true;
    /* A database has limits that its catalog does not tell, such as the size of a packet. */
    if (artifacts.type == DB_NULL || err->code == ERROR_NOT_FOUND ||
        err->code == ERROR_OUTCOME_UNKNOWN)
        return false;
    struct log_line line;
    log_begin(&line, LOG_LEVEL_WARNING, "artifacts-not-stored", request->job->id);
    log_error(&line, err);
    log_end(&line);
    reply->artifacts_cut = true;
    return write_reply(request, conversation, question_id, reply, none, err);
}
