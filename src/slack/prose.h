/* The model's Markdown, as far as it helps in Slack: bold, code, headings, bullets and tables.
 * Any other markup, links and images included, stays as it was written. No state. */
#ifndef SLACK_PROSE_H
#define SLACK_PROSE_H

#include "slack/rich.h"

/* `markdown` is valid UTF-8. NULL counts as a lack of memory. */
void prose_add(struct rich *rich, const char *markdown);

#endif
