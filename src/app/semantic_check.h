/* The checks of metrics, synonyms and golden queries that need the finished schema and the gate.
 * They touch no database. One thread. */
#ifndef APP_SEMANTIC_CHECK_H
#define APP_SEMANTIC_CHECK_H

#include "data/data.h"

/* Adds every problem that it finds. */
void semantic_check(const struct config *config, const struct data *data,
                    struct problems *problems);

#endif
