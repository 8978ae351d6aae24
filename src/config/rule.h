/* Metadata before it meets the catalog. A rule string and a `table` or `column` section both become
 * a rule, so that one validator in schema/ serves both. Owned by the loading arena; read-only. */
#ifndef CONFIG_RULE_H
#define CONFIG_RULE_H

#include "base/text.h"
#include "config/keys.h"

struct rule_setting {
    enum metadata_key key;
    struct strings values; /* never empty, nor is any item; exactly one unless the key is a list */
};

struct rule {
    const char *origin; /* for messages, such as: table "orders", or: rule 'dbo.*' */
    bool is_section;    /* then names are literal, and `*` is no wildcard */
    const char *schema; /* NULL in a section, where `table` is the whole title */
    const char *table;
    const char *column;                  /* NULL for a rule about the table */
    const char *has_column;              /* from |has(column), or NULL */
    const struct rule_setting *settings; /* each key at most once, and right for table or column */
    size_t setting_count;
    bool dropped[KEY_COUNT]; /* written, but left out for a fault that has been reported */
};

#endif
