/* The steps of schema_build(), one file each, in the order in which they run. Each reports what is
 * wrong with its own topic, and fills in as much as it can for those that follow. Private to this
 * folder; one thread. */
#ifndef SCHEMA_STEPS_H
#define SCHEMA_STEPS_H

#include "schema/draft.h"

/* For each connection, even one with no catalog */
void values_check(const struct source *source);
void rules_apply(struct source *source);

/* For each connection that has a catalog */
void trail_keys_mark_targets(struct source *source);
void references_index(struct source *source);
void joins_resolve(struct source *source);

/* For each table that metadata names */
void common_keys_read(struct draft *draft);
void connectors_read(struct draft *draft);
void scope_read(struct draft *draft);
void policy_read(struct draft *draft);
void populate_read(struct draft *draft);
void validation_keys_read(struct draft *draft);
void media_keys_read(struct draft *draft);
void plan_keys_read(struct draft *draft);
void encryption_read(struct draft *draft);
void trail_keys_read(struct draft *draft);
void references_read(struct draft *draft);
void tool_names_assign(struct draft *draft);

/* Once, over all of those tables */
void scope_check_chains(struct build *build);
void references_check(const struct build *build);
void chat_pair_read(struct build *build);
void chat_rules_check(const struct build *build);
void encryption_check_chat(const struct build *build);
void isolation_check(struct build *build);
void tool_names_check(struct build *build);
void query_tables_check(const struct build *build);

/* For each connection, once all of that is done */
void query_tables_list(const struct source *source, struct semantics *semantics);
void semantics_read(const struct source *source, struct semantics *semantics);

/* Last of all */
void stitch_read(struct build *build);

/* What the steps ask of each other */

/* Whether the model may write SQL over it. */
bool query_tables_include(const struct table *table);

/* Reports the tokens of a chat-connector value that name no connector. */
void connectors_check_tokens(const struct source *source, const struct rule *rule,
                             struct strings tokens);

/* Each reports a value that is wrong on any column. */
void encryption_check_key_ref(const struct source *source, const struct rule *rule,
                              const char *name);
void validation_keys_check_value(const struct source *source, const struct rule *rule,
                                 enum metadata_key key, const char *value);

/* Reports a table that `key` puts to use though it is hidden or receives history or events. */
void common_keys_require_published(const struct draft *draft, enum metadata_key key);

/* Splits `column = {claim}`. False if the text has another form. */
MUST_CHECK bool scope_parse(struct build *build, const char *text, const char **column_out,
                            const char **claim_out);

/* The one parent row that `column` points at, through a foreign key or a join. With `wanted`, only
 * that column will do. Otherwise the result's draft is NULL, and this reports why under `key`. */
struct draft_column joins_find_parent(const struct draft *draft, enum metadata_key key,
                                      const struct column *column,
                                      const struct draft_column *wanted);

#endif
