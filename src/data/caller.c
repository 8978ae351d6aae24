#include "data/caller.h"

#include <string.h>

const char *caller_claim(const struct caller *caller, const char *name)
{
    if (strcmp(name, "user_id") == 0)
        return caller->user;
    if (strcmp(name, "tenant_id") == 0)
        return caller->tenant;
    return NULL;
}
