/* What a browser may do for the page that it shows: anything for our own and those of
 * allowed-origins, and nothing for another site's. */
#ifndef HTTP_ORIGIN_H
#define HTTP_ORIGIN_H

#include "http/request.h"

/* For a request that changes something: ERROR_DENIED if a page of another origin sent it. */
MUST_CHECK bool origin_check(const struct request *request, struct error *err);

/* `tablechat serve` asks for no password, so it answers only to loopback names. Otherwise any site
 * could point its own name at 127.0.0.1 and read the replies. */
MUST_CHECK bool origin_check_host(const struct request *request, struct error *err);

/* Call it before the response begins, whatever that turns out to be. */
void origin_add_cors_headers(struct request *request);

/* Whether a browser is asking leave to make a request. It sends no credentials then. */
bool origin_is_preflight(const struct request *request);

/* `methods` are those of the path. ERROR_DENIED for an origin that is not listed. */
MUST_CHECK bool origin_answer_preflight(struct request *request, const char *methods,
                                        struct error *err);

#endif
