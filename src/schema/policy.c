/* What may be done to a table and its columns, and what a delete means. */
#include "schema/steps.h"

#include "schema/columns.h"
#include "schema/names.h"
#include "schema/words.h"

static void read_denials(struct draft *draft, enum metadata_key key)
{
    struct strings names = draft_values(draft, key);
    for (size_t i = 0; i < names.count; i++) {
        const struct column *named = column_named(draft, key, names.items[i]);
        if (named == NULL)
            continue;
        struct column *column = &draft->columns[named - draft->columns];
        if (key == KEY_POLICY_WRITE_DENY) {
            column->write_denied = true;
        } else {
            column->read_denied = true;
            column->read_exempt_roles = draft_values(draft, KEY_POLICY_READ_DENY_EXEMPT_ROLES);
        }
    }
}

static void read_soft_delete(struct draft *draft)
{
    const struct column *column = column_of_key(draft, KEY_SOFT_DELETE);
    if (column == NULL)
        return;
    const char *fault = NULL;
    if (!column_holds_moments(column->db))
        fault = column_type(column->db);
    else if (column_is_in_primary_key(&draft->table, column))
        fault = "in the primary key";
    else if (!column->db->nullable && !draft->table.db->is_view)
        fault = "NOT NULL, so every row would count as deleted";
    else if (column_is_computed(column->db))
        fault = "generated";
    if (fault != NULL)
        report_key(draft, KEY_SOFT_DELETE,
                   "column \"%s\" is %s; use a plain date or timestamp column that allows NULL",
                   column->db->name, fault);
    else
        draft->table.soft_delete = column;
}

void policy_read(struct draft *draft)
{
    bool is_limited = draft_has(draft, KEY_POLICY_ACTIONS) &&
                      words_are_known(&draft->settings, KEY_POLICY_ACTIONS);
    draft->table.actions = is_limited ? words_value(&draft->settings, KEY_POLICY_ACTIONS)
                                      : ACTION_READ | ACTION_WRITES;
    if ((draft->table.connectors & (CONNECTOR_EXPLORE | CONNECTOR_MEDIA | CONNECTOR_QUERY)) != 0 &&
        (draft->table.actions & ACTION_READ) == 0)
        warn_key(draft, KEY_POLICY_ACTIONS,
                 "lacks read, so nobody gets a tool that reads this table; add read, or take "
                 "explore, media and query out of chat-connector");
    read_denials(draft, KEY_POLICY_READ_DENY);
    read_denials(draft, KEY_POLICY_WRITE_DENY);
    read_soft_delete(draft);
}
