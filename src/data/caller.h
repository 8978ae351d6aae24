/* Who is asking. It borrows its strings, and is read-only once built. */
#ifndef DATA_CALLER_H
#define DATA_CALLER_H

#include "base/text.h"

struct caller {
    const char *user;   /* never NULL or empty */
    const char *tenant; /* or NULL */
    struct strings roles;
};

/* The claim of that name, or NULL if the caller has none. */
const char *caller_claim(const struct caller *caller, const char *name);

#endif
