/* Answers requests from the configuration as it now stands, and logs each one. While that does not
 * load it refuses them all. Any thread may call it. */
#ifndef HTTP_RESPONDER_H
#define HTTP_RESPONDER_H

#include "http/gateway.h"

struct responder;

/* Makes the first attempt to load. NULL only without memory. */
struct responder *responder_new(bool is_cgi);

void responder_answer(struct responder *responder, struct gateway *gateway);

/* Notices a changed configuration, as each request does. */
void responder_refresh(struct responder *responder);

/* No request may be under way. */
void responder_free(struct responder *responder);

#endif
