/* Everything wrong with a configuration, gathered so that one run can list it all. Only admins read
 * these, so they may hold paths and driver text, but never secrets. One thread.
 * Start with `struct problems p = { .arena = arena };`; the arena owns the texts. */
#ifndef BASE_PROBLEMS_H
#define BASE_PROBLEMS_H

#include "base/arena.h"

struct problem {
    struct problem *next;
    bool is_warning;
    bool is_news; /* a warning of something that has happened, and not of how things are set up */
    const char *text; /* where, what is wrong, and how to mend it */
};

struct problems {
    struct arena *arena;
    struct problem *first, *last;
    size_t errors;  /* counts even those that there was no memory to list */
    size_t outages; /* those of the errors that are a database not answering */
};

void problems_add(struct problems *problems, const char *format, ...) PRINTF_LIKE(2, 3);
void problems_warn(struct problems *problems, const char *format, ...) PRINTF_LIKE(2, 3);
void problems_warn_of_news(struct problems *problems, const char *format, ...) PRINTF_LIKE(2, 3);
void problems_add_no_memory(struct problems *problems);

#endif
