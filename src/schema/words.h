/* The keys whose values come from a fixed list of words. Private to this folder; one thread. */
#ifndef SCHEMA_WORDS_H
#define SCHEMA_WORDS_H

#include "schema/draft.h"

/* Reports each value that is not one of its key's words. Other keys pass. */
void words_check(const struct source *source, const struct rule *rule,
                 const struct rule_setting *setting);

/* What the key's words stand for, or-ed together: flags, or the value of an enum. 0 if the key is
 * not set; a wrong word counts for nothing. */
unsigned words_value(const struct settings *settings, enum metadata_key key);

/* False if the key has a wrong word, which words_check() has reported. */
bool words_are_known(const struct settings *settings, enum metadata_key key);

/* The key's word for one value that it can have. */
const char *words_name(enum metadata_key key, unsigned value);

#endif
