/* POSIX extended regular expressions over UTF-8, whatever the process's locale. Any thread may use
 * a compiled one. */
#ifndef SCHEMA_PATTERN_H
#define SCHEMA_PATTERN_H

#include "base/arena.h"
#include "base/error.h"

struct pattern;

/* The arena owns the result. A faulty expression is ERROR_CONFIGURATION, with the fault and its
 * mend as the message. */
MUST_CHECK bool pattern_compile(struct arena *arena, const char *text,
                                const struct pattern **pattern_out, struct error *err);

/* Whether any part of `text` matches. It fails only without memory. */
MUST_CHECK bool pattern_search(const struct pattern *pattern, const char *text, bool *found_out,
                               struct error *err);

#endif
