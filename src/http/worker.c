#include "http/worker.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "http/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    MAX_IDLE_THREADS = 16,
    ACCEPT_PAUSE_MS = 100,
    REFRESH_PAUSE_MS = 1000,
    LET_GO_WAIT_MS = 5000,
    WAKE_SIGNAL = SIGUSR2,
};

/* A thread that waits for a request. It lives on that thread's stack. */
struct acceptor {
    pthread_t thread;
    struct acceptor *next;
};

/* Static, because threads that wait in accept() outlive worker_run(). */
static struct {
    pthread_mutex_t mutex;
    pthread_cond_t fewer; /* acceptors or requests */
    struct responder *responder;
    struct acceptor *acceptors;
    int idle, busy;
    int spare; /* a descriptor to give up, so that a request can be accepted and turned away */
    bool stopping;
} worker = { .mutex = PTHREAD_MUTEX_INITIALIZER, .spare = -1 };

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

/* Call with the mutex held. */
static bool hold_spare(void)
{
    if (worker.spare < 0)
        worker.spare = fcntl(stop_signal().fd, F_DUPFD_CLOEXEC, 0);
    return worker.spare >= 0;
}

static bool give_up_spare(void)
{
    pthread_mutex_lock(&worker.mutex);
    bool had_one = worker.spare >= 0;
    if (had_one)
        close(worker.spare);
    worker.spare = -1;
    pthread_mutex_unlock(&worker.mutex);
    return had_one;
}

/* No request may take the last thread or descriptor. Gives the reason to turn it away, or NULL. */
static const char *begin_request(void)
{
    const char *obstacle = NULL;
    pthread_mutex_lock(&worker.mutex);
    if (worker.stopping) {
        obstacle = "stopping";
    } else if (!hold_spare()) {
        obstacle = "no-descriptor";
    } else if (worker.idle == 1 && !add_thread()) {
        obstacle = "no-thread";
    } else {
        worker.idle--;
        worker.busy++;
    }
    pthread_mutex_unlock(&worker.mutex);
    return obstacle;
}

/* False if this thread is one too many. */
static bool end_request(void)
{
    pthread_mutex_lock(&worker.mutex);
    bool wanted = worker.idle < MAX_IDLE_THREADS;
    worker.idle += wanted;
    worker.busy--;
    pthread_cond_signal(&worker.fewer);
    pthread_mutex_unlock(&worker.mutex);
    return wanted;
}

static void turn_away(FCGX_Request *request, const char *reason)
{
    struct log_line line;
    log_begin(&line, LOG_LEVEL_WARNING, "turned-away", NULL);
    log_text(&line, "reason", reason);
    log_end(&line);
    request->keepConnection = 0;
    FCGX_PutS("Status: 503 Service Unavailable\r\nContent-Type: application/json\r\n\r\n"
              "{\"code\":\"unavailable\",\"message\":\"The service is unavailable.\"}",
              request->out);
    FCGX_Finish_r(request);
}

/* False if the worker is stopping. */
static bool join_acceptors(struct acceptor *self)
{
    pthread_mutex_lock(&worker.mutex);
    bool joins = !worker.stopping;
    if (joins) {
        *self = (struct acceptor){ pthread_self(), worker.acceptors };
        worker.acceptors = self;
    }
    pthread_mutex_unlock(&worker.mutex);
    return joins;
}

static void leave_acceptors(const struct acceptor *self)
{
    pthread_mutex_lock(&worker.mutex);
    struct acceptor **link = &worker.acceptors;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    pthread_cond_signal(&worker.fewer);
    pthread_mutex_unlock(&worker.mutex);
}

/* Waits for the next request. False once the worker is stopping. */
static bool accept_request(FCGX_Request *request)
{
    sigset_t wake;
    sigemptyset(&wake);
    sigaddset(&wake, WAKE_SIGNAL);
    for (struct acceptor self; join_acceptors(&self);) {
        pthread_sigmask(SIG_UNBLOCK, &wake, NULL);
        int outcome = FCGX_Accept_r(request);
        pthread_sigmask(SIG_BLOCK, &wake, NULL);
        leave_acceptors(&self);
        if (outcome == 0)
            return true;
        if ((outcome != -EMFILE && outcome != -ENFILE) || !give_up_spare())
            poll(NULL, 0, ACCEPT_PAUSE_MS);
    }
    return false;
}

static void do_nothing(int number)
{
    (void)number;
}

/* Lets go of the socket, so that new requests go to another process or wait for the next one.
 * A thread inside accept() would still hold it, so a signal makes that call start again, on a
 * descriptor that is by then no socket. Call with the mutex held. */
static void stop_accepting(void)
{
    struct sigaction restart = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };
    sigemptyset(&restart.sa_mask);
    worker.stopping = true;
    if (sigaction(WAKE_SIGNAL, &restart, NULL) != 0 || dup2(stop_signal().fd, STDIN_FILENO) < 0)
        return; /* and then requests are turned away one by one */
    for (const struct acceptor *each = worker.acceptors; each != NULL; each = each->next)
        pthread_kill(each->thread, WAKE_SIGNAL);
    /* Until it has run again, a signalled thread can still take a connection. The wait is bounded
     * because one that took a connection earlier may be reading from a silent peer. */
    int64_t deadline = clock_ms() + LET_GO_WAIT_MS;
    while (worker.acceptors != NULL && clock_wait(&worker.fewer, &worker.mutex, deadline))
        continue;
}

static void *accept_requests(void *unused)
{
    FCGX_Request request;
    FCGX_InitRequest(&request, STDIN_FILENO, 0);
    for (bool wanted = true; wanted && accept_request(&request);) {
        const char *obstacle = begin_request();
        if (obstacle != NULL) {
            turn_away(&request, obstacle);
        } else {
            responder_answer(worker.responder, &(struct gateway){ .fastcgi = &request });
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
    bool started =
        clock_cond_init(&worker.fewer) && FCGX_Init() == 0 && hold_spare() && add_thread();
    pthread_mutex_unlock(&worker.mutex);
    if (!started)
        return false;

    struct pollfd stop = stop_signal();
    while (poll(&stop, 1, REFRESH_PAUSE_MS) <= 0)
        responder_refresh(responder);

    /* Each stream's watcher has seen the same signal, and will end it if it takes too long. */
    pthread_mutex_lock(&worker.mutex);
    stop_accepting();
    struct log_line line;
    log_begin(&line, LOG_LEVEL_INFO, "stop", NULL);
    log_number(&line, "open-requests", worker.busy);
    log_end(&line);
    while (worker.busy > 0)
        pthread_cond_wait(&worker.fewer, &worker.mutex);
    pthread_mutex_unlock(&worker.mutex);
    return true;
}
