/* One request's connection to the web server, over FastCGI or plain CGI. One thread at a time. */
#ifndef HTTP_GATEWAY_H
#define HTTP_GATEWAY_H

#include "base/first.h"

#include <fcgiapp.h>
#include <poll.h>

/* Zeroed, it is the process's own environment and standard streams. */
struct gateway {
    FCGX_Request *fastcgi;
    int timeout_ms;
    int64_t body_deadline; /* 0 until the first read */
    bool body_overdue, send_failed;
};

/* Bounds the wait for the whole body, and each wait for the peer to take more of the response. */
void gateway_set_timeout(struct gateway *gateway, int seconds);

/* A CGI variable, borrowed for the request; NULL if it is absent or empty. */
const char *gateway_variable(const struct gateway *gateway, const char *name);

/* Reads some of the body. 0 at its end, after an error, and once it is overdue. */
size_t gateway_read(struct gateway *gateway, char *bytes, size_t size);

/* Adds to the response, which may be held back until the next flush. Both are false, then and from
 * then on, when the web server has stopped listening. */
MUST_CHECK bool gateway_write(struct gateway *gateway, const char *bytes, size_t size);
MUST_CHECK bool gateway_flush(struct gateway *gateway);

/* What to poll, once the body has been read, to learn that the web server has hung up. */
struct pollfd gateway_hangup(const struct gateway *gateway);

/* Ends a plain CGI response, and drops what is left of the body. mod_cgid talks through a socket,
 * which is reset if we leave bytes unread, and Apache then drops the client without our reply. */
void gateway_finish_cgi(struct gateway *gateway);

#endif
