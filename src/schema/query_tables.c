/* The tables that the model may write SQL over: where that is safe, and how they join. */
#include "schema/steps.h"

#include "db/dialect.h"
#include "schema/columns.h"

#include <string.h>

bool query_tables_include(const struct table *table)
{
    return (table->connectors & CONNECTOR_QUERY) != 0 && !table->hidden;
}

static bool speaks(const struct source *source, const char *dialect)
{
    return strcmp(db_dialect_name(source->catalog->dialect), dialect) == 0;
}

static void check_account(const struct draft *draft)
{
    const struct source *source = draft->source;
    if ((speaks(source, "sqlserver") || speaks(source, "generic")) &&
        !source->connection->read_only_account)
        report_key(draft, KEY_CHAT_CONNECTOR,
                   "query needs a read-only transaction, which the %s dialect lacks; connect with "
                   "an account that cannot write, and then set read-only-account = true on the "
                   "connection",
                   db_dialect_name(source->catalog->dialect));
}

static void check_generic_scope(const struct draft *draft)
{
    static const enum metadata_key keys[] = { KEY_TENANT_FILTER, KEY_TENANT_VIA,
                                              KEY_POLICY_ROW_SCOPE, KEY_SOFT_DELETE };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!draft_has(draft, keys[i]))
            continue;
        report_key(draft, KEY_CHAT_CONNECTOR,
                   "the generic dialect cannot keep a query within the table's %s; use explore in "
                   "place of query, or set dialect if the engine is one that tablechat knows",
                   metadata_key_name(keys[i]));
        return;
    }
}

void query_tables_check(const struct build *build)
{
    const struct draft *first = NULL;
    const struct source *judged = NULL;
    for (size_t i = 0; i < build->named_count; i++) {
        const struct draft *draft = build->named[i];
        if (!query_tables_include(&draft->table))
            continue;
        if (speaks(draft->source, "generic"))
            check_generic_scope(draft);
        if (draft->source == judged)
            continue;
        judged = draft->source;
        check_account(draft);
        if (first == NULL)
            first = draft;
        else if (!build->config->stitch.is_present)
            report_key(draft, KEY_CHAT_CONNECTOR,
                       "table %s has query too, and SQL over several connections needs a stitch; "
                       "add a stitch section with a child for each, or use explore in all but one",
                       draft_place(first));
    }
}

/* Whether they pair the same columns, in any order. */
static bool is_same_way(const struct join *a, const struct join *b)
{
    if (a->from != b->from || a->to != b->to || a->from_key.count != b->from_key.count)
        return false;
    for (size_t i = 0; i < a->from_key.count; i++) {
        bool found = false;
        for (size_t j = 0; j < b->from_key.count; j++)
            found |= a->from_key.columns[i] == b->from_key.columns[j] &&
                     a->to_key.columns[i] == b->to_key.columns[j];
        if (!found)
            return false;
    }
    return true;
}

static bool is_among(const struct join *join, const struct join *joins, size_t count)
{
    const struct join back = { join->to, join->from, join->to_key, join->from_key, MANY_TO_MANY };
    for (size_t i = 0; i < count; i++)
        if (is_same_way(join, &joins[i]) || is_same_way(&back, &joins[i]))
            return true;
    return false;
}

static bool covers(struct db_key key, struct db_key unique)
{
    for (size_t i = 0; i < unique.count; i++)
        if (!key_includes(key, unique.columns[i]))
            return false;
    return unique.count > 0;
}

static struct join join_of_key(const struct draft *draft, const struct db_foreign_key *key)
{
    const struct db_table *table = draft->table.db;
    bool is_unique = covers(key->key, table->primary_key);
    for (size_t i = 0; i < table->unique_key_count; i++)
        is_unique |= covers(key->key, table->unique_keys[i]);
    return (struct join){ &draft->table, &draft_of(draft->source, key->parent)->table, key->key,
                          key->parent_key, is_unique ? ONE_TO_ONE : MANY_TO_ONE };
}

static bool joins_query_tables(const struct join *join)
{
    return query_tables_include(join->from) && query_tables_include(join->to);
}

/* A declared join stands in for a foreign key over the same columns. */
static void list_joins(const struct source *source, struct semantics *semantics)
{
    size_t most = source->declared_join_count;
    for (size_t i = 0; i < semantics->table_count; i++)
        most += semantics->tables[i]->db->foreign_key_count;
    struct join *joins = build_array(source->build, most, sizeof *joins);
    if (joins == NULL)
        return;
    size_t count = 0;
    for (size_t i = 0; i < source->declared_join_count; i++) {
        const struct join *join = &source->declared_joins[i];
        if (joins_query_tables(join) && !is_among(join, joins, count))
            joins[count++] = *join;
    }
    size_t declared = count;
    for (size_t i = 0; i < semantics->table_count; i++) {
        const struct db_table *table = semantics->tables[i]->db;
        size_t first = count;
        for (size_t j = 0; j < table->foreign_key_count; j++) {
            struct join join = join_of_key(draft_of(source, table), &table->foreign_keys[j]);
            if (joins_query_tables(&join) && !is_among(&join, joins, declared) &&
                !is_among(&join, joins + first, count - first))
                joins[count++] = join;
        }
    }
    semantics->joins = joins;
    semantics->join_count = count;
}

void query_tables_list(const struct source *source, struct semantics *semantics)
{
    const struct table **tables =
        build_array(source->build, source->draft_count, sizeof(struct table *));
    if (tables == NULL)
        return;
    semantics->tables = tables;
    for (size_t i = 0; i < source->draft_count; i++)
        if (query_tables_include(&source->drafts[i].table))
            tables[semantics->table_count++] = &source->drafts[i].table;
    list_joins(source, semantics);
}
