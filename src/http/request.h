/* One HTTP request, in one thread. Its arena owns everything that is read from it. */
#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include "app/app.h"
#include "base/buf.h"
#include "chat/turn.h"
#include "http/gateway.h"

#define REQUEST_MAX_BODY MIB

enum { REQUEST_MAX_PARAMETERS = 2 };

struct request {
    struct gateway *gateway;
    const struct app *app;
    struct pollfd retirement; /* reports an event once `app` has been replaced */
    const char *serve_user;   /* who `tablechat serve` acts as, or NULL */
    struct chat_request chat;
    const char *method;
    const char *path; /* under the mount, decoded; empty for the mount with no trailing slash */

    /* Filled as the route's preconditions are met */
    const char *parameters[REQUEST_MAX_PARAMETERS]; /* what each * of the route matched */
    struct caller caller;                           /* zeroed on a route open to anyone */
    struct buf bytes;                               /* the body as it came, once read */
    struct json_object *body;                       /* an object, on routes that take one */

    /* For the response. The size is fixed, so that an error can be sent without memory. */
    char headers[4 * KIB];
    int status;                  /* 0 until the response has begun */
    struct turn_outcome outcome; /* for the log */
};

/* A CGI variable; NULL if it is absent or empty. */
const char *request_variable(const struct request *request, const char *name);

/* Sets the ERROR_NOT_FOUND of an address that is no route, and returns false. */
bool request_fail_no_route(struct error *err);

/* Sets `path`, from PATH_INFO or else from the URL and the configured mount. */
MUST_CHECK bool request_find_path(struct request *request, struct error *err);

/* Sets `bytes`. ERROR_TOO_LARGE past REQUEST_MAX_BODY. */
MUST_CHECK bool request_read_bytes(struct request *request, struct error *err);

/* The same, and sets `body`; none at all reads as {}. */
MUST_CHECK bool request_read_body(struct request *request, struct error *err);

/* A member of the body that must be text. If it is absent or null, *text_out is NULL. */
MUST_CHECK bool request_body_text(const struct request *request, const char *key,
                                  const char **text_out, struct error *err);

/* A whole number in the query string. If it is absent or empty, *number is left alone. */
MUST_CHECK bool request_query_number(const struct request *request, const char *name, size_t lowest,
                                     size_t highest, size_t *number, struct error *err);

#endif
