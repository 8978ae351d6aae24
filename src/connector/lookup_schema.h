/* Describes to the model the input that lookup.h reads. */
#ifndef CONNECTOR_LOOKUP_SCHEMA_H
#define CONNECTOR_LOOKUP_SCHEMA_H

#include "connector/connector.h"

/* The properties `filters`, `sort`, `limit` and `offset`, as a new object for the js_ builders. */
struct json_object *lookup_schema_properties(const struct tablechat_offer *offer);

#endif
