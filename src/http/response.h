/* Writes a request's one response. Header values must hold no control character. */
#ifndef HTTP_RESPONSE_H
#define HTTP_RESPONSE_H

#include "http/request.h"

#define RESPONSE_JSON_TYPE "application/json"

/* The error that can be sent when none can be built. */
#define RESPONSE_NO_MEMORY                                                                         \
    "{\"code\":\"internal-error\",\"message\":\"" ERROR_NO_MEMORY_MESSAGE "\"}"

/* Adds a header to the response that has yet to begin, if it fits in request->headers. */
void response_header(struct request *request, const char *name, const char *value);

/* Writes the head of a response whose body follows in pieces. Unless a Cache-Control header was
 * added, nothing may be cached. False when the web server has hung up. */
MUST_CHECK bool response_begin(struct request *request, int status, const char *content_type);

/* A whole response; `content_type` is NULL for one with no body. If the client has gone there is
 * nobody to tell, so that is no failure. */
void response_send(struct request *request, int status, const char *content_type, const void *bytes,
                   size_t size);

/* The same with status 200 and `version`, a word of at most 64 bytes, as the entity tag; or 304 to
 * a client that has that version. */
void response_send_versioned(struct request *request, const char *version, const char *content_type,
                             const void *bytes, size_t size);

/* Takes `body`, which may be NULL for lack of memory; only then does it fail. */
MUST_CHECK bool response_json(struct request *request, int status, struct json_object *body,
                              struct error *err);

/* Sends {code, message} with the code's status. It works without memory. */
void response_error(struct request *request, const struct error *err);

/* Sends 503 with no word of the cause. */
void response_unavailable(struct request *request);

#endif
