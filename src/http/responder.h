/* Answers requests from a loaded configuration, and logs each one. Any thread may call it.
 * While the configuration does not load it refuses every request, and tries again now and then,
 * so that a database which was down at start-up needs no restart of the web server. */
#ifndef HTTP_RESPONDER_H
#define HTTP_RESPONDER_H

#include "http/gateway.h"

struct responder;

/* Makes the first attempt to load. NULL only without memory. */
struct responder *responder_new(bool is_cgi);

void responder_answer(struct responder *responder, const struct gateway *gateway);

/* No request may be under way. */
void responder_free(struct responder *responder);

#endif
