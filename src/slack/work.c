#include "slack/work.h"

#include "base/clock.h"
#include "chat/registry.h"
#include "chat/store.h"
#include "slack/ledger.h"
#include "slack/reply.h"

#include <string.h>

struct work {
    const struct slack_delivery *delivery;
    struct ledger ledger;
    struct caller caller; /* zeroed until the person is admitted */
    struct chat_request request;
    struct event_sink sink;
    struct turn_outcome outcome;
};

static bool admit(struct work *work, const struct app *app, struct error *err)
{
    const struct slack_delivery *delivery = work->delivery;
    const struct config *config = app->config;
    const struct config_user *user = config_find_slack_user(config, delivery->user);
    if (user == NULL)
        return fail(err, ERROR_DENIED,
                    "Your Slack account has no access here. An administrator can add its ID, %s.",
                    delivery->user);
    work->caller = app_caller(app, user->name);
    if (!app_admits(app, &work->caller))
        return fail(err, ERROR_DENIED, "You have no role that admits you to this service.");
    if (!delivery->is_direct && !strings_contain(config->slack.channels, delivery->channel))
        return fail(err, ERROR_DENIED,
                    "Everyone here could read an answer, so I give none in this channel. Send me a "
                    "direct message, or have an administrator add its ID, %s.",
                    delivery->channel);
    if (strcmp(delivery->user, delivery->asker) != 0)
        return fail(err, ERROR_DENIED, "Only the person who asked can decide this.");
    return true;
}

static bool fail_decided(struct error *err)
{
    return fail(err, ERROR_NOT_FOUND, "This has been decided already, or has expired.");
}

/* The registry knows a proposal by its caller and conversation, so it would find nothing for anyone
 * but the asker, whatever the button said. */
static bool decide(const struct work *work, struct error *err)
{
    const struct slack_delivery *click = work->delivery;
    const struct decision decision = {
        click->kind == SLACK_APPROVAL,
        click->kind == SLACK_OVERSIZE_DENIAL ? SLACK_OVERSIZE_REASON : NULL,
    };
    struct ledger_entry entry;
    if (!ledger_find(&work->ledger, &work->caller, &entry, err))
        return false;
    if (entry.conversation_id == NULL)
        return fail_decided(err);
    if (registry_decide(work->request.chat->registry,
                        (struct binding){ &work->caller, entry.conversation_id }, click->text,
                        decision, work->request.arena, err))
        return true;
    return err->code == ERROR_NOT_FOUND ? fail_decided(err) : false;
}

static bool run_turn(struct work *work, const char *conversation_id, struct error *err)
{
    return turn_run(&work->request, conversation_id, work->delivery->text, work->sink,
                    &work->outcome, err);
}

static bool start_conversation(struct work *work, const struct ledger_entry *entry,
                               struct error *err)
{
    struct conversation conversation;
    if (!store_create(&work->request, NULL, &conversation, err))
        return false;
    if (ledger_save(&work->ledger, entry, conversation.id.data, err) &&
        run_turn(work, conversation.id.data, err))
        return true;
    struct error undeleted;
    if (!work->outcome.accepted && store_delete(&work->request, &conversation, &undeleted))
        ledger_forget(entry);
    return false;
}

static bool ask(struct work *work, struct error *err)
{
    struct ledger_entry entry;
    if (!ledger_lock(&work->ledger, &work->caller, &entry, err))
        return false;
    bool answered = entry.conversation_id != NULL && run_turn(work, entry.conversation_id, err);
    /* Its owner may have deleted the conversation in the page. */
    if (entry.conversation_id == NULL ||
        (!answered && !work->outcome.accepted && err->code == ERROR_NOT_FOUND))
        answered = start_conversation(work, &entry, err);
    ledger_unlock(&entry);
    return answered;
}

/* A clarification has ended its turn, so its card is claimed as a message is. */
static bool choose(struct work *work, struct error *err)
{
    bool first;
    if (!ledger_claim(&work->ledger, &first, err))
        return false;
    if (!first)
        return fail_decided(err);
    bool answered = ask(work, err);
    if (!work->outcome.accepted)
        ledger_unclaim(&work->ledger);
    return answered;
}

static bool act(struct work *work, const struct app *app, struct error *err)
{
    if (app == NULL)
        return fail(err, ERROR_UNAVAILABLE, "The service is unavailable. Its log says why.");
    work->ledger.config = app->config;
    work->request.chat = &app->chat;
    ledger_sweep(&work->ledger);
    if (!admit(work, app, err))
        return false;
    switch (work->delivery->kind) {
    case SLACK_QUESTION:
        return ask(work, err);
    case SLACK_CHOICE:
        return choose(work, err);
    default:
        return decide(work, err);
    }
}

static void log_work(const struct work *work, const struct error *err, int64_t started)
{
    static const char *const actions[] = { [SLACK_QUESTION] = "ask",
                                           [SLACK_CHOICE] = "choose",
                                           [SLACK_APPROVAL] = "approve",
                                           [SLACK_DENIAL] = "deny",
                                           [SLACK_OVERSIZE_DENIAL] = "deny" };
    bool our_fault = err != NULL && (err->code == ERROR_PROVIDER || err->code == ERROR_INTERNAL ||
                                     err->code == ERROR_UNAVAILABLE);
    struct log_line line;
    log_begin(&line, our_fault ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "slack", work->request.job->id);
    turn_log_caller(&line, &work->caller);
    log_text(&line, "slack-user", work->delivery->user);
    log_text(&line, "channel", work->delivery->channel);
    log_text(&line, "ts", work->delivery->ts);
    log_text(&line, "action", actions[work->delivery->kind]);
    log_number(&line, "ms", clock_ms() - started);
    if (work->outcome.accepted)
        turn_log_outcome(&line, &work->outcome);
    if (err != NULL)
        log_error(&line, err);
    log_end(&line);
}

bool slack_work(const struct slack_api *api, const struct app *app, struct job *job)
{
    int64_t started = clock_ms();
    struct slack_reply reply;
    struct work work = {
        .delivery = api->delivery,
        .ledger = { .arena = api->arena, .delivery = api->delivery },
        .request = { .caller = &work.caller, .job = job, .arena = api->arena },
        .sink = slack_reply_begin(&reply, api, job),
    };
    struct error err, undelivered;
    bool done = act(&work, app, &err);
    /* Only now is the thread free for the follow-up that this post invites. */
    bool told = work.outcome.accepted ? slack_reply_post(&reply, done ? NULL : &err, &undelivered)
                                      : done || slack_whisper(api, err.message, &undelivered);
    if (!told)
        slack_log_undelivered(job, &undelivered);
    log_work(&work, done ? NULL : &err, started);
    return done && told;
}
