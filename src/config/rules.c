#include "config/rules.h"

#include "config/bind.h"
#include "config/rule_string.h"

static bool is_usable(const struct node *node, enum setting_kind kind)
{
    return node->setting->kind == kind && !node->spoiled;
}

static void add_section(struct loader *loader, struct rule_list *list, const struct node *section,
                        const char *table, const char *column)
{
    struct rule_setting found[KEY_COUNT];
    struct rule rule = { .is_section = true, .table = table, .column = column, .settings = found };
    rule.origin = loader_need(
        loader, column == NULL
                    ? arena_printf(loader->arena, "table \"%s\"", table)
                    : arena_printf(loader->arena, "table \"%s\", column \"%s\"", table, column));
    for (const struct node *node = section->children; node != NULL; node = node->next)
        if (is_usable(node, SETTING_METADATA))
            found[rule.setting_count++] =
                (struct rule_setting){ (enum metadata_key)(node->setting - settings),
                                       bind_strings(loader, node) };
    for (size_t key = 0; key < KEY_COUNT; key++)
        rule.dropped[key] = node_dropped(section, &settings[key]);
    rule_list_add(loader, list, rule);
}

static void add_table(struct loader *loader, struct rule_list *list, const struct node *table)
{
    add_section(loader, list, table, table->values->text, NULL);
    for (const struct node *node = table->children; node != NULL; node = node->next)
        if (is_usable(node, SETTING_SECTION))
            add_section(loader, list, node, table->values->text, node->values->text);
}

void rules_collect(struct loader *loader, const struct node *section,
                   struct config_connection *connection)
{
    struct rule_list list = { 0 };
    const struct node *metadata = node_child(section, "metadata");
    if (metadata != NULL && !metadata->spoiled)
        for (const struct value *value = metadata->values; value != NULL; value = value->next)
            rule_string_parse(loader, value, &list);
    for (const struct node *node = section->children; node != NULL; node = node->next)
        if (node->setting->opens == IN_TABLE && !node->spoiled)
            add_table(loader, &list, node);
    connection->rules = list.items;
    connection->rule_count = list.count;
}
