/* Finds the faults in a tool for which a provider would refuse every request. Failures are
 * ERROR_CONFIGURATION, in a sentence for the tool's author. No state. */
#ifndef CONNECTOR_TOOL_CHECK_H
#define CONNECTOR_TOOL_CHECK_H

#include "base/js.h"

/* Accepts NULL, which fails. */
MUST_CHECK bool tool_check_name(const char *name, struct error *err);

/* Borrows a JSON object. Checks the keywords that give a schema its shape, and lets others be. */
MUST_CHECK bool tool_check_schema(struct json_object *schema, struct error *err);

#endif
