#include "connector/toolset.h"

#include <string.h>

static const struct tablechat_connector *const built_in[] = { &explore_connector, &media_connector,
                                                              &plan_connector };

static const struct tool *find(const struct toolset *toolset, const char *name)
{
    for (size_t i = 0; i < toolset->count; i++)
        if (strcmp(toolset->tools[i].definition.name, name) == 0)
            return &toolset->tools[i];
    return NULL;
}

bool offer_tool(struct tablechat_offer *offer, const char *name, const char *description,
                struct json_object *input_schema, const void *detail)
{
    struct toolset *toolset = offer->toolset;
    const char *steering = offer->table->tool_description;
    if (description != NULL && steering != NULL)
        description = arena_printf(offer->arena, "%s %s", description, steering);
    if (js_own(offer->arena, input_schema) == NULL || name == NULL || description == NULL)
        return fail_memory(offer->err);

    const struct tool *rival = find(toolset, name);
    if (rival != NULL)
        return fail(offer->err, ERROR_CONFIGURATION,
                    "Connectors \"%s\" and \"%s\" both define the tool \"%s\".",
                    rival->connector->name, offer->connector->name, name);
    struct tool *tools = arena_extend(offer->arena, toolset->tools, toolset->count, sizeof *tools);
    if (tools == NULL)
        return fail_memory(offer->err);
    tools[toolset->count++] = (struct tool){
        { name, description, input_schema }, offer->connector, offer->table, detail
    };
    toolset->tools = tools;
    return true;
}

bool toolset_build(const struct config *config, const struct data_access *access,
                   struct arena *arena, struct toolset *toolset_out, struct error *err)
{
    const struct schema *schema = data_schema(access->data);
    struct tablechat_offer offer = {
        .arena = arena, .config = config, .access = access, .err = err, .toolset = toolset_out
    };
    *toolset_out = (struct toolset){ 0 };
    for (size_t c = 0; c < COUNT_OF(built_in); c++) {
        offer.connector = built_in[c];
        for (size_t t = 0; t < schema->table_count; t++) {
            offer.table = schema->tables[t];
            if (offer.table->connectors != 0 && !offer.connector->define(&offer))
                return false;
        }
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

size_t tool_size(const struct tool *tool)
{
    const char *schema = js_text(tool->definition.input_schema);
    return strlen(tool->definition.name) + strlen(tool->definition.description) +
           (schema != NULL ? strlen(schema) : 0);
}
