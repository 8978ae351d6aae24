/* The main file and all that it includes, read through libconfuse into one tree. */
#ifndef CONFIG_TREE_H
#define CONFIG_TREE_H

#include "config/loader.h"

/* Gives `root`, which names the main file, its children. Within a section each key and each
 * untitled section then appears once, titles are distinct, and no value is blank unless its node is
 * spoiled. False if a file could not be understood. */
MUST_CHECK bool tree_read(struct loader *loader, struct node *root);

#endif
