/* Who is asking. It borrows its strings, and is read-only once built. */
#ifndef DATA_CALLER_H
#define DATA_CALLER_H

#include "base/text.h"

struct json_object;

struct caller {
    const char *user;   /* never NULL or empty */
    const char *tenant; /* or NULL */
    struct strings roles;
    bool unattended; /* a program with no conversation: nobody is shown, asked, or can approve */
    struct strings withheld;    /* the golden questions whose queries an evaluation keeps back */
    struct json_object *claims; /* a token's, or NULL; only its request's thread may read them */
};

/* The claim of that name or dotted path, or NULL if the caller has none. */
const char *caller_claim(const struct caller *caller, const char *name);

/* Borrows the text of a claim that is a string or an exact integer. NULL for any other, and for an
 * empty one. */
const char *caller_claim_text(struct json_object *claim);

#endif
