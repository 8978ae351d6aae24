/* Outside text inside Markdown. No state. */
#ifndef BASE_MARKDOWN_H
#define BASE_MARKDOWN_H

#include "base/buf.h"

/* Appends valid UTF-8 so that it renders as itself, on one line, with no markup and no link. It is
 * for the middle of a line: a mark that matters only at the start of one is left alone. */
void markdown_add_text(struct buf *out, const char *text);

#endif
