#include "http/responder.h"

#include "base/clock.h"
#include "http/response.h"
#include "http/routes.h"

#include <stdlib.h>
#include <string.h>

#define APP_MEMORY_LIMIT (1024 * MIB)
#define REQUEST_MEMORY_LIMIT (256 * MIB)

enum { RELOAD_PAUSE_MS = 1000 };

struct responder {
    bool is_cgi;
    const char *serve_user;

    pthread_mutex_t mutex; /* guards the rest; once `app` is set, none of it changes */
    struct arena *arena;
    const struct app *app;
    struct error load_error;
    int64_t next_load;
};

static void load(struct responder *responder)
{
    struct job job;
    struct problems problems = { .arena = arena_new(APP_MEMORY_LIMIT) };
    if (problems.arena == NULL || !job_init(&job, &responder->load_error)) {
        arena_free(problems.arena);
        error_set(&responder->load_error, ERROR_INTERNAL, "The server could not start.");
        return;
    }
    unsigned flags = APP_NEEDS_MODEL | APP_USES_LOG | (responder->is_cgi ? APP_CACHED_CATALOG : 0);
    const struct app *app = app_load(problems.arena, &job, NULL, flags, &problems);
    job_destroy(&job);
    if (app != NULL && app->config->auth.mode == AUTH_NONE && responder->serve_user == NULL)
        problems_add(&problems, "auth: mode: none works only under `tablechat serve`; behind a web "
                                "server, write mode = remote-user and have it ask for a password");
    app_log_problems(&problems, !responder->is_cgi);

    if (app != NULL && problems.errors == 0) {
        responder->arena = problems.arena;
        responder->app = app;
        return;
    }
    if (problems.errors == problems.outages)
        error_set(&responder->load_error, ERROR_UNAVAILABLE, "The database is not answering.");
    else
        error_set(&responder->load_error, ERROR_CONFIGURATION,
                  "The service is not set up correctly. Its log and `tablechat check` say why.");
    arena_free(problems.arena);
    responder->next_load = clock_ms() + RELOAD_PAUSE_MS;
}

struct responder *responder_new(bool is_cgi)
{
    struct responder *responder = calloc(1, sizeof *responder);
    if (responder == NULL || pthread_mutex_init(&responder->mutex, NULL) != 0) {
        free(responder);
        return NULL;
    }
    responder->is_cgi = is_cgi;
    /* In plain CGI the environment is the request's, so it cannot vouch for anyone. */
    responder->serve_user = is_cgi ? NULL : getenv("TABLECHAT_SERVE_USER");
    load(responder);
    return responder;
}

void responder_free(struct responder *responder)
{
    arena_free(responder->arena);
    pthread_mutex_destroy(&responder->mutex);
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

/* Sets request->app, or else refuses the request. A load may reopen the log, so a refusal is
 * logged under the mutex too. */
static bool require_app(struct responder *responder, struct request *request, int64_t started)
{
    pthread_mutex_lock(&responder->mutex);
    if (responder->app == NULL && !responder->is_cgi && clock_ms() >= responder->next_load)
        load(responder);
    request->app = responder->app;
    if (request->app == NULL) {
        request->path = request_variable(request, "PATH_INFO");
        if (asks_for_health(request))
            response_unavailable(request);
        else
            response_error(request, &responder->load_error);
        log_request(request, &responder->load_error, started);
    }
    pthread_mutex_unlock(&responder->mutex);
    return request->app != NULL;
}

static void dispatch(struct request *request, int64_t started)
{
    struct error err;
    request->chat.chat = &request->app->chat;
    request->chat.arena = arena_new(REQUEST_MEMORY_LIMIT);
    bool handled = request->chat.arena != NULL ? routes_dispatch(request, &err) : fail_memory(&err);
    if (!handled && request->status == 0)
        response_error(request, &err);
    log_request(request, handled ? NULL : &err, started);
    arena_free(request->chat.arena);
}

void responder_answer(struct responder *responder, const struct gateway *gateway)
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
    if (require_app(responder, &request, started))
        dispatch(&request, started);
    job_destroy(&job);
}
