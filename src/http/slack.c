/* Slack's two routes. Slack waits three seconds, and plain CGI cannot work on after its response,
 * so whatever needs doing goes to a detached `tablechat slack`. */
#include "http/handlers.h"

#include "slack/detach.h"
#include "slack/ledger.h"
#include "slack/signature.h"

#include <errno.h>
#include <time.h>

bool read_from_slack(struct request *request, struct error *err)
{
    const struct config_slack *slack = &request->app->config->slack;
    if (!slack->is_present) {
        request_fail_no_route(err);
        error_detail(err, "the configuration has no slack section");
        return false;
    }
    struct slack_signed claimed = {
        .timestamp = request_variable(request, "HTTP_X_SLACK_REQUEST_TIMESTAMP"),
        .signature = request_variable(request, "HTTP_X_SLACK_SIGNATURE"),
    };
    /* An anonymous request is refused with its body unread. */
    if (claimed.signature != NULL && !request_read_bytes(request, err))
        return false;
    claimed.body = request->bytes.bytes;
    claimed.size = request->bytes.size;
    return slack_verify(request->chat.arena, slack->signing_secret, claimed, time(NULL), err);
}

static bool hand_over(const struct request *request, const char *kind, struct error *err)
{
    const struct config *config = request->app->config;
    const char *const argv[] = { config->slack.program, "-c", config->path, "slack", kind, NULL };
    /* Apache keeps a CGI request open for as long as anyone holds its standard error. */
    bool shares_stderr = request->gateway->fastcgi != NULL;
    return detach_run(argv, request->bytes.bytes, request->bytes.size, shares_stderr) ||
           fail_system(err, "start the program that answers Slack");
}

static bool acknowledge(struct request *request)
{
    response_send(request, 200, "text/plain", "", 0);
    return true;
}

static bool take_question(const struct request *request, const struct slack_delivery *question,
                          struct error *err)
{
    const struct ledger ledger = { request->chat.arena, request->app->config, question };
    bool first;
    if (!ledger_claim(&ledger, &first, err))
        return false;
    if (!first || hand_over(request, "event", err))
        return true;
    ledger_unclaim(&ledger);
    return false;
}

bool handle_slack_event(struct request *request, struct error *err)
{
    struct slack_delivery event;
    if (!slack_read_event(request->chat.arena, request->bytes.bytes, request->bytes.size, &event,
                          err))
        return false;
    if (event.kind == SLACK_CHALLENGE)
        return response_json(request, 200, js_object("challenge", js_string(event.text), NULL),
                             err);
    return (event.kind == SLACK_IGNORED || take_question(request, &event, err)) &&
           acknowledge(request);
}

bool handle_slack_click(struct request *request, struct error *err)
{
    struct slack_delivery click;
    return slack_read_click(request->chat.arena, request->bytes.bytes, request->bytes.size, &click,
                            err) &&
           (click.kind == SLACK_IGNORED || hand_over(request, "click", err)) &&
           acknowledge(request);
}
