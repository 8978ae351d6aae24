/* Finds a request's route, checks its preconditions and runs it. */
#ifndef HTTP_ROUTES_H
#define HTTP_ROUTES_H

#include "http/request.h"

/* After a failure, the response may or may not have begun: see request->status. */
MUST_CHECK bool routes_dispatch(struct request *request, struct error *err);

#endif
