/* Suggests a tenant key for every table, so that the lines are valid when all are switched on. */
#include "cli/starter.h"

#include <string.h>

/* The likeliest first. */
static const char *const tenant_names[] = {
    " tenant id ", " tenant ",       " tenantid ",   " organization id ", " organisation id ",
    " org id ",    " workspace id ", " company id ", " account id ",      " team id ",
    " site id ",   " shop id ",      " store id ",
};

static const struct starter_column *find_column(const struct starter_table *table,
                                                const char *words)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct starter_column *column = &table->columns[i];
        enum db_type type = column->db->type;
        if (strcmp(column->words, words) == 0 && column->is_nameable &&
            (type == DB_INTEGER || type == DB_TEXT || type == DB_UUID))
            return column;
    }
    return NULL;
}

/* One table with an account_id says little, but one with a tenant_id says enough. */
static const char *choose_name(const struct starter *starter)
{
    const char *best = NULL;
    size_t most = 1;
    for (size_t n = 0; n < COUNT_OF(tenant_names); n++) {
        size_t count = 0;
        for (size_t i = 0; i < starter->table_count; i++)
            count += starter_publishes(&starter->tables[i]) &&
                     find_column(&starter->tables[i], tenant_names[n]) != NULL;
        if (count > 0 && text_starts_with(tenant_names[n], " tenant"))
            return tenant_names[n];
        if (count > most) {
            best = tenant_names[n];
            most = count;
        }
    }
    return best;
}

static void scope(struct starter_table *table, const char *key, const struct starter_column *column)
{
    table->tenant_key = key;
    table->tenant_column = column;
}

static bool points_at_primary_key(const struct starter_link *link)
{
    if (link->parent == NULL)
        return false;
    struct db_key key = link->parent->found->db->primary_key;
    return key.count == 1 && key.columns[0] == link->parent_column;
}

/* The table of the tenants themselves shows each one its own row. */
static void scope_tenant_list(const struct starter_link *link)
{
    if (!points_at_primary_key(link) || link->parent->tenant_key != NULL)
        return;
    const struct starter_column *key = &link->parent->columns[link->parent_column];
    if (find_column(link->parent, key->words) == key)
        scope(link->parent, "tenant-filter", key);
}

/* Scopes each table that points at a scoped one. False if there was none. */
static bool spread(const struct starter *starter, bool through_nullable)
{
    bool has_spread = false;
    for (size_t t = 0; t < starter->table_count; t++) {
        struct starter_table *table = &starter->tables[t];
        for (size_t i = 0; table->tenant_key == NULL && i < table->column_count; i++) {
            const struct starter_column *column = &table->columns[i];
            if (column->is_nameable && (through_nullable || !column->db->nullable) &&
                points_at_primary_key(&column->link) && column->link.parent->tenant_key != NULL) {
                scope(table, "tenant-via", column);
                has_spread = true;
            }
        }
    }
    return has_spread;
}

void starter_suggest_tenants(struct starter *starter)
{
    const char *words = choose_name(starter);
    if (words == NULL)
        return;
    for (size_t i = 0; i < starter->table_count; i++) {
        struct starter_table *table = &starter->tables[i];
        const struct starter_column *column = find_column(table, words);
        if (column == NULL)
            continue;
        starter->tenant_column = column->db->name;
        scope(table, "tenant-filter", column);
        scope_tenant_list(&column->link);
    }
    /* A row whose link is NULL belongs to nobody, so such a link is the last resort. */
    while (spread(starter, false) || spread(starter, true))
        continue;
}
