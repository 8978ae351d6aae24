/* What the model is told about writing SQL, as the lines of a list. For this folder alone.
 * No state. */
#ifndef CHAT_ADVICE_H
#define CHAT_ADVICE_H

#include "connector/atlas.h"

/* The engine's name, as a model knows it. */
const char *advice_dialect_name(const struct atlas *atlas);

/* What holds in every database. */
void advice_add_general(const struct caller *caller, struct buf *out);

/* What holds in this one. */
void advice_add_dialect(const struct atlas *atlas, struct buf *out);

/* Ends the list, with no line break. */
void advice_add_last(const struct config *config, struct buf *out);

#endif
