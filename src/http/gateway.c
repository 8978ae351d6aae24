#include "http/gateway.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#define MOST_DROPPED_BYTES (16 * MIB)

/* POSIX leaves it out where it differs between file systems. */
#ifndef PIPE_BUF
#define PIPE_BUF _POSIX_PIPE_BUF
#endif

const char *gateway_variable(const struct gateway *gateway, const char *name)
{
    const char *value =
        gateway->fastcgi != NULL ? FCGX_GetParam(name, gateway->fastcgi->envp) : getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

/* libfcgi does its own reading and writing, so the socket has to keep the time. */
static void limit_wait(const FCGX_Request *fastcgi, int direction, int ms)
{
    const struct timeval limit = { .tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000L };
    setsockopt(fastcgi->ipcFd, SOL_SOCKET, direction, &limit, sizeof limit);
}

void gateway_set_timeout(struct gateway *gateway, int seconds)
{
    gateway->timeout_ms = seconds * 1000;
    if (gateway->fastcgi != NULL)
        limit_wait(gateway->fastcgi, SO_SNDTIMEO, gateway->timeout_ms);
}

static bool becomes_ready(int fd, short event, int64_t deadline)
{
    struct pollfd watched = { .fd = fd, .events = event };
    int count;
    do
        count = poll(&watched, 1, clock_ms_until(deadline));
    while (count < 0 && errno == EINTR);
    return count > 0;
}

/* FCGX_GetStr() waits afresh for each piece until it has all that it is asked for. So this waits
 * for one byte, and then takes only what came with it. */
static ssize_t read_fastcgi(struct gateway *gateway, char *bytes, size_t size, int wait_ms)
{
    FCGX_Stream *in = gateway->fastcgi->in;
    limit_wait(gateway->fastcgi, SO_RCVTIMEO, wait_ms);
    if (FCGX_GetStr(bytes, 1, in) != 1) {
        gateway->body_overdue = FCGX_GetError(in) == EAGAIN;
        return 0;
    }
    size_t arrived = (size_t)(in->stop - in->rdNext);
    return 1 + FCGX_GetStr(bytes + 1, (int)(arrived < size ? arrived : size - 1), in);
}

static ssize_t read_cgi(struct gateway *gateway, char *bytes, size_t size)
{
    gateway->body_overdue = !becomes_ready(STDIN_FILENO, POLLIN, gateway->body_deadline);
    return gateway->body_overdue ? 0 : read(STDIN_FILENO, bytes, size);
}

size_t gateway_read(struct gateway *gateway, char *bytes, size_t size)
{
    if (gateway->body_deadline == 0)
        gateway->body_deadline = clock_ms() + gateway->timeout_ms;
    int wait_ms = clock_ms_until(gateway->body_deadline);
    gateway->body_overdue |= wait_ms == 0;
    if (gateway->body_overdue)
        return 0;
    ssize_t got = gateway->fastcgi != NULL ? read_fastcgi(gateway, bytes, size, wait_ms)
                                           : read_cgi(gateway, bytes, size);
    return got > 0 ? (size_t)got : 0;
}

/* libfcgi reports a failure only once, but its stream remembers it. */
static bool note_fastcgi_outcome(struct gateway *gateway, bool succeeded)
{
    gateway->send_failed = !succeeded || FCGX_GetError(gateway->fastcgi->out) != 0;
    /* Otherwise finishing the request would wait for the same peer again. */
    if (gateway->send_failed)
        shutdown(gateway->fastcgi->ipcFd, SHUT_RDWR);
    return !gateway->send_failed;
}

/* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
static bool send_cgi(const char *bytes, size_t size, int timeout_ms)
{
    for (size_t at = 0; at < size; at += PIPE_BUF)
        if (!becomes_ready(STDOUT_FILENO, POLLOUT, clock_ms() + timeout_ms) ||
            !file_write_fd(STDOUT_FILENO, bytes + at, size - at < PIPE_BUF ? size - at : PIPE_BUF))
            return false;
    return true;
}

bool gateway_write(struct gateway *gateway, const char *bytes, size_t size)
{
    if (gateway->send_failed)
        return false;
    if (gateway->fastcgi != NULL)
        return note_fastcgi_outcome(
            gateway, size <= INT_MAX && FCGX_PutStr(bytes, (int)size, gateway->fastcgi->out) >= 0);
    gateway->send_failed = !send_cgi(bytes, size, gateway->timeout_ms);
    return !gateway->send_failed;
}

bool gateway_flush(struct gateway *gateway)
{
    if (gateway->send_failed || gateway->fastcgi == NULL)
        return !gateway->send_failed;
    return note_fastcgi_outcome(gateway, FCGX_FFlush(gateway->fastcgi->out) == 0);
}

struct pollfd gateway_hangup(const struct gateway *gateway)
{
    /* After the body, a FastCGI server sends only an abort or the end of the connection. */
    if (gateway->fastcgi != NULL)
        return (struct pollfd){ .fd = gateway->fastcgi->ipcFd, .events = POLLIN };
    return (struct pollfd){ .fd = STDOUT_FILENO };
}

void gateway_finish_cgi(struct gateway *gateway)
{
    if (shutdown(STDOUT_FILENO, SHUT_WR) != 0)
        return;
    char piece[8 * KIB];
    size_t size = 1;
    for (size_t dropped = 0; size > 0 && dropped < MOST_DROPPED_BYTES; dropped += size)
        size = gateway_read(gateway, piece, sizeof piece);
}
