/* The files from etc/ that setup.mk compiles into the command. Constant. */
#ifndef CLI_SETUP_H
#define CLI_SETUP_H

#include "web/assets.h"

extern const struct web_asset setup_files[];

/* `name` must be the base name of a file that setup.mk lists. */
static inline const char *setup_text(const char *name)
{
    return (const char *)web_find_in(setup_files, name)->bytes;
}

#endif
