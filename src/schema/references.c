/* What a written table points at, and what a delete from it can reach. */
#include "schema/steps.h"

#include "schema/columns.h"
#include "schema/names.h"

#include <string.h>

void references_index(struct source *source)
{
    for (size_t i = source->draft_count; i-- > 0;) {
        const struct db_table *table = source->drafts[i].table.db;
        for (size_t j = 0; j < table->foreign_key_count; j++) {
            struct draft *parent = draft_of(source, table->foreign_keys[j].parent);
            struct dependent *entry = build_array(source->build, 1, sizeof *entry);
            if (entry == NULL)
                return;
            *entry = (struct dependent){ parent->dependents, &source->drafts[i],
                                         &table->foreign_keys[j] };
            parent->dependents = entry;
        }
    }
}

static bool same_key(struct db_key a, struct db_key b)
{
    return a.count == b.count && memcmp(a.columns, b.columns, a.count * sizeof *a.columns) == 0;
}

/* `references` is the table's own list, which has room. */
static void add_reference(struct table *table, struct reference *references, struct db_key key,
                          const struct draft *parent, struct db_key parent_key)
{
    if (parent->columns == NULL)
        return;
    for (size_t i = 0; i < table->reference_count; i++)
        if (references[i].parent == &parent->table && same_key(references[i].key, key) &&
            same_key(references[i].parent_key, parent_key))
            return;
    references[table->reference_count++] = (struct reference){ key, &parent->table, parent_key };
}

static bool carries_scope(const struct draft *draft, const struct draft_join *join)
{
    const struct link *via = draft->table.tenant_via;
    return via != NULL && join->parent == draft->tenant_parent && join->key.count == 1 &&
           &draft->columns[join->key.columns[0]] == via->column;
}

static void list_references(struct draft *draft)
{
    const struct db_table *table = draft->table.db;
    size_t most = table->foreign_key_count;
    for (const struct draft_join *join = draft->joins; join != NULL; join = join->next)
        most++;
    struct reference *references = build_array(draft->source->build, most, sizeof *references);
    if (references == NULL)
        return;
    draft->table.references = references;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const struct db_foreign_key *key = &table->foreign_keys[i];
        add_reference(&draft->table, references, key->key, draft_of(draft->source, key->parent),
                      key->parent_key);
    }
    /* If both sides of a one-to-one join needed the other's row, neither could be inserted. */
    for (const struct draft_join *join = draft->joins; join != NULL; join = join->next)
        if (!join->is_return || carries_scope(draft, join))
            add_reference(&draft->table, references, join->key, join->parent, join->parent_key);
}

/* The nearest come first. `start` is among them only if its own rows can be reached. */
static void list_cascades(struct draft *start)
{
    struct build *build = start->source->build;
    const char **titles = NULL;
    size_t count = 0;
    struct draft *first = NULL, **end = &first;
    struct draft *const *unvisited = &first;
    for (const struct draft *draft = start; draft != NULL;) {
        for (const struct dependent *each = draft->dependents; each != NULL; each = each->next) {
            struct draft *child = each->draft;
            if (!each->key->cascades || child->cascade_start == start)
                continue;
            titles = arena_extend(build->arena, (void *)titles, count, sizeof *titles);
            if (titles == NULL) {
                build->out_of_memory = true;
                return;
            }
            titles[count++] = draft_title(child);
            child->cascade_start = start;
            child->cascade_next = NULL;
            *end = child;
            end = &child->cascade_next;
        }
        draft = *unvisited;
        if (draft != NULL)
            unvisited = &draft->cascade_next;
    }
    start->table.cascades = (struct strings){ titles, count };
}

void references_read(struct draft *draft)
{
    if (!draft_is_written(draft))
        return;
    list_references(draft);
    list_cascades(draft);
}

static bool says_whose_rows(const struct draft *draft)
{
    return draft->columns != NULL &&
           (draft_may_have(draft, KEY_TENANT_FILTER) || draft_may_have(draft, KEY_TENANT_VIA) ||
            draft_may_have(draft, KEY_TENANT_SHARED) ||
            draft_may_have(draft, KEY_POLICY_ROW_SCOPE));
}

/* A key that includes the tenant column is kept within the tenant by the database. */
static void check_parents(const struct draft *draft)
{
    const struct db_table *table = draft->table.db;
    const struct column *tenant = draft->table.tenant_column;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const struct draft *parent = draft_of(draft->source, table->foreign_keys[i].parent);
        size_t index;
        if (!says_whose_rows(parent) && column_find(parent, tenant->db->name, &index) &&
            !key_includes(table->foreign_keys[i].key, (size_t)(tenant - draft->columns)))
            warn_key(draft, KEY_CHAT_PLAN_OPERATIONS,
                     "a proposal could point at another tenant's row of \"%s\", which has no "
                     "scope; give that table a section with tenant-filter = %s",
                     draft_title(parent), parent->table.db->columns[index].name);
    }
}

void references_check(const struct build *build)
{
    for (size_t i = 0; i < build->named_count; i++) {
        const struct table *table = &build->named[i]->table;
        if (table->tenant_column != NULL &&
            (table->plan_actions & (ACTION_INSERT | ACTION_UPDATE)) != 0)
            check_parents(build->named[i]);
    }
}
