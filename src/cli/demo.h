/* The files of the demo. Each function fills an empty file that the caller has made at an absolute
 * `path`. On failure `err` is set, and the caller removes the file. One thread. */
#ifndef CLI_DEMO_H
#define CLI_DEMO_H

#include "base/error.h"

/* The rows depend on nothing but today's date. */
MUST_CHECK bool demo_write_shop(const char *path, struct error *err);

MUST_CHECK bool demo_write_chat_store(const char *path, struct error *err);
MUST_CHECK bool demo_write_config(const char *path, struct error *err);

/* What --stitched adds, and the configuration that goes with them. */
MUST_CHECK bool demo_write_crm(const char *path, struct error *err);
MUST_CHECK bool demo_write_crm_config(const char *path, struct error *err);
MUST_CHECK bool demo_write_stitched_config(const char *path, struct error *err);

#endif
