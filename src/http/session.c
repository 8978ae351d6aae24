/* The route that tells callers who they are, and what they can ask about. */
#include "http/handlers.h"

#include "chat/store.h"
#include "data/glossary.h"
#include "data/view.h"

static struct json_object *tables_to_json(const struct request *request)
{
    const struct data_access access = chat_access(&request->chat, FOR_MODEL);
    const struct schema *schema = data_schema(access.data);
    struct json_object *tables = json_object_new_array();
    for (size_t i = 0; i < schema->table_count; i++) {
        const struct table *table = schema->tables[i];
        if (table->connectors != 0 && view_shows_table(&access, table))
            tables = js_append(tables, js_object("name", js_string(table->db->name), "description",
                                                 js_string(table->description), NULL));
    }
    return tables;
}

static bool shows_connection(const struct data_access *access, size_t connection)
{
    const struct schema *schema = data_schema(access->data);
    for (size_t i = 0; i < schema->table_count; i++) {
        const struct table *table = schema->tables[i];
        if (table->connection == connection && table->connectors != 0 &&
            view_shows_table(access, table))
            return true;
    }
    return false;
}

static struct json_object *connections_to_json(const struct request *request)
{
    const struct data_access access = chat_access(&request->chat, FOR_MODEL);
    const struct config *config = request->app->config;
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; i < config->connection_count; i++) {
        const struct config_connection *connection = &config->connections[i];
        if (shows_connection(&access, i))
            list = js_append(list, js_object("name", js_string(connection->name), "description",
                                             js_string(connection->description), NULL));
    }
    return list;
}

/* The request's arena owns the list. */
static bool list_questions(const struct request *request, struct json_object **list_out,
                           struct error *err)
{
    const struct data_access access = chat_access(&request->chat, FOR_MODEL);
    *list_out = js_own(request->chat.arena, json_object_new_array());
    if (*list_out == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < request->app->config->connection_count; i++) {
        struct semantics glossary;
        if (!glossary_for(&access, i, request->chat.arena, &glossary, err))
            return false;
        for (size_t g = 0; g < glossary.golden_count; g++)
            if (!js_push(*list_out, js_string(glossary.goldens[g].question)))
                return fail_memory(err);
    }
    return true;
}

static struct json_object *model_to_json(const struct config_model *model)
{
    return js_object("provider", js_string(model->provider), "name",
                     js_string(model->in_use ? model->name : NULL), "inUse", js_bool(model->in_use),
                     NULL);
}

bool handle_session(struct request *request, struct error *err)
{
    const struct caller *caller = &request->caller;
    struct json_object *questions;
    if (!list_questions(request, &questions, err))
        return false;
    struct json_object *session =
        js_object("user", js_string(caller->user), "tenant", js_string(caller->tenant), "roles",
                  js_strings(caller->roles), "model", model_to_json(&request->app->config->model),
                  "connections", connections_to_json(request), "tables", tables_to_json(request),
                  "goldenQuestions", json_object_get(questions), "keepsResults",
                  js_bool(store_keeps_events(&request->chat)), NULL);
    return response_json(request, 200, session, err);
}
