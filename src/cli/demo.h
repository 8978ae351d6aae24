/* The SQLite files that `init` makes. Each function fills an empty file that the caller has made at
 * an absolute `path`. On failure `err` is set, and the caller removes the file. One thread. */
#ifndef CLI_DEMO_H
#define CLI_DEMO_H

#include "base/error.h"

/* The rows depend on nothing but today's date. */
MUST_CHECK bool demo_write_shop(const char *path, struct error *err);

MUST_CHECK bool demo_write_chat_store(const char *path, struct error *err);

/* The second database of --stitched. */
MUST_CHECK bool demo_write_crm(const char *path, struct error *err);

#endif
