#include "data/caller.h"

#include "base/js.h"

#include <string.h>

const char *caller_claim_text(struct json_object *claim)
{
    if (json_object_is_type(claim, json_type_int)) {
        /* json-c clamps what is out of range, which would give two tenants one number. */
        int64_t number = json_object_get_int64(claim);
        return number > INT64_MIN && number < INT64_MAX ? json_object_get_string(claim) : NULL;
    }
    const char *text = js_as_text(claim);
    return text != NULL && text[0] != '\0' ? text : NULL;
}

const char *caller_claim(const struct caller *caller, const char *name)
{
    if (strcmp(name, "user_id") == 0)
        return caller->user;
    if (strcmp(name, "tenant_id") == 0)
        return caller->tenant;
    return caller_claim_text(js_at_path(caller->claims, name));
}
