/* Files compiled into the program by embed.sh. Constant, so any thread may read them. */
#ifndef WEB_ASSETS_H
#define WEB_ASSETS_H

#include "base/first.h"

/* embed.sh fills these fields by position. */
struct web_asset {
    const char *name; /* "index.html" is at the mount, the rest at assets/VERSION/NAME */
    const char *content_type;
    const char *version;        /* changes with the bytes; for ETag, which adds the quotes */
    const unsigned char *bytes; /* followed by a NUL that size does not count */
    size_t size;
};

/* The VERSION in index.html's links. It changes with any of the page's files. */
extern const char web_page_version[];

/* One of the page's files; NULL if there is none of that name. */
const struct web_asset *web_find_asset(const char *name);

/* The same, in any table that embed.sh wrote. */
const struct web_asset *web_find_in(const struct web_asset *table, const char *name);

#endif
