/* The part of the auth section that depends on its mode. Private to this folder. */
#ifndef CONFIG_IDENTITY_H
#define CONFIG_IDENTITY_H

#include "config/config.h"
#include "config/loader.h"

/* Call it once the section is bound: reads the key for tokens, and reports what conflicts. */
void identity_finish(struct loader *loader, const struct node *root, struct config_auth *auth);

#endif
