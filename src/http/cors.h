/* Lets the pages of allowed-origins call the API from a browser. */
#ifndef HTTP_CORS_H
#define HTTP_CORS_H

#include "http/request.h"

/* Call it before the response begins, whatever that turns out to be. */
void cors_add_headers(struct request *request);

/* Whether a browser is asking leave to make a request. It sends no credentials then. */
bool cors_is_preflight(const struct request *request);

/* `methods` are those of the path. ERROR_DENIED for an origin that is not listed. */
MUST_CHECK bool cors_answer_preflight(struct request *request, const char *methods,
                                      struct error *err);

#endif
