/* The pass before libconfuse. That library stops at the first fault, miscounts lines, quotes values
 * in its messages, and lets many slips through in silence. So each statement is first checked for
 * its name and shape, and noted with its line. */
#ifndef CONFIG_OUTLINE_H
#define CONFIG_OUTLINE_H

#include "config/loader.h"

struct outline {
    struct node *nodes;   /* the file's own statements */
    struct value *unread; /* the values for libconfuse to supply, linked by next_read */
};

/* Outlines `text`, the contents of `file`, as the inside of `section`. Reports each faulty
 * statement and blanks it in `text`, so that the rest can be read. False if it lost its way. */
MUST_CHECK bool outline_file(struct loader *loader, struct node *section, const char *file,
                             char *text, struct outline *outline);

#endif
