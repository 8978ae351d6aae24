#include "cli/visit.h"

#include "base/text.h"
#include "base/clock.h"
#include "base/crypto.h"
#include "base/js.h"

#include <curl/curl.h>
#include <string.h>

enum { TIME_LIMIT_SECONDS = 40 };

static void drop_url(void *url)
{
    curl_url_cleanup(url);
}

static char *url_part(struct arena *arena, CURLU *url, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    curl_url_get(url, part, &text, flags);
    return arena_own(arena, text, curl_free);
}

static const char *without_last_slashes(char *text)
{
    for (size_t size = text != NULL ? strlen(text) : 0; size > 0 && text[size - 1] == '/';)
        text[--size] = '\0';
    return text;
}

/* The address may come from a browser's bar, with the page's own fragment. */
static bool read_url(struct visitor *visitor, const char *text, struct error *err)
{
    struct arena *arena = visitor->invocation->arena;
    CURLU *url = arena_own(arena, curl_url(), drop_url);
    char *address = arena_copy(arena, text, strcspn(text, "?#"));
    if (url == NULL || address == NULL)
        return fail_memory(err);
    bool is_web = text_starts_nocase(text, "http://") || text_starts_nocase(text, "https://");
    if (is_web && curl_url_set(url, CURLUPART_URL, address, 0) == CURLUE_OK)
        visitor->mount =
            without_last_slashes(url_part(arena, url, CURLUPART_PATH, CURLU_URLDECODE));
    if (visitor->mount == NULL)
        return fail(err, ERROR_INVALID_REQUEST,
                    "doctor needs the address of the page, as in: tablechat doctor "
                    "https://example.com/chat/");
    if (url_part(arena, url, CURLUPART_USER, 0) != NULL)
        return fail(err, ERROR_INVALID_REQUEST,
                    "take the name and password out of the address, and use --user");
    visitor->url = without_last_slashes(address);
    return true;
}

const char *visitor_basic(const struct visitor *visitor, const char *user, const char *password)
{
    struct arena *arena = visitor->invocation->arena;
    const char *pair = arena_printf(arena, "%s:%s", user, password);
    const char *coded = pair != NULL ? crypto_to_base64(arena, pair, strlen(pair)) : NULL;
    return coded != NULL ? arena_printf(arena, "Authorization: Basic %s", coded) : NULL;
}

static bool read_credentials(struct visitor *visitor, struct error *err)
{
    const struct invocation *invocation = visitor->invocation;
    const char *user = invocation->user, *header = invocation->header, *secret;
    if (user == NULL && header == NULL)
        return true;
    if (user != NULL && header != NULL)
        return fail(err, ERROR_INVALID_REQUEST, "choose one of --user and --header");
    if (user != NULL ? strchr(user, ':') != NULL
                     : *header == '\0' || !text_is_made_of(header, TEXT_ALPHANUMERIC "-"))
        return fail(err, ERROR_INVALID_REQUEST,
                    "give --user or --header a name alone; the secret is read from standard input");
    if (!command_read_secret(invocation, user != NULL ? "password" : "header's value", &secret,
                             err))
        return false;
    visitor->credentials = user != NULL ? visitor_basic(visitor, user, secret)
                                        : arena_printf(invocation->arena, "%s: %s", header, secret);
    return visitor->credentials != NULL || fail_memory(err);
}

bool visitor_open(struct visitor *visitor, const struct invocation *invocation, struct error *err)
{
    *visitor = (struct visitor){ invocation, .pool = fetch_pool_new(invocation->arena, NULL) };
    return (visitor->pool != NULL || fail_memory(err)) &&
           read_url(visitor, invocation->operand, err) && read_credentials(visitor, err);
}

static enum fetch_flow on_body(void *context, const char *bytes, size_t size)
{
    static const char event_end[] = "{}\n\n";
    struct visit *seen = context;
    int64_t now = clock_ms();
    buf_add_bytes(&seen->body, bytes, size);
    const char *at = buf_text(&seen->body);
    for (int i = 0; at != NULL && i < PROBE_EVENTS && (at = strstr(at, event_end)) != NULL; i++) {
        if (i == seen->events)
            seen->arrivals[seen->events++] = now;
        at += strlen(event_end);
    }
    return FETCH_MORE;
}

static bool fail_unanswered(const char *url, const struct fetch_response *response,
                            struct error *err)
{
    if (response->outcome == FETCH_UNTRUSTED)
        error_set(
            err, ERROR_UNAVAILABLE,
            "the certificate of %s is not trusted here; if your own authority signed it, name "
            "that in SSL_CERT_FILE",
            url);
    else
        error_set(err, ERROR_UNAVAILABLE, "got no whole reply from %s", url);
    error_detail(err, "%s", response->cause);
    return false;
}

bool visit(const struct visitor *visitor, const char *path, const char *header, const char *body,
           struct visit *visit_out, struct error *err)
{
    struct arena *arena = visitor->invocation->arena;
    const char *headers[] = { "Content-Type: application/json", header };
    const struct fetch_request request = {
        .url = arena_printf(arena, "%s%s", visitor->url, path),
        .headers = { headers + (body == NULL), (size_t)(body != NULL) + (header != NULL) },
        .body = body,
        .accepts_compression = true,
        .timeout = TIME_LIMIT_SECONDS,
        .time_limit = TIME_LIMIT_SECONDS,
        .size_limit = MIB,
        .on_body = on_body,
        .context = visit_out,
    };
    struct fetch_response *response = &visit_out->response;
    *visit_out = (struct visit){ .body = { .arena = arena } };
    if (request.url == NULL)
        return fail_memory(err);
    if (!(body != NULL ? fetch_post : fetch_get)(visitor->pool, visitor->invocation->job, &request,
                                                 arena, response, err))
        return false;
    if (response->outcome != FETCH_ANSWERED)
        return fail_unanswered(request.url, response, err);

    const struct buf *got = response->status / 100 == 2 ? &visit_out->body : &response->error_body;
    struct error not_json;
    if (got->size == 0 || got->failed ||
        !js_parse_object(arena, "The reply", got->bytes, got->size, &visit_out->json, &not_json))
        visit_out->json = NULL;
    /* Other programs send a request id too, but seldom with this header and in this length. */
    visit_out->status = response->status;
    visit_out->is_ours = (strlen(fetch_header(response, "x-request-id")) ==
                              sizeof visitor->invocation->job->id - 1 &&
                          fetch_header(response, "x-content-type-options")[0] != '\0') ||
                         (js_member_text(visit_out->json, "code") != NULL &&
                          js_member_text(visit_out->json, "message") != NULL);
    return true;
}
