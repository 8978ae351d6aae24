/* Outbound HTTP and HTTPS, on libcurl. Certificates are always verified, and redirects are never
 * followed. The program must ignore SIGPIPE, which a TLS library can raise. */
#ifndef BASE_FETCH_H
#define BASE_FETCH_H

#include "base/buf.h"
#include "base/job.h"
#include "base/text.h"

/* Keeps a few connections open between requests. Any thread may use it. */
struct fetch_pool;

enum fetch_flow {
    FETCH_MORE,
    FETCH_ENOUGH, /* the rest of the body does not matter, nor whether it arrives */
    FETCH_ABORT,
};

struct fetch_request {
    const char *url;
    struct strings headers; /* each "name: value", with no line break */
    const char *body;
    int timeout;       /* seconds of silence */
    int time_limit;    /* seconds for the whole request; 0 for no limit */
    size_t size_limit; /* of the response's body */

    /* Gets the body of a 2xx response as it arrives. */
    enum fetch_flow (*on_body)(void *context, const char *bytes, size_t size);
    /* Optional. Says that on_body has had all that has arrived so far. */
    void (*on_lull)(void *context);
    void *context;

    bool accepts_compression; /* as a browser does; the body arrives decoded */
};

enum fetch_outcome {
    FETCH_ANSWERED,    /* with any status */
    FETCH_UNREACHABLE, /* no response began */
    FETCH_UNTRUSTED,   /* the certificate could not be verified */
    FETCH_SILENT,      /* the timeout passed */
    FETCH_OVERDUE,     /* the time limit passed */
    FETCH_CUT,         /* the response broke off */
    FETCH_TOO_LARGE,
    FETCH_ABORTED, /* by on_body */
};

struct fetch_response {
    enum fetch_outcome outcome;
    const char *cause; /* libcurl's words, for the log; may be empty */
    int status;
    struct buf headers;    /* for fetch_header() */
    struct buf error_body; /* the start of the body, when the status is not 2xx */
};

/* An on_body that appends to the struct buf that is its context, and aborts when that fails. */
enum fetch_flow fetch_gather(void *buf, const char *bytes, size_t size);

/* Trusts only `ca_file`, which it borrows, or the system's certificates if that is NULL. libcurl
 * is not started until the first request. The arena owns the pool. NULL without memory. */
struct fetch_pool *fetch_pool_new(struct arena *arena, const char *ca_file);

/* Makes one request; the arena owns the response. Whatever the network or the server does is an
 * outcome, so failure is only ERROR_CANCELLED or ERROR_INTERNAL. */
MUST_CHECK bool fetch_post(struct fetch_pool *pool, struct job *job,
                           const struct fetch_request *request, struct arena *arena,
                           struct fetch_response *response_out, struct error *err);

/* The same for a request with no body. */
MUST_CHECK bool fetch_get(struct fetch_pool *pool, struct job *job,
                          const struct fetch_request *request, struct arena *arena,
                          struct fetch_response *response_out, struct error *err);

/* The trimmed value of the first header of that name, or "". */
const char *fetch_header(const struct fetch_response *response, const char *name);

/* The wait that a Retry-After header asks for, in milliseconds, or -1. */
int64_t fetch_retry_after_ms(const struct fetch_response *response);

#endif
