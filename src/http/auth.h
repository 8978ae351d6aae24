/* Who a request is from. */
#ifndef HTTP_AUTH_H
#define HTTP_AUTH_H

#include "http/request.h"

/* Sets request->caller. ERROR_UNAUTHENTICATED, or ERROR_DENIED without a required role. */
MUST_CHECK bool auth_identify(struct request *request, struct error *err);

#endif
