#include "connector/connectors.h"

#include "connector/host.h"

#include <dlfcn.h>
#include <string.h>

enum { LOWEST_PLUGIN_PRIORITY = 100 };

static const struct connector built_in[] = {
    { .name = "explore", .functions = &explore_connector },
    { .name = "media", .functions = &media_connector },
    { .name = "plan", .functions = &plan_connector },
    { .name = "query", .functions = &query_connector },
};

static void unload(void *library)
{
    dlclose(library);
}

/* The version comes first: it says how the rest of the table is laid out. */
static bool check_functions(const struct config_plugin *plugin,
                            const struct tablechat_connector *functions, struct problems *problems)
{
    if (functions == NULL)
        problems_add(problems,
                     "plugin \"%s\": path: %s could not start; see what it needs in its own "
                     "manual, or remove the section",
                     plugin->name, plugin->path);
    else if (functions->version < 1 || functions->version > TABLECHAT_CONNECTOR_VERSION)
        problems_add(problems,
                     "plugin \"%s\": path: %s is for version %d of the connector interface, and "
                     "this tablechat has version %d; rebuild it against this release's "
                     "tablechat/connector.h, with version = TABLECHAT_CONNECTOR_VERSION",
                     plugin->name, plugin->path, functions->version, TABLECHAT_CONNECTOR_VERSION);
    else if (functions->priority < LOWEST_PLUGIN_PRIORITY)
        problems_add(problems,
                     "plugin \"%s\": path: %s has priority %d, which is kept for the built-in "
                     "connectors; give it %d or more",
                     plugin->name, plugin->path, functions->priority, LOWEST_PLUGIN_PRIORITY);
    else if (functions->run == NULL ||
             (functions->define == NULL && functions->define_for_table == NULL))
        problems_add(problems,
                     "plugin \"%s\": path: %s lacks a function; give its connector run, and "
                     "define or define_for_table",
                     plugin->name, plugin->path);
    else
        return true;
    return false;
}

static const struct tablechat_connector *
load_plugin(struct arena *arena, const struct config_plugin *plugin, struct problems *problems)
{
    /* RTLD_NOW, so that a missing symbol shows here and not in the middle of an answer. */
    void *library = dlopen(plugin->path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        problems_add(problems,
                     "plugin \"%s\": path: could not load it: %s; name a shared object that was "
                     "built for this machine, and that this user can read",
                     plugin->name, dlerror());
        return NULL;
    }
    if (arena_own(arena, library, unload) == NULL) {
        problems_add_no_memory(problems);
        return NULL;
    }
    void *symbol = dlsym(library, "tablechat_plugin");
    if (symbol == NULL) {
        problems_add(problems,
                     "plugin \"%s\": path: %s is not a tablechat plug-in; name one that defines "
                     "tablechat_plugin(), as tablechat/connector.h declares it",
                     plugin->name, plugin->path);
        return NULL;
    }
    /* ISO C has no cast from an object pointer to a function pointer. */
    const struct tablechat_connector *(*start)(const struct tablechat_host *);
    memcpy(&start, &symbol, sizeof start);
    const struct tablechat_connector *functions = start(&plugin_host);
    return check_functions(plugin, functions, problems) ? functions : NULL;
}

static void insert_by_priority(struct connector *items, size_t *count, struct connector connector)
{
    size_t at = (*count)++;
    for (; at > 0 && items[at - 1].functions->priority > connector.functions->priority; at--)
        items[at] = items[at - 1];
    items[at] = connector;
}

const struct connectors *connectors_load(struct arena *arena, const struct config *config,
                                         struct problems *problems)
{
    struct connectors *connectors = arena_alloc(arena, sizeof *connectors);
    struct connector *items =
        arena_array(arena, COUNT_OF(built_in) + config->plugin_count, sizeof *items);
    if (connectors == NULL || items == NULL) {
        problems_add_no_memory(problems);
        return NULL;
    }
    connectors->items = items;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        insert_by_priority(items, &connectors->count, built_in[i]);
    for (size_t i = 0; i < config->plugin_count; i++) {
        const struct config_plugin *plugin = &config->plugins[i];
        const struct tablechat_connector *functions = load_plugin(arena, plugin, problems);
        if (functions != NULL)
            insert_by_priority(items, &connectors->count,
                               (struct connector){ plugin->name, functions, .is_plugin = true });
    }
    return connectors;
}
