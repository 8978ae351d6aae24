/* Our side of tablechat/connector.h: what a plug-in may ask for, and the checks on what it gives
 * back. Safe in any thread. */
#ifndef CONNECTOR_HOST_H
#define CONNECTOR_HOST_H

#include "connector/connector.h"

extern const struct tablechat_host plugin_host;

/* Runs one of a plug-in's define functions. Its faults are ERROR_CONFIGURATION. */
MUST_CHECK bool host_define(struct tablechat_offer *offer,
                            bool (*define)(struct tablechat_offer *));

/* Runs a plug-in's tool. The error's message holds the plug-in's words only if it rejected the
 * input. */
MUST_CHECK bool host_run(struct tablechat_call *call);

#endif
