#include "schema/schema.h"

#include "schema/names.h"
#include "schema/steps.h"

static bool open_source(struct build *build, size_t index, const struct db_catalog *catalog)
{
    struct source *source = &build->sources[index];
    source->build = build;
    source->connection = &build->config->connections[index];
    source->catalog = catalog;
    if (catalog == NULL)
        return true;
    source->drafts = build_array(build, catalog->table_count, sizeof *source->drafts);
    if (source->drafts == NULL)
        return false;
    source->draft_count = catalog->table_count;
    for (size_t i = 0; i < catalog->table_count; i++) {
        source->drafts[i].source = source;
        source->drafts[i].table.db = &catalog->tables[i];
        source->drafts[i].table.connection = index;
    }
    return groups_build(source);
}

static bool read_sources(struct build *build, const struct db_catalog *const *catalogs)
{
    size_t count = build->config->connection_count;
    build->sources = build_array(build, count, sizeof *build->sources);
    if (build->sources == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!open_source(build, i, catalogs[i]))
            return false;
        values_check(&build->sources[i]);
        rules_apply(&build->sources[i]);
        if (catalogs[i] != NULL) {
            trail_keys_mark_targets(&build->sources[i]);
            references_index(&build->sources[i]);
            joins_resolve(&build->sources[i]);
        }
    }
    return !build->out_of_memory;
}

static bool list_named(struct build *build)
{
    size_t most = 0;
    for (size_t i = 0; i < build->config->connection_count; i++)
        most += build->sources[i].draft_count;
    build->named = build_array(build, most, sizeof(struct draft *));
    if (build->named == NULL)
        return false;
    for (size_t i = 0; i < build->config->connection_count; i++)
        for (size_t j = 0; j < build->sources[i].draft_count; j++)
            if (build->sources[i].drafts[j].columns != NULL)
                build->named[build->named_count++] = &build->sources[i].drafts[j];
    return true;
}

static void read_tables(struct build *build)
{
    for (size_t i = 0; i < build->named_count; i++) {
        common_keys_read(build->named[i]);
        connectors_read(build->named[i]);
        scope_read(build->named[i]);
        policy_read(build->named[i]);
        populate_read(build->named[i]);
        validation_keys_read(build->named[i]);
        media_keys_read(build->named[i]);
        plan_keys_read(build->named[i]);
        encryption_read(build->named[i]);
        trail_keys_read(build->named[i]);
        references_read(build->named[i]);
        tool_names_assign(build->named[i]);
    }
    scope_check_chains(build);
    references_check(build);
    chat_pair_read(build);
    chat_rules_check(build);
    encryption_check_chat(build);
    isolation_check(build);
    tool_names_check(build);
    query_tables_check(build);
}

static void read_semantics(struct build *build)
{
    size_t count = build->config->connection_count;
    build->semantics = build_array(build, count, sizeof *build->semantics);
    for (size_t i = 0; build->semantics != NULL && i < count; i++) {
        if (build->sources[i].catalog == NULL)
            continue;
        query_tables_list(&build->sources[i], &build->semantics[i]);
        semantics_read(&build->sources[i], &build->semantics[i]);
    }
}

static const struct schema *publish(struct build *build)
{
    struct schema *schema = build_array(build, 1, sizeof *schema);
    const struct table **tables = build_array(build, build->named_count, sizeof(struct table *));
    if (schema == NULL || tables == NULL)
        return NULL;
    for (size_t i = 0; i < build->named_count; i++)
        tables[i] = &build->named[i]->table;
    *schema = (struct schema){ .tables = tables,
                               .table_count = build->named_count,
                               .chat = build->chat,
                               .semantics = build->semantics,
                               .stitch = build->stitch };
    return schema;
}

const struct schema *schema_build(struct arena *arena, const struct config *config,
                                  const struct db_catalog *const *catalogs,
                                  struct problems *problems)
{
    struct build build = { .arena = arena, .config = config, .problems = problems };
    size_t earlier_errors = problems->errors;
    const struct schema *schema = NULL;
    if (read_sources(&build, catalogs) && list_named(&build)) {
        read_tables(&build);
        read_semantics(&build);
        stitch_read(&build);
        schema = publish(&build);
    }
    if (build.out_of_memory)
        problems_add_no_memory(problems);
    for (size_t i = 0; i < config->connection_count; i++)
        if (catalogs[i] == NULL)
            return NULL;
    return problems->errors == earlier_errors ? schema : NULL;
}
