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

/* It is sent as an answer is, and is a POST as a question is, so a server treats the two alike. */
bool handle_probe_stream(struct request *request, struct error *err)
{
    struct guard guard;
    struct sse stream;
    if (!guard_take(&request->chat, NULL, &guard, err))
        return false;
    bool opened = sse_open(&stream, request, err), ok = opened;
    for (int i = 1; ok && i <= PROBE_EVENTS; i++) {
        struct event_sink sink = sse_sink(&stream);
        struct json_object *data = js_own(request->chat.arena, json_object_new_object());
        ok = data != NULL ? i == 1 || job_sleep(request->chat.job, PROBE_PAUSE_MS, err)
                          : fail_memory(err);
        if (ok)
            sink.emit(sink.context, i < PROBE_EVENTS ? "tick" : "done", data);
    }
    if (opened)
        sse_close(&stream);
    guard_release(&guard);
    return ok;
}
