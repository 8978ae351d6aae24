/* Rule strings: any number of `schema.table[.column][|has(column)] { key: value; key: a,b }`. */
#ifndef CONFIG_RULE_STRING_H
#define CONFIG_RULE_STRING_H

#include "config/loader.h"
#include "config/rule.h"

struct rule_list {
    struct rule *items;
    size_t count;
};

/* Appends the rule with a copy of its array of settings. */
void rule_list_add(struct loader *loader, struct rule_list *list, struct rule rule);

/* Appends the rules in one value of `metadata`, leaving out what it reports as faulty. */
void rule_string_parse(struct loader *loader, const struct value *string, struct rule_list *list);

#endif
