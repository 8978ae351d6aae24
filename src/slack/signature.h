/* Whether a request is Slack's. A function of its arguments alone. */
#ifndef SLACK_SIGNATURE_H
#define SLACK_SIGNATURE_H

#include "base/arena.h"
#include "base/error.h"

/* All of it is outside text. */
struct slack_signed {
    const char *timestamp, *signature; /* the two headers; NULL if absent */
    const char *body;                  /* as received, before any decoding */
    size_t size;
};

/* `now` is Unix time. A request that `secret` did not sign within five minutes of it is
 * ERROR_UNAUTHENTICATED. */
MUST_CHECK bool slack_verify(struct arena *arena, const char *secret, struct slack_signed request,
                             int64_t now, struct error *err);

#endif
