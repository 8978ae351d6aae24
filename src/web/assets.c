#include "web/assets.h"

#include <string.h>

extern const struct web_asset web_page_files[];

const struct web_asset *web_find_asset(const char *name)
{
    return web_find_in(web_page_files, name);
}

const struct web_asset *web_find_in(const struct web_asset *table, const char *name)
{
    for (const struct web_asset *asset = table; asset->name != NULL; asset++) {
        if (strcmp(asset->name, name) == 0)
            return asset;
    }
    return NULL;
}
