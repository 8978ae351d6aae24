/* Finds the connection that outside text names, among those that an access may query. */
#include "data/report.h"
#include "data/source.h"
#include "data/view.h"

#include <string.h>

static bool may_query(const struct data_access *access, size_t connection)
{
    const struct semantics *semantics = &data_schema(access->data)->semantics[connection];
    for (size_t i = 0; i < semantics->table_count; i++)
        if (view_shows_table(access, semantics->tables[i]))
            return true;
    return false;
}

bool report_connections(const struct data_access *access, struct arena *arena,
                        struct strings *names_out, struct error *err)
{
    const struct config *config = data_config(access->data);
    const char **names = arena_array(arena, config->connection_count, sizeof *names);
    if (names == NULL)
        return fail_memory(err);
    *names_out = (struct strings){ names, 0 };
    for (size_t i = 0; i < config->connection_count; i++)
        if (may_query(access, i))
            names[names_out->count++] = config->connections[i].name;
    return true;
}

static bool fail_connection(struct strings names, bool named, struct error *err)
{
    if (names.count == 0)
        return fail(err, ERROR_INVALID_REQUEST,
                    "No table is open to SQL for this user. A table is opened with "
                    "chat-connector = query.");
    error_set(err, ERROR_INVALID_REQUEST, "%s",
              named ? "There is no such connection. Use" : "Name the connection:");
    for (size_t i = 0; i < names.count; i++)
        error_set(err, err->code, "%s \"%s\"%s", err->message, names.items[i],
                  i + 1 < names.count ? " or" : ".");
    return false;
}

bool report_find_connection(const struct data_access *access, const char *connection,
                            struct arena *arena, size_t *index_out, struct error *err)
{
    const struct config *config = data_config(access->data);
    struct strings names;
    if (!report_connections(access, arena, &names, err))
        return false;
    if (connection == NULL && names.count == 1)
        connection = names.items[0];
    if (connection == NULL || !strings_contain(names, connection))
        return fail_connection(names, connection != NULL, err);
    *index_out = 0;
    while (strcmp(config->connections[*index_out].name, connection) != 0)
        ++*index_out;
    return true;
}

bool report_check(const struct data_access *access, const char *connection, const char *text,
                  struct arena *arena, struct query *query_out, struct error *err)
{
    size_t index = 0;
    return report_find_connection(access, connection, arena, &index, err) &&
           query_check(access, index, text, arena, query_out, err);
}
