/* The tables that receive the change history. */
#include "schema/steps.h"

#include "schema/names.h"

static void require_table(const struct source *source, const char *where, const char *title)
{
    struct draft *likely;
    if (table_find(source, title) == NULL)
        report_at(source, where, "%s", table_explain(source, title, &likely));
}

static void mark_target(const struct source *source, const char *title)
{
    struct draft *target = title != NULL ? table_find(source, title) : NULL;
    if (target != NULL)
        target->is_history_target = true;
}

void history_mark_targets(struct source *source)
{
    const struct config_connection *connection = source->connection;
    if (connection->history_table != NULL)
        require_table(source, "history-table", connection->history_table);
    for (size_t i = 0; i < connection->rule_count; i++) {
        const struct rule *rule = &connection->rules[i];
        for (size_t j = 0; j < rule->setting_count; j++)
            if (rule->settings[j].key == KEY_HISTORY_TABLE)
                require_table(source, build_text(source->build, "%s: history-table", rule->origin),
                              rule->settings[j].values.items[0]);
    }

    mark_target(source, connection->history_table);
    for (size_t i = 0; i < source->draft_count; i++)
        mark_target(source, draft_value(&source->drafts[i], KEY_HISTORY_TABLE));
}
