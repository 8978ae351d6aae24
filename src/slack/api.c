#include "slack/api.h"

#include "base/clock.h"

#include <string.h>

#define REPLY_LIMIT MIB

enum {
    TRY_SECONDS = 30,
    MOST_FAULTS = 4,
    FIRST_PAUSE_MS = 500,
    PACE_MS = 1000, /* a channel takes about one message a second */
    PATIENCE_MS = 5 * 60 * 1000,
};

enum verdict { ACCEPTED, LIMITED, PASSING_FAULT, REFUSED };

struct attempt {
    struct buf body;
    struct fetch_response response;
    struct json_object *reply; /* or NULL */
};

static bool try_once(const struct slack_api *api, const char *method, const char *json,
                     struct attempt *attempt_out, struct error *err)
{
    *attempt_out = (struct attempt){ .body = { .arena = api->arena } };
    const char *headers[] = {
        arena_printf(api->arena, "Authorization: Bearer %s", api->config->bot_token),
        "Content-Type: application/json; charset=utf-8",
    };
    const struct fetch_request request = {
        .url = arena_printf(api->arena, "%s/%s", api->config->base_url, method),
        .headers = { headers, COUNT_OF(headers) },
        .body = json,
        .timeout = TRY_SECONDS,
        .time_limit = TRY_SECONDS,
        .size_limit = REPLY_LIMIT,
        .on_body = fetch_gather,
        .context = &attempt_out->body,
    };
    if (json == NULL || headers[0] == NULL || request.url == NULL)
        return fail_memory(err);
    if (!fetch_post(api->pool, api->job, &request, api->arena, &attempt_out->response, err))
        return false;
    struct error unreadable;
    if (attempt_out->body.size == 0 ||
        !js_parse_object(api->arena, "It", attempt_out->body.bytes, attempt_out->body.size,
                         &attempt_out->reply, &unreadable))
        attempt_out->reply = NULL;
    return true;
}

/* Slack refuses with status 200 too. A fault may come after a post was made, so trying again can
 * repeat it; that is better than losing it. */
static enum verdict judge(const struct attempt *attempt)
{
    static const char *const limits[] = { "ratelimited", "rate_limited" };
    static const char *const faults[] = { "service_unavailable", "internal_error", "fatal_error" };
    const struct fetch_response *response = &attempt->response;
    const char *code = js_member_text(attempt->reply, "error");
    if (js_is_true(attempt->reply, "ok"))
        return ACCEPTED;
    if (response->status == 429 || (code != NULL && strings_contain(STRINGS_OF(limits), code)))
        return LIMITED;
    if (response->outcome == FETCH_UNREACHABLE || response->outcome == FETCH_SILENT ||
        response->outcome == FETCH_CUT || response->status >= 500 ||
        (code != NULL && strings_contain(STRINGS_OF(faults), code)))
        return PASSING_FAULT;
    return REFUSED;
}

static bool fail_call(const char *method, const struct attempt *attempt, struct error *err)
{
    const char *code = js_member_text(attempt->reply, "error");
    error_set(err, ERROR_UNAVAILABLE, "Slack did not take a message.");
    error_detail(err, "%s: status %d %s", method, attempt->response.status,
                 code != NULL ? code : attempt->response.cause);
    return false;
}

/* Takes `arguments`, and adds the channel to them. */
static bool call(const struct slack_api *api, const char *method, struct json_object *arguments,
                 struct json_object **reply_out, struct error *err)
{
    const char *json =
        js_print(api->arena, js_with(arguments, "channel", js_string(api->delivery->channel)));
    int64_t deadline = clock_ms() + PATIENCE_MS;
    for (int faults = 0;;) {
        struct attempt attempt;
        if (!try_once(api, method, json, &attempt, err))
            return false;
        enum verdict verdict = judge(&attempt);
        *reply_out = attempt.reply;
        if (verdict == ACCEPTED)
            return true;
        int64_t asked = fetch_retry_after_ms(&attempt.response);
        int64_t pause = verdict == LIMITED ? PACE_MS : (int64_t)FIRST_PAUSE_MS << faults++;
        pause = asked > pause ? asked : pause;
        if (verdict == REFUSED || faults == MOST_FAULTS || pause > deadline - clock_ms())
            return fail_call(method, &attempt, err);
        if (!job_sleep(api->job, pause, err))
            return false;
    }
}

static struct json_object *message(const char *notice, const struct rich *rich, size_t first,
                                   size_t end)
{
    return js_object("text", js_string(notice), "blocks", rich_slice(rich, first, end), NULL);
}

bool slack_post(const struct slack_api *api, const char *notice, const struct rich *rich,
                const char **ts_out, struct error *err)
{
    size_t first = 0;
    do {
        size_t end = rich_message_end(rich, first);
        struct json_object *arguments = message(notice, rich, first, end);
        arguments = js_with(arguments, "thread_ts", js_string(api->delivery->thread));
        arguments = js_with(arguments, "unfurl_links", js_bool(false));
        arguments = js_with(arguments, "unfurl_media", js_bool(false));
        struct json_object *reply;
        if (!call(api, "chat.postMessage", arguments, &reply, err))
            return false;
        *ts_out = js_member_text(reply, "ts");
        first = end;
    } while (first < js_count(rich->blocks) && job_sleep(api->job, PACE_MS, err));
    return first == js_count(rich->blocks);
}

bool slack_update(const struct slack_api *api, const char *ts, const char *notice,
                  const struct rich *rich, struct error *err)
{
    struct json_object *reply;
    struct json_object *arguments = message(notice, rich, 0, js_count(rich->blocks));
    return call(api, "chat.update", js_with(arguments, "ts", js_string(ts)), &reply, err);
}

bool slack_whisper(const struct slack_api *api, const char *text, struct error *err)
{
    const struct slack_delivery *delivery = api->delivery;
    struct rich rich = { .arena = api->arena };
    rich_add(&rich, RICH_PLAIN, text);
    struct json_object *arguments =
        js_with(message("Only for you", &rich, 0, js_count(rich.blocks)), "user",
                js_string(delivery->user));
    /* In a thread that has no reply yet, Slack would not show it. */
    if (strcmp(delivery->thread, delivery->ts) != 0)
        arguments = js_with(arguments, "thread_ts", js_string(delivery->thread));
    struct json_object *reply;
    return call(api, "chat.postEphemeral", arguments, &reply, err);
}
