#include "connector/toolset.h"

#include "connector/host.h"
#include "connector/query.h"
#include "data/view.h"

#include <string.h>

static const struct tool *find(const struct toolset *toolset, const char *name)
{
    for (size_t i = 0; i < toolset->count; i++)
        if (strcmp(toolset->tools[i].definition.name, name) == 0)
            return &toolset->tools[i];
    return NULL;
}

static const char *kind_of(const struct connector *connector)
{
    return connector->is_plugin ? "plugin" : "the built-in connector";
}

static bool fail_taken(const struct tablechat_offer *offer, const struct tool *rival)
{
    const struct connector *connector = offer->connector;
    if (rival->connector == connector)
        return fail(offer->err, ERROR_CONFIGURATION,
                    "%s \"%s\": it defines the tool \"%s\" twice; define it once, or put each "
                    "table's name in it",
                    kind_of(connector), connector->name, rival->definition.name);
    return fail(offer->err, ERROR_CONFIGURATION,
                "%s \"%s\" and %s \"%s\" both define the tool \"%s\"; rename the plug-in's tool, "
                "or remove its section",
                kind_of(connector), connector->name, kind_of(rival->connector),
                rival->connector->name, rival->definition.name);
}

bool offer_tool(struct tablechat_offer *offer, const char *name, const char *description,
                struct json_object *input_schema, const void *detail)
{
    struct toolset *toolset = offer->toolset;
    const char *steering = offer->table != NULL ? offer->table->tool_description : NULL;
    if (description != NULL && steering != NULL)
        description = arena_printf(offer->arena, "%s %s", description, steering);
    const char *schema = js_print(offer->arena, input_schema);
    if (schema == NULL || name == NULL || description == NULL)
        return fail_memory(offer->err);

    const struct tool *rival = find(toolset, name);
    if (rival != NULL)
        return fail_taken(offer, rival);
    struct tool *tools = arena_extend(offer->arena, toolset->tools, toolset->count, sizeof *tools);
    if (tools == NULL)
        return fail_memory(offer->err);
    tools[toolset->count++] =
        (struct tool){ { name, description, schema }, offer->connector, offer->table, detail };
    toolset->tools = tools;
    return true;
}

static bool ask(struct tablechat_offer *offer, bool (*define)(struct tablechat_offer *),
                const struct table *table)
{
    if (define == NULL)
        return true;
    offer->table = table;
    return offer->connector->is_plugin ? host_define(offer, define) : define(offer);
}

bool toolset_build(const struct connectors *connectors, const struct config *config,
                   const struct data_access *access, struct arena *arena,
                   struct toolset *toolset_out, struct error *err)
{
    const struct schema *schema = data_schema(access->data);
    struct tablechat_offer offer = {
        .arena = arena, .config = config, .access = access, .err = err, .toolset = toolset_out
    };
    *toolset_out = (struct toolset){ 0 };
    for (size_t c = 0; c < connectors->count; c++) {
        offer.connector = &connectors->items[c];
        const struct tablechat_connector *functions = offer.connector->functions;
        if (!ask(&offer, functions->define, NULL))
            return false;
        for (size_t t = 0; t < schema->table_count; t++) {
            const struct table *table = schema->tables[t];
            if (table->connectors != 0 && !ask(&offer, functions->define_for_table, table))
                return false;
        }
    }
    return true;
}

size_t toolset_prefer_sql(struct toolset *toolset)
{
    bool has_sql = false;
    for (size_t i = 0; i < toolset->count; i++)
        has_sql |= tool_is_run_sql(&toolset->tools[i]);
    size_t kept = 0, saved = 0;
    for (size_t i = 0; i < toolset->count; i++) {
        const struct tool *tool = &toolset->tools[i];
        if (has_sql && tool->connector->functions == &explore_connector &&
            (tool->table->connectors & CONNECTOR_QUERY) != 0)
            saved += tool_size(tool);
        else
            toolset->tools[kept++] = *tool;
    }
    toolset->count = kept;
    return saved;
}

bool toolset_check_claims(const struct toolset *toolset, const struct data_access *access,
                          struct arena *arena, struct error *err)
{
    for (size_t i = 0; i < toolset->count; i++)
        if (toolset->tools[i].table != NULL &&
            !view_check_claims(access, toolset->tools[i].table, arena, err))
            return false;
    const struct schema *schema = data_schema(access->data);
    for (size_t i = 0; i < schema->table_count; i++) {
        const struct table *table = schema->tables[i];
        if ((table->connectors & CONNECTOR_QUERY) != 0 && view_shows_table(access, table) &&
            !view_check_claims(access, table, arena, err))
            return false;
    }
    return true;
}

bool toolset_find(const struct toolset *toolset, const char *name, const struct tool **tool_out,
                  struct error *err)
{
    *tool_out = find(toolset, name);
    if (*tool_out != NULL)
        return true;
    struct text_nearest nearest = { .typed = name };
    for (size_t i = 0; i < toolset->count; i++)
        text_nearest_offer(&nearest, toolset->tools[i].definition.name);
    if (nearest.best != NULL)
        return fail(err, ERROR_INVALID_REQUEST, "There is no such tool. Did you mean \"%s\"?",
                    nearest.best);
    return fail(err, ERROR_INVALID_REQUEST, "There is no such tool.");
}

bool tool_run(struct tablechat_call *call)
{
    const struct connector *connector = call->tool->connector;
    return connector->is_plugin ? host_run(call) : connector->functions->run(call);
}

size_t tool_size(const struct tool *tool)
{
    return strlen(tool->definition.name) + strlen(tool->definition.description) +
           strlen(tool->definition.input_schema);
}
