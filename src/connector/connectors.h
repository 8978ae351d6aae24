/* The connectors of one configuration: those built in, and one for each `plugin` section.
 * Nothing changes after loading, so any thread may use them. */
#ifndef CONNECTOR_CONNECTORS_H
#define CONNECTOR_CONNECTORS_H

#include "connector/connector.h"

struct connectors {
    const struct connector *items; /* by priority, and then in the order of the sections */
    size_t count;
};

/* The arena owns the result, and unloads the plug-ins when it is freed. Adds every problem that it
 * finds, and leaves out a plug-in that has one. NULL without memory. Use one thread at a time. */
const struct connectors *connectors_load(struct arena *arena, const struct config *config,
                                         struct problems *problems);

#endif
