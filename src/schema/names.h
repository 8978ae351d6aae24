/* Finds the schemas, tables and columns that metadata names. The case of ASCII letters matters only
 * where ignoring it would be ambiguous. Private to this folder; one thread.
 * Each *_find() is silent, and its *_explain() says why it failed and how to mend that. */
#ifndef SCHEMA_NAMES_H
#define SCHEMA_NAMES_H

#include "schema/draft.h"

/* Orders names without regard to case. */
int name_compare(const char *a, const char *b);

/* The words that offer `nearest->best`, or else `otherwise`. */
const char *name_suggest(struct build *build, const struct text_nearest *nearest,
                         const char *otherwise);

/* Fills source->groups, which the rest of this header needs. False without memory. */
MUST_CHECK bool groups_build(struct source *source);

/* `dbo` finds the default schema where there is no such schema. */
const struct table_group *group_find(const struct source *source, const char *schema);
const char *group_explain(const struct source *source, const char *schema);
struct draft *group_find_table(const struct table_group *group, const char *name);
bool group_has_table(const struct table_group *group, const char *name); /* even ambiguously */

/* `title` is `table` or `schema.table`. *likely_out is the table probably meant, or NULL. */
struct draft *table_find(const struct source *source, const char *title);
const char *table_explain(const struct source *source, const char *title,
                          struct draft **likely_out);

MUST_CHECK bool column_find(const struct draft *draft, const char *name, size_t *index_out);
const char *column_explain(const struct draft *draft, const char *name);

/* `path` is `[schema.]table.column`. On failure, column_out->draft is the table probably meant,
 * or NULL, and the explanation is returned; success returns NULL. */
const char *column_path_resolve(const struct source *source, const char *path,
                                struct draft_column *column_out);

/* The column that a key of a named table refers to. NULL if the key is not set, or if there is no
 * such column, which this reports. */
const struct column *column_named(struct draft *draft, enum metadata_key key, const char *name);
const struct column *column_of_key(struct draft *draft, enum metadata_key key);

/* The column's type in the engine's words, for messages. */
const char *column_type(const struct db_column *column);

#endif
