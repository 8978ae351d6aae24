/* tablechat slack: acts on one request from Slack, whose body is on standard input. The responder
 * has checked its signature, and runs this detached. */
#include "cli/command.h"

#include "base/file.h"
#include "base/thread.h"
#include "http/request.h"
#include "http/stop.h"
#include "slack/work.h"

#include <string.h>
#include <unistd.h>

enum { CANCEL_REPEAT_MS = 100 };

struct stopper {
    struct job *job;
    int closing[2];
};

/* A stop signal cancels the turn, so that its card and its thread say what happened. */
static void *watch_for_stop(void *argument)
{
    const struct stopper *stopper = argument;
    struct pollfd watched[] = { { .fd = stopper->closing[0], .events = POLLIN }, stop_signal() };
    while (poll(watched, COUNT_OF(watched), -1) <= 0)
        continue;
    while (watched[0].revents == 0) {
        job_cancel(stopper->job, JOB_SHUTDOWN);
        poll(watched, 1, CANCEL_REPEAT_MS);
    }
    return NULL;
}

static enum exit_status work_watched(const struct slack_api *api, const struct app *app,
                                     struct job *job)
{
    struct stopper stopper = { .job = job };
    pthread_t watcher;
    if (!stop_install(false) || !file_pipe(stopper.closing) ||
        !thread_start(&watcher, watch_for_stop, &stopper))
        return command_refuse("could not start a thread");
    bool done = slack_work(api, app, job);
    close(stopper.closing[1]);
    pthread_join(watcher, NULL);
    close(stopper.closing[0]);
    return done ? EXIT_DONE : EXIT_REFUSED;
}

/* If the app does not load, its configuration may still be enough to tell the person so. */
static const struct config *load(const struct invocation *invocation, const struct app **app_out)
{
    struct problems problems = { .arena = invocation->arena };
    const struct config *config =
        config_load(invocation->arena, config_locate(invocation->config_path), &problems);
    unsigned flags = APP_NEEDS_MODEL | APP_USES_LOG | APP_CACHED_CATALOG;
    *app_out = config != NULL
                   ? app_open(invocation->arena, invocation->job, config, flags, &problems)
                   : NULL;
    app_log_problems(&problems, false);
    return config;
}

static enum exit_status handle(const struct invocation *invocation,
                               const struct slack_delivery *delivery)
{
    const struct app *app;
    const struct config *config = load(invocation, &app);
    if (config == NULL || config->slack.bot_token == NULL)
        return command_refuse("the configuration has no usable slack section");
    struct job posting;
    struct error err;
    if (!job_init(&posting, &err))
        return command_report(&err);
    const struct slack_api api = { invocation->arena, &config->slack, delivery,
                                   fetch_pool_new(invocation->arena, NULL), &posting };
    enum exit_status status =
        api.pool != NULL ? work_watched(&api, app, invocation->job) : command_no_memory();
    job_destroy(&posting);
    return status;
}

enum exit_status command_slack(const struct invocation *invocation)
{
    bool is_click = strcmp(invocation->operand, "click") == 0;
    if (!is_click && strcmp(invocation->operand, "event") != 0)
        return command_misused("slack takes event or click");
    struct buf body = { .arena = invocation->arena };
    if (!file_read_fd(STDIN_FILENO, REQUEST_MAX_BODY, &body))
        return command_refuse("could not read a request from standard input");
    struct slack_delivery delivery;
    struct error err;
    if (!(is_click ? slack_read_click : slack_read_event)(body.arena, body.bytes, body.size,
                                                          &delivery, &err))
        return command_report(&err);
    return delivery.kind >= SLACK_QUESTION ? handle(invocation, &delivery) : EXIT_DONE;
}
