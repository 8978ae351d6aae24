#include "slack/reply.h"

#include "slack/card.h"
#include "slack/evidence.h"
#include "slack/prose.h"

#include <string.h>

enum { REMARK_CHARS = 250 };

void slack_log_undelivered(const struct job *job, const struct error *err)
{
    struct log_line line;
    log_begin(&line, LOG_LEVEL_ERROR, "slack-post", job->id);
    log_error(&line, err);
    log_end(&line);
}

/* Puts "VERDICT by @asker. REMARK" in place of the buttons; `remark` may be NULL. */
static void close_card(const struct slack_reply *reply, const char *ts, struct json_object *blocks,
                       const char *verdict, bool by_asker, const char *remark)
{
    const struct slack_api *api = reply->api;
    struct rich card = card_without_buttons(api->arena, blocks);
    rich_add(&card, RICH_BOLD, verdict);
    if (by_asker) {
        rich_add(&card, RICH_PLAIN, " by ");
        rich_add_user(&card, api->delivery->asker);
    }
    rich_add(&card, RICH_PLAIN, remark != NULL ? ": " : ".");
    if (remark != NULL)
        rich_add(&card, RICH_PLAIN, rich_shorten(api->arena, remark, REMARK_CHARS));
    struct error err;
    if (ts != NULL && !slack_update(api, ts, verdict, &card, &err))
        slack_log_undelivered(reply->job, &err);
}

static void on_accepted(struct slack_reply *reply, struct json_object *data)
{
    (void)data;
    const struct slack_delivery *delivery = reply->api->delivery;
    if (delivery->kind == SLACK_CHOICE)
        close_card(reply, delivery->ts, delivery->blocks, "Chosen", true, delivery->text);
}

static void on_delta(struct slack_reply *reply, struct json_object *data)
{
    buf_add(&reply->text, js_member_text(data, "text"));
}

static void add_note(struct slack_reply *reply, const char *label, const char *text)
{
    rich_paragraph(&reply->evidence, RICH_ITALIC,
                   arena_printf(reply->api->arena, "%s: %s", label, text != NULL ? text : ""));
}

/* A step gets a line, unless its table or its question is about to show what came of it. */
static void on_tool(struct slack_reply *reply, struct json_object *data)
{
    const char *name = js_member_text(data, "name");
    const char *summary = js_member_text(data, "summary");
    buf_truncate(&reply->text, 0);
    if (!js_member_is(data, "phase", "result"))
        return;
    bool failed = summary != NULL && text_starts_with(summary, "Failed");
    if (failed || (!reply->awaits_result && strcmp(name, "ask_user") != 0))
        add_note(reply, name, summary);
    reply->awaits_result = false;
}

static void on_sql(struct slack_reply *reply, struct json_object *data)
{
    evidence_add_sql(&reply->evidence, data);
    reply->awaits_result = true;
}

static void on_result(struct slack_reply *reply, struct json_object *data)
{
    evidence_add_result(&reply->evidence, data);
}

static void on_chart(struct slack_reply *reply, struct json_object *data)
{
    add_note(reply, "A chart is not shown in Slack", js_member_text(data, "title"));
}

static void on_media(struct slack_reply *reply, struct json_object *data)
{
    add_note(reply, "Pictures are not shown in Slack", js_member_text(data, "toolName"));
}

static void on_clarification(struct slack_reply *reply, struct json_object *data)
{
    reply->clarification = js_own(reply->api->arena, json_object_get(data));
    reply->evidence.failed |= reply->clarification == NULL;
}

static void on_confirmation(struct slack_reply *reply, struct json_object *data)
{
    const struct slack_api *api = reply->api;
    struct error err;
    reply->card = card_for_proposal(api->arena, data, slack_buttons_id(api->arena, api->delivery));
    reply->card_is_query = js_member_is(data, "operation", "query");
    reply->card_ts = NULL;
    if (!slack_post(api, "Approval needed", &reply->card, &reply->card_ts, &err)) {
        slack_log_undelivered(reply->job, &err);
        job_cancel(reply->job, JOB_CLIENT_GONE);
    }
}

/* Only the asker can decide, and a click gives no reason of its own. An approved write is told of
 * with its outcome, so that it never waits for Slack. */
static void on_resolved(struct slack_reply *reply, struct json_object *data)
{
    const char *reason = js_member_text(data, "reason");
    bool was_clicked = reason == NULL || strcmp(reason, SLACK_OVERSIZE_REASON) == 0;
    if (!js_is_true(data, "approved"))
        close_card(reply, reply->card_ts, reply->card.blocks, "Denied", was_clicked,
                   was_clicked ? NULL : reason);
    else if (reply->card_is_query)
        close_card(reply, reply->card_ts, reply->card.blocks, "Approved", true, NULL);
}

static void on_written(struct slack_reply *reply, struct json_object *data)
{
    static const char said_already[] = "Approved, but ";
    size_t rows = (size_t)js_member_int(data, "affected");
    const char *outcome = js_member_text(data, "message");
    if (outcome == NULL)
        outcome = arena_printf(reply->api->arena, "%zu row%s written.", rows, text_plural(rows));
    else if (text_starts_with(outcome, said_already))
        outcome += strlen(said_already);
    close_card(reply, reply->card_ts, reply->card.blocks, "Approved", true, outcome);
}

static void on_done(struct slack_reply *reply, struct json_object *data)
{
    if (js_member_is(data, "stopReason", "truncated"))
        rich_paragraph(&reply->evidence, RICH_BOLD, "Warning: The answer is truncated.");
    evidence_add_warnings(&reply->evidence, data);
}

static void emit(void *reply, const char *event, struct json_object *data)
{
    static const struct {
        const char *event;
        void (*handle)(struct slack_reply *, struct json_object *);
    } handlers[] = {
        { "message-accepted", on_accepted },
        { "delta", on_delta },
        { "tool", on_tool },
        { "sql", on_sql },
        { "result", on_result },
        { "chart", on_chart },
        { "media", on_media },
        { "clarification", on_clarification },
        { "confirmation", on_confirmation },
        { "confirmation-resolved", on_resolved },
        { "write-result", on_written },
        { "done", on_done },
    };
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (strcmp(handlers[i].event, event) == 0)
            handlers[i].handle(reply, data);
}

struct event_sink slack_reply_begin(struct slack_reply *reply, const struct slack_api *api,
                                    struct job *job)
{
    *reply = (struct slack_reply){
        .api = api, .job = job, .text = { .arena = api->arena }, .evidence = { .arena = api->arena }
    };
    return (struct event_sink){ emit, reply, NULL };
}

static bool post_clarification(const struct slack_reply *reply, struct error *err)
{
    const struct slack_api *api = reply->api;
    struct rich message = { .arena = api->arena };
    struct rich card = card_for_clarification(api->arena, reply->clarification,
                                              slack_buttons_id(api->arena, api->delivery));
    rich_add_all(&message, &reply->evidence);
    rich_add_all(&message, &card);
    const char *ts;
    return slack_post(api, "A question for you", &message, &ts, err);
}

bool slack_reply_post(struct slack_reply *reply, const struct error *failure, struct error *err)
{
    if (failure == NULL && reply->clarification != NULL)
        return post_clarification(reply, err);
    struct rich message = { .arena = reply->api->arena };
    if (failure != NULL) {
        rich_add(&message, RICH_BOLD, "No answer: ");
        rich_add(&message, RICH_PLAIN, failure->message);
    } else {
        prose_add(&message, buf_text(&reply->text));
        if (message.blocks == NULL)
            rich_add(&message, RICH_ITALIC, "The model wrote no answer.");
    }
    rich_add_all(&message, &reply->evidence);
    const char *ts;
    return slack_post(reply->api, failure != NULL ? "No answer" : "Answered", &message, &ts, err);
}
