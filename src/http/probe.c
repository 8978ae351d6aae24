/* What `tablechat doctor` cannot see from outside unless the responder helps. */
#include "http/handlers.h"

#include "chat/guard.h"
#include "http/probe.h"
#include "http/sse.h"

bool handle_probe(struct request *request, struct error *err)
{
    enum auth_mode mode = request->app->config->auth.mode;
    const char *sign_in = mode == AUTH_REMOTE_USER ? "remote-user"
                          : mode == AUTH_NONE      ? "none"
                                                   : "jwt";
    bool has_header = request_variable(request, "HTTP_AUTHORIZATION") != NULL;
    struct json_object *facts =
        js_object("signIn", js_string(sign_in), "authorization", js_bool(has_header), "gateway",
                  js_string(request->gateway->fastcgi != NULL ? "fastcgi" : "cgi"), NULL);
    return response_json(request, 200, facts, err);
}

static bool send_ticks(struct request *request, struct event_sink sink, struct error *err)
{
    struct json_object *nothing = js_own(request->chat.arena, json_object_new_object());
    if (nothing == NULL)
        return fail_memory(err);
    for (int i = 1; i < PROBE_EVENTS; i++) {
        sink.emit(sink.context, "tick", nothing);
        if (!job_sleep(request->chat.job, PROBE_PAUSE_MS, err))
            return false;
    }
    sink.emit(sink.context, "done", nothing);
    return true;
}

/* It is sent as an answer is, and is a POST as a question is, so a server treats the two alike. */
bool handle_probe_stream(struct request *request, struct error *err)
{
    struct guard guard;
    struct sse stream;
    if (!guard_take(&request->chat, NULL, &guard, err))
        return false;
    bool sent = false;
    if (sse_open(&stream, request, err)) {
        sent = send_ticks(request, sse_sink(&stream), err);
        sse_close(&stream);
    }
    guard_release(&guard);
    return sent;
}
