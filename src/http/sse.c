#include "http/sse.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"
#include "http/response.h"
#include "http/stop.h"

#include <string.h>
#include <unistd.h>

enum { CANCEL_REPEAT_MS = 100, OPENING_COMMENT_WIDTH = 100 };

static int64_t heartbeat_ms(const struct sse *stream)
{
    return (int64_t)stream->request->app->config->chat.heartbeat * 1000;
}

/* Call with the mutex held. */
static bool write_bytes(struct sse *stream, const char *bytes, size_t size)
{
    stream->next_heartbeat = clock_ms() + heartbeat_ms(stream);
    return gateway_write(stream->request->gateway, bytes, size);
}

/* Call with the mutex held. */
static bool send_bytes(struct sse *stream, const char *bytes, size_t size)
{
    return write_bytes(stream, bytes, size) && gateway_flush(stream->request->gateway);
}

static bool begin(struct sse *stream)
{
    stream->begun = true;
    /* nginx buffers without the header, and Apache's deflate filter without the comment. */
    response_header(stream->request, "X-Accel-Buffering", "no");
    buf_printf(&stream->frame, ":%*s\n\n", OPENING_COMMENT_WIDTH, "");
    return response_begin(stream->request, 200, "text/event-stream");
}

static void add_event(struct buf *frame, const char *event, const char *data)
{
    const char *const pieces[] = { "event: ", event, "\ndata: ", data, "\n\n" };
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        buf_add(frame, pieces[i]);
}

/* Call with the mutex held. A delta waits for those that follow it at once, which saves the web
 * server as much as it saves us. */
static bool send_frame(struct sse *stream, const char *event)
{
    const struct buf *frame = &stream->frame;
    return strcmp(event, "delta") == 0 ? write_bytes(stream, frame->bytes, frame->size)
                                       : send_bytes(stream, frame->bytes, frame->size);
}

static void emit(void *context, const char *event, struct json_object *data)
{
    struct sse *stream = context;
    const char *text = js_text(data);
    pthread_mutex_lock(&stream->mutex);
    buf_truncate(&stream->frame, 0);
    bool heard = stream->begun || begin(stream);
    if (text != NULL)
        add_event(&stream->frame, event, text);
    bool built = text != NULL && !stream->frame.failed;
    heard = heard && (!built || send_frame(stream, event));
    stream->ended = built && (strcmp(event, "done") == 0 || strcmp(event, "error") == 0);
    pthread_mutex_unlock(&stream->mutex);
    if (!heard || !built)
        job_cancel(stream->request->chat.job, heard ? JOB_NO_MEMORY : JOB_CLIENT_GONE);
}

static void flush(void *context)
{
    struct sse *stream = context;
    pthread_mutex_lock(&stream->mutex);
    bool heard = gateway_flush(stream->request->gateway);
    pthread_mutex_unlock(&stream->mutex);
    if (!heard)
        job_cancel(stream->request->chat.job, JOB_CLIENT_GONE);
}

/* Sends a heartbeat if one is due. False when that shows that the client has gone. */
static bool beat(struct sse *stream, int64_t *next_out)
{
    static const char heartbeat[] = ": heartbeat\n\n";
    bool alive = true;
    pthread_mutex_lock(&stream->mutex);
    if (!stream->begun || stream->ended)
        stream->next_heartbeat = clock_ms() + heartbeat_ms(stream);
    else if (clock_ms() >= stream->next_heartbeat)
        alive = send_bytes(stream, heartbeat, strlen(heartbeat));
    *next_out = stream->next_heartbeat;
    pthread_mutex_unlock(&stream->mutex);
    return alive;
}

/* Sends heartbeats until the stream is closed, which gives JOB_RUNNING, or must be cut short. */
static enum job_state keep_alive(struct sse *stream)
{
    enum { CLOSING, HANGUP, STOP_NOW, STOP, RETIREMENT };
    const struct request *request = stream->request;
    struct pollfd watched[] = { [CLOSING] = { .fd = stream->closing[0], .events = POLLIN },
                                [HANGUP] = gateway_hangup(request->gateway),
                                [STOP_NOW] = stop_now_signal(),
                                [STOP] = stop_signal(),
                                [RETIREMENT] = request->retirement };
    int64_t next_heartbeat, cut_off = INT64_MAX;
    while (beat(stream, &next_heartbeat)) {
        int64_t wake = next_heartbeat < cut_off ? next_heartbeat : cut_off;
        if (poll(watched, COUNT_OF(watched), clock_ms_until(wake)) < 0)
            continue;
        if (watched[CLOSING].revents != 0)
            return JOB_RUNNING;
        if (watched[HANGUP].revents != 0)
            break;
        if (watched[STOP].revents != 0 || watched[RETIREMENT].revents != 0) {
            cut_off = clock_ms() + (int64_t)request->app->config->chat.drain_timeout * 1000;
            watched[STOP].fd = watched[RETIREMENT].fd = -1;
        }
        if (watched[STOP_NOW].revents != 0 || clock_ms() >= cut_off)
            return JOB_SHUTDOWN;
    }
    return JOB_CLIENT_GONE;
}

static void *watch(void *argument)
{
    struct sse *stream = argument;
    struct pollfd closing = { .fd = stream->closing[0], .events = POLLIN };
    enum job_state reason = keep_alive(stream);
    if (reason == JOB_RUNNING)
        return NULL;
    do
        job_cancel(stream->request->chat.job, reason);
    while (poll(&closing, 1, CANCEL_REPEAT_MS) <= 0);
    return NULL;
}

bool sse_open(struct sse *stream, struct request *request, struct error *err)
{
    *stream = (struct sse){ .request = request, .frame = { .arena = request->chat.arena } };
    if (pthread_mutex_init(&stream->mutex, NULL) != 0)
        return fail_memory(err);
    if (file_pipe(stream->closing)) {
        if (thread_start(&stream->watcher, watch, stream))
            return true;
        close(stream->closing[0]);
        close(stream->closing[1]);
    }
    pthread_mutex_destroy(&stream->mutex);
    return fail(err, ERROR_UNAVAILABLE,
                "The server is out of threads or files. Try again shortly.");
}

struct event_sink sse_sink(struct sse *stream)
{
    return (struct event_sink){ emit, stream, flush };
}

/* Only a lack of memory keeps the last event from a question that was accepted. */
static void end_without_memory(struct sse *stream)
{
    static const char frame[] = "event: error\ndata: " RESPONSE_NO_MEMORY "\n\n";
    if (stream->begun || begin(stream))
        send_bytes(stream, frame, strlen(frame));
}

void sse_close(struct sse *stream)
{
    close(stream->closing[1]);
    pthread_join(stream->watcher, NULL);
    if (!stream->ended && stream->request->outcome.accepted)
        end_without_memory(stream);
    close(stream->closing[0]);
    pthread_mutex_destroy(&stream->mutex);
}
