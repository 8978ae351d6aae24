#include "http/gateway.h"

#include "base/file.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define MOST_DROPPED_BYTES (16 * MIB)

const char *gateway_variable(const struct gateway *gateway, const char *name)
{
    const char *value =
        gateway->fastcgi != NULL ? FCGX_GetParam(name, gateway->fastcgi->envp) : getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

size_t gateway_read(const struct gateway *gateway, char *bytes, size_t size)
{
    ssize_t got = gateway->fastcgi != NULL ? FCGX_GetStr(bytes, (int)size, gateway->fastcgi->in)
                                           : read(STDIN_FILENO, bytes, size);
    return got > 0 ? (size_t)got : 0;
}

bool gateway_send(const struct gateway *gateway, const char *bytes, size_t size)
{
    if (gateway->fastcgi == NULL)
        return file_write_fd(STDOUT_FILENO, bytes, size);
    FCGX_Stream *out = gateway->fastcgi->out;
    /* A flush reports a failure only once, but the stream remembers it. */
    return size <= INT_MAX && FCGX_PutStr(bytes, (int)size, out) >= 0 && FCGX_FFlush(out) == 0 &&
           FCGX_GetError(out) == 0;
}

struct pollfd gateway_hangup(const struct gateway *gateway)
{
    /* After the body, a FastCGI server sends only an abort or the end of the connection. */
    if (gateway->fastcgi != NULL)
        return (struct pollfd){ .fd = gateway->fastcgi->ipcFd, .events = POLLIN };
    return (struct pollfd){ .fd = STDOUT_FILENO };
}

void gateway_finish_cgi(void)
{
    if (shutdown(STDOUT_FILENO, SHUT_WR) != 0)
        return;
    char piece[8 * KIB];
    size_t size = 1;
    for (size_t dropped = 0; size > 0 && dropped < MOST_DROPPED_BYTES; dropped += size)
        size = gateway_read(&(struct gateway){ 0 }, piece, sizeof piece);
}
