/* Turns the tree's text into the fields that the table of settings names. */
#ifndef CONFIG_BIND_H
#define CONFIG_BIND_H

#include "base/text.h"
#include "config/loader.h"

/* Fills `target`, the zeroed struct of `section`, and those of the sections inside it.
 * A bad value is reported, and the default takes its place. */
void bind_section(struct loader *loader, struct node *section, void *target);

/* The node's values as they are. Empty without memory. */
struct strings bind_strings(struct loader *loader, const struct node *node);

#endif
