/* The requests that `doctor` makes of a deployment. The invocation's arena owns everything, and
 * what a server says is untrusted. One thread. */
#ifndef CLI_VISIT_H
#define CLI_VISIT_H

#include "base/fetch.h"
#include "cli/command.h"
#include "http/probe.h"

struct visitor {
    const struct invocation *invocation;
    struct fetch_pool *pool;
    const char *url;         /* with no trailing slash */
    const char *mount;       /* its path, decoded */
    const char *credentials; /* a header line that signs in, or NULL */
};

struct visit {
    struct fetch_response response;
    int status;
    bool is_ours;             /* tablechat answered, and not the web server */
    struct json_object *json; /* the body, if it is an object; or NULL */
    struct buf body;
    int events;                     /* in a stream, up to PROBE_EVENTS */
    int64_t arrivals[PROBE_EVENTS]; /* by clock_ms() */
};

/* Reads the URL, and the secret that --user or --header asks for. */
MUST_CHECK bool visitor_open(struct visitor *visitor, const struct invocation *invocation,
                             struct error *err);

/* An Authorization line for Basic sign-in, or NULL without memory. */
const char *visitor_basic(const struct visitor *visitor, const char *user, const char *password);

/* A GET, or a POST if there is a `body`. `header` may be NULL. Any status is a success. */
MUST_CHECK bool visit(const struct visitor *visitor, const char *path, const char *header,
                      const char *body, struct visit *visit_out, struct error *err);

#endif
