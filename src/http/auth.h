/* Who a request is from, and whether a browser sent it from somewhere that we trust. */
#ifndef HTTP_AUTH_H
#define HTTP_AUTH_H

#include "http/request.h"

/* Sets request->caller. ERROR_UNAUTHENTICATED, or ERROR_DENIED without a required role. */
MUST_CHECK bool auth_identify(struct request *request, struct error *err);

/* For a request that changes something: ERROR_DENIED if a page of another origin sent it. */
MUST_CHECK bool auth_check_origin(const struct request *request, struct error *err);

/* `tablechat serve` asks for no password, so it answers only to loopback names. Otherwise any site
 * could point its own name at 127.0.0.1 and read the replies. */
MUST_CHECK bool auth_check_host(const struct request *request, struct error *err);

#endif
