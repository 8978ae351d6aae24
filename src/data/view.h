/* What a caller may do with a table and its columns, before any row is looked at. Tools are built
 * from these answers, and reads and writes enforce the same ones. Safe in any thread. */
#ifndef DATA_VIEW_H
#define DATA_VIEW_H

#include "data/data.h"

/* Whether policy allows the action on the table. */
bool view_allows(const struct table *table, enum action action);

/* Whether the column exists for this access. */
bool view_shows(const struct data_access *access, const struct column *column);

/* Whether the table may be read, and has a column that is shown. */
bool view_shows_table(const struct data_access *access, const struct table *table);

/* Whether a column may also filter or order rows. On an encrypted column that would be an oracle.
 */
bool view_may_compare(const struct data_access *access, const struct column *column);

/* Whether its values arrive masked. */
bool view_masks(const struct data_access *access, const struct column *column);

/* Whether a write may give the column a value. The server alone fills scope, soft-delete and
 * populated columns. */
bool view_may_write(const struct data_access *access, const struct table *table,
                    const struct column *column);

/* Whether a preview shows the column's current value. Where reading is not allowed, only the key's
 * columns are shown. */
bool view_previews(const struct data_access *access, const struct table *table,
                   const struct column *column);

/* Whether both tables of a stitch's join key, and all of its columns, are shown. */
bool view_shows_join_key(const struct data_access *access, const struct stitch_key *key);

/* The shown column with that tool name. A hidden one reads exactly as an absent one:
 * ERROR_INVALID_REQUEST, with the nearest shown name. */
MUST_CHECK bool view_find_column(const struct data_access *access, const struct table *table,
                                 const char *tool_name, const struct column **column_out,
                                 struct error *err);

/* ERROR_DENIED unless the caller has each claim that the table's scope needs, in a form that its
 * column can hold. */
MUST_CHECK bool view_check_claims(const struct data_access *access, const struct table *table,
                                  struct arena *arena, struct error *err);

#endif
