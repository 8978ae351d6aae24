/* The page's files, compiled into the program. Constant, so any thread may read them. */
#ifndef WEB_ASSETS_H
#define WEB_ASSETS_H

#include "base/first.h"

struct web_asset {
    const char *name; /* "index.html" is served at the mount, the rest at assets/NAME */
    const char *content_type;
    const char *version; /* changes with the bytes; for ETag */
    const unsigned char *bytes;
    size_t size;
};

/* NULL if there is none of that name. */
const struct web_asset *web_find_asset(const char *name);

#endif
