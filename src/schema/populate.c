/* The columns that tablechat stamps with the time or the user of a write. */
#include "schema/steps.h"

#include "schema/columns.h"
#include "schema/names.h"
#include "schema/words.h"

#include <string.h>

/* The use of a column that this stamp would spoil, or NULL. */
static const char *rival_use(const struct draft *draft, const struct column *column,
                             enum populate stamp)
{
    const struct table *table = &draft->table;
    bool repeats = stamp == POPULATE_UPDATED_ON || stamp == POPULATE_UPDATED_BY;
    if (column_is_computed(column->db))
        return "is generated";
    if (repeats && column_is_in_primary_key(&draft->table, column))
        return "is in the primary key, which an update must not change";
    if (column == table->tenant_column)
        return "is already used for tenant-filter";
    if (table->tenant_via != NULL && column == table->tenant_via->column)
        return "is already used for tenant-via";
    if (column == table->soft_delete)
        return "is already used for soft-delete";
    if (column == table->row_scope.column &&
        (stamp != POPULATE_CREATED_BY || strcmp(table->row_scope.claim, "user_id") != 0))
        return "is already used for policy-row-scope";
    return NULL;
}

static void read_stamp(struct draft *draft, struct column *column, enum populate stamp)
{
    bool is_time = stamp == POPULATE_CREATED_ON || stamp == POPULATE_UPDATED_ON;
    const char *rival = rival_use(draft, column, stamp);
    if (is_time ? !column_holds_moments(column->db) : !column_holds_claims(column->db))
        report_column(draft, column, KEY_POPULATE, "the column is %s; put %s on a %s column",
                      column_type(column->db), words_name(KEY_POPULATE, stamp),
                      is_time ? "date or timestamp" : "text, integer or UUID");
    else if (rival != NULL)
        report_column(draft, column, KEY_POPULATE, "the column %s; give %s a column of its own",
                      rival, words_name(KEY_POPULATE, stamp));
    else
        column->populate = stamp;
}

void populate_read(struct draft *draft)
{
    for (size_t i = 0; i < draft->table.column_count; i++) {
        const struct settings *settings = &draft->column_settings[i];
        enum populate stamp = words_value(settings, KEY_POPULATE);
        if (stamp != POPULATE_NOTHING)
            read_stamp(draft, &draft->columns[i], stamp);
        if (settings_find(settings, KEY_POPULATE) != NULL &&
            draft->columns[i].populate == POPULATE_NOTHING)
            draft->lost[KEY_POPULATE] = true;
    }
}
