/* The part of the model section that depends on its provider. Private to this folder. */
#ifndef CONFIG_MODEL_H
#define CONFIG_MODEL_H

#include "config/config.h"
#include "config/loader.h"

/* Call it once the section is bound: fills in defaults and the key, and reports what conflicts. */
void model_finish(struct loader *loader, const struct node *root, struct config_model *model);

#endif
