#include "http/worker.h"

#include "base/thread.h"
#include "http/stop.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAX_IDLE_THREADS = 16, SOCKET_TIMEOUT_SECONDS = 120, ACCEPT_PAUSE_MS = 100 };

/* Static, because threads that wait in accept() outlive worker_run(). */
static struct {
    pthread_mutex_t mutex;
    pthread_cond_t request_ended;
    struct responder *responder;
    int idle, busy;
    bool stopping;
} worker = { .mutex = PTHREAD_MUTEX_INITIALIZER, .request_ended = PTHREAD_COND_INITIALIZER };

static void *accept_requests(void *unused);

/* Call with the mutex held. */
static bool add_thread(void)
{
    pthread_t thread;
    if (!thread_start(&thread, accept_requests, NULL))
        return false;
    pthread_detach(thread);
    worker.idle++;
    return true;
}

/* False if the worker is stopping, or if this is its last free thread and it can start no other. */
static bool begin_request(void)
{
    pthread_mutex_lock(&worker.mutex);
    bool admitted = !worker.stopping && (worker.idle > 1 || add_thread());
    if (admitted) {
        worker.idle--;
        worker.busy++;
    }
    pthread_mutex_unlock(&worker.mutex);
    return admitted;
}

/* False if this thread is one too many. */
static bool end_request(void)
{
    pthread_mutex_lock(&worker.mutex);
    bool wanted = worker.idle < MAX_IDLE_THREADS || worker.stopping;
    worker.idle += wanted;
    worker.busy--;
    pthread_cond_signal(&worker.request_ended);
    pthread_mutex_unlock(&worker.mutex);
    return wanted;
}

static void turn_away(FCGX_Request *request)
{
    FCGX_PutS("Status: 503 Service Unavailable\r\nContent-Type: application/json\r\n\r\n"
              "{\"code\":\"unavailable\",\"message\":\"The service is unavailable.\"}",
              request->out);
    FCGX_Finish_r(request);
}

/* A peer that neither reads nor hangs up must not keep a thread for ever. */
static void limit_waiting(int fd)
{
    const struct timeval limit = { .tv_sec = SOCKET_TIMEOUT_SECONDS };
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

static void *accept_requests(void *unused)
{
    FCGX_Request request;
    const struct gateway gateway = { &request };
    FCGX_InitRequest(&request, STDIN_FILENO, 0);
    for (bool wanted = true; wanted;) {
        if (FCGX_Accept_r(&request) != 0) {
            poll(NULL, 0, ACCEPT_PAUSE_MS); /* most likely out of descriptors, for now */
        } else if (!begin_request()) {
            turn_away(&request);
        } else {
            limit_waiting(request.ipcFd);
            responder_answer(worker.responder, &gateway);
            /* A kept connection would tie this thread to it while it counts as free. */
            request.keepConnection = 0;
            FCGX_Finish_r(&request);
            wanted = end_request();
        }
    }
    return unused;
}

bool worker_run(struct responder *responder)
{
    worker.responder = responder;
    pthread_mutex_lock(&worker.mutex);
    bool started = FCGX_Init() == 0 && add_thread();
    pthread_mutex_unlock(&worker.mutex);
    if (!started)
        return false;

    struct pollfd stop = stop_signal();
    while (poll(&stop, 1, -1) <= 0)
        continue;

    /* Each stream's watcher has seen the same signal, and is cancelling its turn. */
    pthread_mutex_lock(&worker.mutex);
    worker.stopping = true;
    while (worker.busy > 0)
        pthread_cond_wait(&worker.request_ended, &worker.mutex);
    pthread_mutex_unlock(&worker.mutex);
    return true;
}
