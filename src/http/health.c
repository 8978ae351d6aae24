/* The route that tells anyone whether the databases answer. */
#include "http/handlers.h"

#include "base/log.h"

bool handle_health(struct request *request, struct error *err)
{
    bool all_answer;
    if (!data_ping(request->app->chat.data, request->chat.job, &all_answer, err)) {
        response_unavailable(request);
        return false;
    }
    if (!all_answer) {
        struct log_line line;
        log_begin(&line, LOG_LEVEL_WARNING, "health", request->chat.job->id);
        log_error(&line, err);
        log_end(&line);
    }
    /* Every node shares the child, so a 503 would have a load balancer take them all away. */
    const char *status = all_answer ? "ok" : "degraded";
    return response_json(request, 200, js_object("status", js_string(status), NULL), err);
}
