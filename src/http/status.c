/* What the service says of itself: /health to anyone, and /session to the caller. */
#include "http/handlers.h"

bool handle_health(struct request *request, struct error *err)
{
    if (data_ping(request->app->chat.data, request->chat.job, err))
        return response_json(request, 200, js_object("status", js_string("ok"), NULL), err);
    response_unavailable(request);
    return false;
}

static struct json_object *tables_to_json(const struct request *request)
{
    const struct schema *schema = data_schema(request->app->chat.data);
    struct json_object *tables = json_object_new_array();
    for (size_t i = 0; i < schema->table_count; i++) {
        const struct table *table = schema->tables[i];
        if (table->connectors != 0)
            tables = js_append(tables, js_object("name", js_string(table->db->name), "description",
                                                 js_string(table->description), NULL));
    }
    return tables;
}

bool handle_session(struct request *request, struct error *err)
{
    const struct caller *caller = &request->caller;
    const struct config_model *model = &request->app->config->model;
    struct json_object *roles = json_object_new_array();
    for (size_t i = 0; i < caller->roles.count; i++)
        roles = js_append(roles, js_string(caller->roles.items[i]));
    struct json_object *session = js_object(
        "user", js_string(caller->user), "tenant", js_string(caller->tenant), "roles", roles,
        "model",
        js_object("provider", js_string(model->provider), "name", js_string(model->name), NULL),
        "tables", tables_to_json(request), NULL);
    return response_json(request, 200, session, err);
}
