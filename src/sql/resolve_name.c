/* Finds tables, CTEs and sources by name. */
#include "sql/node.h"
#include "sql/resolver.h"

#include <string.h>

static bool folds_to(const char *typed, const char *actual)
{
    for (; *typed != '\0' && text_lower(*typed) == *actual; typed++)
        actual++;
    return *typed == '\0' && *actual == '\0';
}

bool name_is(const struct resolver *resolver, struct sql_name typed, const char *actual,
             enum match match)
{
    if (resolver->dialect == DIALECT_POSTGRESQL && typed.quoted)
        return strcmp(typed.text, actual) == 0;
    if (resolver->dialect == DIALECT_POSTGRESQL && match != MATCH_LOOSELY)
        return folds_to(typed.text, actual);
    if (sql_is_mysql(resolver->dialect) && match == MATCH_TABLE)
        return strcmp(typed.text, actual) == 0;
    return text_same_nocase(typed.text, actual);
}

bool name_define(struct resolver *resolver, struct sql_name *name)
{
    if (resolver->dialect != DIALECT_POSTGRESQL || name->text == NULL || name->quoted)
        return true;
    char *folded = arena_strdup(resolver->arena, name->text);
    if (folded == NULL)
        return fail_memory(resolver->err);
    for (char *c = folded; *c != '\0'; c++)
        *c = text_lower(*c);
    name->text = folded;
    return true;
}

static bool use_unfinished_cte(struct resolver *resolver, const struct with *with, size_t index,
                               struct sql_source *source)
{
    struct sql_cte *cte = &with->query->ctes[index];
    if (index > with->defined)
        return refuse(resolver, source->at,
                      "\"%s\" names a later CTE. Define it first, or give it a name that no table "
                      "has.",
                      cte->name.text);
    if (sql_first_select(cte->query)->id == 0)
        return refuse(resolver, source->at,
                      "\"%s\" here names the CTE itself, which may be read only after its first "
                      "SELECT and a UNION. To read a table of that name, rename the CTE.",
                      cte->name.text);
    cte->recursive = true;
    return true;
}

/* SQLite and SQL Server need no RECURSIVE to see a CTE from inside it. */
static size_t ctes_in_sight(const struct resolver *resolver, const struct with *with)
{
    size_t all = with->query->cte_count;
    if (with->query->with_recursive || resolver->dialect == DIALECT_SQLITE)
        return all;
    return with->defined + (resolver->dialect == DIALECT_SQLSERVER && with->defined < all);
}

static bool find_cte(struct resolver *resolver, const struct with *with, struct sql_source *source,
                     enum match match)
{
    for (; with != NULL && source->schema.text == NULL; with = with->outer) {
        for (size_t i = 0; i < ctes_in_sight(resolver, with); i++) {
            if (name_is(resolver, source->name, with->query->ctes[i].name.text, match)) {
                source->kind = SOURCE_CTE;
                source->cte = &with->query->ctes[i];
                return i < with->defined || use_unfinished_cte(resolver, with, i, source);
            }
        }
    }
    return true;
}

/* Leaves the source alone if several tables differ only in case, and none is spelt as typed. */
static void find_stored(const struct resolver *resolver, struct sql_source *source,
                        enum match match)
{
    const struct sql_view *view = resolver->view;
    const struct table *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < view->table_count; i++) {
        const struct db_table *table = view->tables[i]->db;
        if (!name_is(resolver, source->name, table->name, match) ||
            !(source->schema.text != NULL ? name_is(resolver, source->schema, table->schema, match)
                                          : strcmp(table->schema, view->default_schema) == 0))
            continue;
        found = view->tables[i];
        count++;
        if (strcmp(table->name, source->name.text) == 0) {
            count = 1;
            break;
        }
    }
    if (count == 1)
        source->table = found;
}

static bool refuse_table(struct resolver *resolver, const struct with *with,
                         const struct sql_source *source)
{
    struct text_nearest nearest = { .typed = source->name.text };
    const char *meant = NULL;
    for (size_t i = 0; i < resolver->view->table_count; i++) {
        const struct table *table = resolver->view->tables[i];
        text_nearest_offer(&nearest, table->db->name);
        if (nearest.best == table->db->name)
            meant = table->title;
    }
    for (; with != NULL; with = with->outer) {
        for (size_t i = 0; i < with->defined; i++) {
            text_nearest_offer(&nearest, with->query->ctes[i].name.text);
            if (nearest.best == with->query->ctes[i].name.text)
                meant = nearest.best;
        }
    }
    const char *schema = source->schema.text;
    return refuse(resolver, source->at, "there is no table \"%.64s%s%.64s\". %s%s%s",
                  schema != NULL ? schema : "", schema != NULL ? "." : "", source->name.text,
                  meant != NULL ? "Did you mean " : "Use only the tables that were described",
                  meant != NULL ? meant : "", meant != NULL ? "?" : ".");
}

bool name_find_table(struct resolver *resolver, const struct with *with, struct sql_source *source)
{
    for (int loosely = 0; loosely < 2; loosely++) {
        if (!find_cte(resolver, with, source, loosely ? MATCH_LOOSELY : MATCH_COLUMN))
            return false;
        if (source->cte == NULL)
            find_stored(resolver, source, loosely ? MATCH_LOOSELY : MATCH_TABLE);
        if (source->cte != NULL || source->table != NULL)
            return true;
    }
    return refuse_table(resolver, with, source);
}

static const char *qualifier_of(const struct sql_source *source)
{
    if (source->alias.text != NULL)
        return source->alias.text;
    if (source->table != NULL)
        return source->table->db->name;
    return source->cte != NULL ? source->cte->name.text : NULL;
}

static bool qualifies(const struct resolver *resolver, const struct sql_reference *reference,
                      const struct sql_source *source, enum match match)
{
    const char *qualifier = qualifier_of(source);
    if (qualifier == NULL || !name_is(resolver, reference->table, qualifier, match))
        return false;
    return reference->schema.text == NULL ||
           (source->table != NULL &&
            name_is(resolver, reference->schema, source->table->db->schema, match));
}

static bool refuse_qualifier(struct resolver *resolver, const struct level *level,
                             struct sql_name typed)
{
    struct text_nearest nearest = { .typed = typed.text };
    for (; level != NULL; level = level->outer) {
        for (size_t i = level->first_source; i < level->source_count; i++) {
            const struct sql_source *source = level->sources[i];
            if (source->table != NULL && source->alias.text != NULL &&
                text_same_nocase(typed.text, source->table->db->name))
                return refuse(resolver, typed.at, "\"%s\" has an alias here. Write %.64s instead.",
                              typed.text, source->alias.text);
            if (qualifier_of(source) != NULL)
                text_nearest_offer(&nearest, qualifier_of(source));
        }
    }
    if (nearest.best != NULL)
        return refuse(resolver, typed.at,
                      "no table or alias \"%.64s\" is in reach here. Did you mean %.64s?",
                      typed.text, nearest.best);
    return refuse(resolver, typed.at,
                  "no table or alias \"%.64s\" is in reach here. Add it to FROM before this point.",
                  typed.text);
}

bool name_find_source(struct resolver *resolver, const struct level *level,
                      const struct sql_reference *reference, struct sql_source **source_out,
                      bool *correlated_out)
{
    for (enum match match = MATCH_TABLE; match <= MATCH_LOOSELY; match++) {
        for (const struct level *at = level; at != NULL; at = at->outer) {
            size_t count = 0;
            for (size_t i = at->first_source; i < at->source_count; i++) {
                if (qualifies(resolver, reference, at->sources[i], match)) {
                    *source_out = at->sources[i];
                    count++;
                }
            }
            *correlated_out = at != level;
            if (count == 1)
                return true;
            if (count > 1)
                return refuse(resolver, reference->table.at,
                              "\"%.64s\" names two tables of one FROM. Give each its own alias.",
                              reference->table.text);
        }
    }
    return refuse_qualifier(resolver, level, reference->table);
}
