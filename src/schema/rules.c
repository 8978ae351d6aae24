/* Selects the tables and columns of each rule, and lays its settings over the earlier ones. */
#include "schema/steps.h"

#include "schema/names.h"

#include <string.h>

static bool has_wildcard(const char *part)
{
    return strchr(part, '*') != NULL;
}

static void note_dropped(bool lost[KEY_COUNT], const struct rule *rule)
{
    for (size_t key = 0; key < KEY_COUNT; key++)
        lost[key] = lost[key] || rule->dropped[key];
}

static void note_lost(bool lost[KEY_COUNT], const struct rule *rule)
{
    note_dropped(lost, rule);
    for (size_t i = 0; i < rule->setting_count; i++)
        lost[rule->settings[i].key] = true;
}

static void merge(struct build *build, struct settings *settings, const struct rule *rule)
{
    for (size_t i = 0; i < rule->setting_count; i++) {
        const struct rule_setting *given = &rule->settings[i];
        struct setting **slot = &settings->first;
        while (*slot != NULL && (*slot)->key != given->key)
            slot = &(*slot)->next;
        if (*slot == NULL)
            *slot = build_array(build, 1, sizeof **slot);
        if (*slot == NULL)
            return;
        **slot = (struct setting){ (*slot)->next, given->key, given->values, rule };
    }
}

/* From here on the table exists for tablechat. False without memory. */
static bool mark_named(struct draft *draft)
{
    if (draft->columns != NULL)
        return true;
    const struct db_table *table = draft->table.db;
    struct build *build = draft->source->build;
    struct column *columns = build_array(build, table->column_count, sizeof *columns);
    draft->column_settings = build_array(build, table->column_count, sizeof(struct settings));
    if (columns == NULL || draft->column_settings == NULL)
        return false;
    for (size_t i = 0; i < table->column_count; i++)
        columns[i].db = &table->columns[i];
    draft->columns = columns;
    draft->table.columns = columns;
    draft->table.column_count = table->column_count;
    return true;
}

static void apply_to_table(struct draft *draft, const struct rule *rule)
{
    note_dropped(draft->lost, rule);
    if (mark_named(draft))
        merge(draft->source->build, &draft->settings, rule);
}

static void apply_to_column(struct draft *draft, size_t index, const struct rule *rule)
{
    note_dropped(draft->lost, rule);
    if (mark_named(draft))
        merge(draft->source->build, &draft->column_settings[index], rule);
}

static void apply_column_section(struct draft *draft, const struct rule *rule)
{
    size_t index;
    if (column_find(draft, rule->column, &index)) {
        apply_to_column(draft, index, rule);
    } else {
        report_at(draft->source, rule->origin, "%s", column_explain(draft, rule->column));
        note_lost(draft->lost, rule);
    }
}

/* A table's section is a rule for the table, which alone reports on the title, and one for each of
 * its columns. config_load() has refused titles that differ only in case. */
static void apply_section(struct source *source, const struct rule *rule)
{
    struct draft *draft = table_find(source, rule->table);
    if (draft == NULL) {
        const char *why = table_explain(source, rule->table, &draft);
        if (rule->column == NULL)
            report_at(source, rule->origin, "%s", why);
        if (draft != NULL)
            note_lost(draft->lost, rule);
        note_lost(source->build->lost, rule);
        return;
    }
    if (draft->section == NULL)
        draft->section = rule;
    else if (rule->column == NULL)
        report_at(source, rule->origin,
                  "names the same table as table \"%s\"; merge the two sections",
                  draft->section->table);
    if (rule->column != NULL)
        apply_column_section(draft, rule);
    else
        apply_to_table(draft, rule);
}

/* A selector on its way over a catalog, which counts what passed each of its parts. */
struct selection {
    struct source *source;
    const struct rule *rule;
    void (*visit)(struct selection *, struct draft *);
    size_t groups, tables, tables_with_column, applied;
    const struct table_group *ambiguous; /* where the name fits several tables */
    struct text_nearest nearest_column;
};

static void visit_group(struct selection *selection, const struct table_group *group)
{
    const char *pattern = selection->rule->table;
    selection->groups++;
    if (has_wildcard(pattern)) {
        for (size_t i = 0; i < group->count; i++)
            if (text_matches(pattern, group->drafts[i]->table.db->name))
                selection->visit(selection, group->drafts[i]);
        return;
    }
    struct draft *draft = group_find_table(group, pattern);
    if (draft != NULL)
        selection->visit(selection, draft);
    else if (group_has_table(group, pattern))
        selection->ambiguous = group;
}

static void visit_tables(struct selection *selection)
{
    const struct source *source = selection->source;
    const char *pattern = selection->rule->schema;
    if (!has_wildcard(pattern)) {
        const struct table_group *group = group_find(source, pattern);
        if (group != NULL)
            visit_group(selection, group);
        return;
    }
    for (size_t i = 0; i < source->group_count; i++)
        if (text_matches(pattern, source->groups[i].schema))
            visit_group(selection, &source->groups[i]);
}

static bool has_column(const struct draft *draft, const char *pattern)
{
    for (size_t i = 0; i < draft->table.db->column_count; i++)
        if (text_matches(pattern, draft->table.db->columns[i].name))
            return true;
    return false;
}

static void apply_to_columns(struct selection *selection, struct draft *draft)
{
    const struct rule *rule = selection->rule;
    if (!has_column(draft, rule->column))
        return;
    selection->applied++;
    size_t index;
    if (has_wildcard(rule->column)) {
        for (index = 0; index < draft->table.db->column_count; index++)
            if (text_matches(rule->column, draft->table.db->columns[index].name))
                apply_to_column(draft, index, rule);
    } else if (column_find(draft, rule->column, &index)) {
        apply_to_column(draft, index, rule);
    } else {
        report_at(draft->source, rule->origin, "in table \"%s\", %s", draft_title(draft),
                  column_explain(draft, rule->column));
        note_lost(draft->lost, rule);
    }
}

static void apply_if_selected(struct selection *selection, struct draft *draft)
{
    const struct rule *rule = selection->rule;
    selection->tables++;
    if (rule->has_column != NULL && !has_column(draft, rule->has_column))
        return;
    selection->tables_with_column++;
    if (rule->column != NULL) {
        apply_to_columns(selection, draft);
    } else {
        selection->applied++;
        apply_to_table(draft, rule);
    }
}

static void consider_columns(struct selection *selection, struct draft *draft)
{
    note_lost(draft->lost, selection->rule);
    for (size_t i = 0; i < draft->table.db->column_count; i++)
        text_nearest_offer(&selection->nearest_column, draft->table.db->columns[i].name);
}

static const char *explain_no_column(struct selection *selection)
{
    struct build *build = selection->source->build;
    const struct rule *rule = selection->rule;
    const char *name = selection->tables_with_column == 0 ? rule->has_column : rule->column;
    selection->nearest_column.typed = name;
    selection->visit = consider_columns;
    visit_tables(selection);
    return build_text(build, "no table that it selects has a column \"%s\"; %s", name,
                      name_suggest(build, &selection->nearest_column, "mend or remove the rule"));
}

static const char *explain_no_table(const struct selection *selection)
{
    struct source *source = selection->source;
    const struct rule *rule = selection->rule;
    const char *why = "no table fits the pattern; mend or remove the rule";
    struct draft *likely = NULL;
    if (!has_wildcard(rule->table)) {
        const char *schema = has_wildcard(rule->schema) ? "" : rule->schema;
        why = table_explain(
            source, build_text(source->build, "%s%s%s", schema, *schema ? "." : "", rule->table),
            &likely);
        if (likely != NULL)
            note_lost(likely->lost, rule);
    } else {
        for (size_t i = 0; i < source->draft_count; i++)
            note_lost(source->drafts[i].lost, rule);
    }
    if (selection->groups == 0 && has_wildcard(rule->schema) && source->draft_count > 0)
        return "no schema fits the pattern; mend or remove the rule";
    return selection->groups == 0 ? group_explain(source, rule->schema) : why;
}

static void apply_selector(struct source *source, const struct rule *rule)
{
    struct selection selection = { .source = source, .rule = rule, .visit = apply_if_selected };
    visit_tables(&selection);
    if (selection.ambiguous != NULL) {
        struct draft *likely;
        const char *title =
            build_text(source->build, "%s.%s", selection.ambiguous->schema, rule->table);
        report_at(source, rule->origin, "%s", table_explain(source, title, &likely));
    } else if (selection.applied == 0) {
        report_at(source, rule->origin, "matches nothing: %s",
                  selection.tables > 0 ? explain_no_column(&selection)
                                       : explain_no_table(&selection));
    } else {
        return;
    }
    note_lost(source->build->lost, rule);
}

void rules_apply(struct source *source)
{
    for (size_t i = 0; i < source->connection->rule_count; i++) {
        const struct rule *rule = &source->connection->rules[i];
        note_dropped(source->build->lost, rule);
        if (source->catalog == NULL)
            note_lost(source->build->lost, rule);
        else if (rule->is_section)
            apply_section(source, rule);
        else
            apply_selector(source, rule);
    }
}
