/* A connection's rule strings and its table and column sections, as one list of rules. */
#ifndef CONFIG_RULES_H
#define CONFIG_RULES_H

#include "config/config.h"
#include "config/loader.h"

void rules_collect(struct loader *loader, const struct node *section,
                   struct config_connection *connection);

#endif
