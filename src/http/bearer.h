/* Sign-in by a token, from the Authorization header or a cookie. */
#ifndef HTTP_BEARER_H
#define HTTP_BEARER_H

#include "http/request.h"

/* Sets request->caller. With ERROR_UNAUTHENTICATED it has added the challenge to the response. */
MUST_CHECK bool bearer_identify(struct request *request, struct error *err);

#endif
