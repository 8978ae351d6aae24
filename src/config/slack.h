/* The checks of Slack's settings that span several keys. For this folder alone. */
#ifndef CONFIG_SLACK_H
#define CONFIG_SLACK_H

#include "config/config.h"
#include "config/loader.h"

void slack_config_finish(struct loader *loader, const struct node *root, struct config *config);

#endif
