/* What `init` shares with `stitch`. One thread. */
#ifndef CLI_STITCH_H
#define CLI_STITCH_H

#include "cli/command.h"

/* Loads an app that has a stitch, whatever the state of its keys. NULL after printing why not. */
const struct app *stitch_load(const struct invocation *invocation);

/* Checks a key on the live databases, prints the figures, and saves it. False after printing why
 * not, with nothing saved. */
MUST_CHECK bool stitch_add_key(const struct invocation *invocation, const struct app *app,
                               const char *from, const char *to, enum cardinality cardinality);

#endif
