/* The files that a configuration is made of, as clean text. */
#ifndef CONFIG_SOURCE_H
#define CONFIG_SOURCE_H

#include "config/loader.h"

/* Reads UTF-8 text into the scratch arena, with no byte-order mark and with \n for every line end,
 * and adds the file to the digest. NULL after a report at `asker`, the node that names the file. */
char *source_read(struct loader *loader, const struct node *asker, const char *path);

#endif
