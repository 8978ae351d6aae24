/* The writes that the model may propose: each must be one that could succeed for someone. */
#include "schema/steps.h"

#include "db/dialect.h"
#include "schema/columns.h"
#include "schema/words.h"

/* Why nothing can be written to the table, and the mend, or NULL. */
static const char *unwritable(const struct draft *draft)
{
    const struct db_table *table = draft->table.db;
    const struct db_dialect *dialect = draft->source->catalog->dialect;
    if (!db_dialect_writes(dialect))
        return build_text(draft->source->build,
                          "the %s dialect only reads; use SQLite, PostgreSQL, MariaDB, MySQL or "
                          "SQL Server",
                          db_dialect_name(dialect));
    if (table->is_view)
        return "this is a view, which has no primary key; write to the table under it";
    if (table->primary_key.count == 0)
        return "the table has no primary key to name a row by; give it one";
    if (!table->can_roll_back)
        return CANNOT_ROLL_BACK;
    if (draft->table.tenant_shared)
        return "no one may write a tenant-shared table; give it tenant-filter or tenant-via";
    return NULL;
}

static bool is_scope_column(const struct table *table, const struct column *column)
{
    return column == table->tenant_column || column == table->row_scope.column;
}

/* What keeps every caller from writing the column, or NULL. */
static const char *write_barrier(const struct column *column)
{
    return column->write_denied ? "policy-write-deny" : column_withheld_by(column);
}

static void check_insert(const struct draft *draft)
{
    for (size_t i = 0; i < draft->table.column_count; i++) {
        const struct column *column = &draft->columns[i];
        if (is_scope_column(&draft->table, column) && column_is_computed(column->db))
            report_key(draft, KEY_CHAT_PLAN_OPERATIONS,
                       "an insert stamps the caller's scope on column \"%s\", which is generated; "
                       "scope the table by a plain column, or remove insert",
                       column->db->name);
        else if (column_must_be_given(&draft->table, column) && write_barrier(column) != NULL)
            report_key(draft, KEY_CHAT_PLAN_OPERATIONS,
                       "an insert needs column \"%s\", which %s keeps from the model; lift that, "
                       "give the column a default, or remove insert",
                       column->db->name, write_barrier(column));
    }
}

static void check_key_shown(const struct draft *draft)
{
    struct db_key key = draft->table.db->primary_key;
    for (size_t i = 0; i < key.count; i++) {
        const struct column *column = &draft->columns[key.columns[i]];
        const char *cause = column_withheld_by(column);
        if (cause != NULL && column != draft->table.tenant_column)
            report_key(draft, KEY_CHAT_PLAN_OPERATIONS,
                       "update and delete name a row by key column \"%s\", which %s keeps from the "
                       "model; lift that, or allow only insert",
                       column->db->name, cause);
    }
}

static void check_update(const struct draft *draft)
{
    for (size_t i = 0; i < draft->table.column_count; i++) {
        const struct column *column = &draft->columns[i];
        if (!column_is_in_primary_key(&draft->table, column) &&
            !column_is_filled_by_server(&draft->table, column) && write_barrier(column) == NULL)
            return;
    }
    report_key(draft, KEY_CHAT_PLAN_OPERATIONS,
               "no column outside the primary key can be written; allow one, or remove update");
}

/* Policy wins, as it may come from a wildcard that is meant to. */
static void warn_of_forbidden(const struct draft *draft, unsigned forbidden)
{
    for (unsigned action = ACTION_INSERT; action <= ACTION_DELETE; action <<= 1)
        if ((forbidden & action) != 0)
            warn_key(draft, KEY_CHAT_PLAN_OPERATIONS,
                     "policy-actions forbids %s, so nobody gets that tool; remove it here, or add "
                     "%s there",
                     words_name(KEY_CHAT_PLAN_OPERATIONS, action),
                     words_name(KEY_POLICY_ACTIONS, action));
}

void plan_keys_read(struct draft *draft)
{
    struct table *table = &draft->table;
    if ((table->connectors & CONNECTOR_PLAN) == 0)
        return;
    if (!draft_may_have(draft, KEY_CHAT_PLAN_OPERATIONS))
        report_key(draft, KEY_CHAT_PLAN_OPERATIONS,
                   "is required with the plan connector; list some of insert, update and delete");
    const char *fault = unwritable(draft);
    if (fault != NULL) {
        report_key(draft, KEY_CHAT_CONNECTOR, "%s, or remove plan", fault);
        return;
    }
    unsigned listed = words_value(&draft->settings, KEY_CHAT_PLAN_OPERATIONS);
    table->plan_actions = listed & table->actions;
    warn_of_forbidden(draft, listed & ~table->actions);
    if ((table->plan_actions & ACTION_INSERT) != 0 && draft_knows_its_fillers(draft))
        check_insert(draft);
    if ((table->plan_actions & (ACTION_UPDATE | ACTION_DELETE)) != 0)
        check_key_shown(draft);
    if ((table->plan_actions & ACTION_UPDATE) != 0)
        check_update(draft);
}
