#include "http/responder.h"

#include "base/clock.h"
#include "http/generation.h"
#include "http/response.h"
#include "http/routes.h"

#include <stdlib.h>
#include <string.h>

#define REQUEST_MEMORY_LIMIT (256 * MIB)

enum { UNLOADED_TIMEOUT_SECONDS = 120 };

struct responder {
    const char *serve_user;
    struct generations *generations;
};

struct responder *responder_new(bool is_cgi)
{
    struct responder *responder = malloc(sizeof *responder);
    if (responder == NULL)
        return NULL;
    /* In plain CGI the environment is the request's, so it cannot vouch for anyone. */
    responder->serve_user = is_cgi ? NULL : getenv("TABLECHAT_SERVE_USER");
    responder->generations = generations_new(is_cgi, responder->serve_user != NULL);
    if (responder->generations != NULL)
        return responder;
    free(responder);
    return NULL;
}

void responder_refresh(struct responder *responder)
{
    generations_refresh(responder->generations);
}

void responder_free(struct responder *responder)
{
    generations_free(responder->generations);
    free(responder);
}

static void log_request(const struct request *request, const struct error *err, int64_t started)
{
    bool our_fault = err != NULL && (request->status >= 500 || err->code == ERROR_PROVIDER ||
                                     err->code == ERROR_INTERNAL || err->code == ERROR_UNAVAILABLE);
    struct log_line line;
    log_begin(&line, our_fault ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "request",
              request->chat.job->id);
    turn_log_caller(&line, &request->caller);
    log_text(&line, "method", request->method);
    log_text(&line, "path", request->path);
    log_number(&line, "status", request->status);
    log_number(&line, "ms", clock_ms() - started);
    if (request->outcome.accepted)
        turn_log_outcome(&line, &request->outcome);
    else
        log_number(&line, "rows", (int64_t)request->outcome.rows);
    if (err != NULL)
        log_error(&line, err);
    log_end(&line);
}

/* With no configuration there is no mount, so the URL's end has to do. */
static bool asks_for_health(const struct request *request)
{
    static const char health[] = "/health";
    const char *url = request_variable(request, "REQUEST_URI");
    size_t size = url != NULL ? strcspn(url, "?") : 0;
    return size >= strlen(health) && text_starts_with(url + size - strlen(health), health);
}

static void refuse_unloaded(struct request *request, const struct error *why, int64_t started)
{
    gateway_set_timeout(request->gateway, UNLOADED_TIMEOUT_SECONDS);
    request->path = request_variable(request, "PATH_INFO");
    if (asks_for_health(request))
        response_unavailable(request);
    else
        response_error(request, why);
    log_request(request, why, started);
}

static void dispatch(struct request *request, int64_t started)
{
    struct error err;
    gateway_set_timeout(request->gateway, request->app->config->chat.client_timeout);
    request->chat.chat = &request->app->chat;
    request->chat.arena = arena_new(REQUEST_MEMORY_LIMIT);
    bool handled = request->chat.arena != NULL ? routes_dispatch(request, &err) : fail_memory(&err);
    if (!handled && request->status == 0)
        response_error(request, &err);
    log_request(request, handled ? NULL : &err, started);
    arena_free(request->chat.arena);
}

void responder_answer(struct responder *responder, struct gateway *gateway)
{
    int64_t started = clock_ms();
    const char *method = gateway_variable(gateway, "REQUEST_METHOD");
    struct job job;
    struct request request = { .gateway = gateway,
                               .serve_user = responder->serve_user,
                               .chat = { .caller = &request.caller, .job = &job },
                               .method = method != NULL ? method : "" };
    struct error err;
    if (!job_init(&job, &err)) {
        response_error(&request, &err);
        return;
    }
    struct generation *generation = generations_enter(responder->generations, &err);
    if (generation == NULL) {
        refuse_unloaded(&request, &err, started);
    } else {
        request.app = generation_app(generation);
        request.retirement = generation_retirement(generation);
        dispatch(&request, started);
        generations_leave(responder->generations, generation);
    }
    job_destroy(&job);
}
