/* The query connector, and its main tool: run_sql. */
#include "connector/query.h"

#include "connector/input.h"
#include "connector/pending_query.h"
#include "connector/stitched.h"
#include "data/report.h"

static struct json_object *new_schema(struct strings connections)
{
    struct json_object *properties =
        js_object("sql", input_schema_text("One SELECT, in the database's own dialect."), NULL);
    if (connections.count == 1)
        return input_schema_requiring(input_schema_object(properties), "sql", NULL);
    properties = js_with(properties, "connection",
                         input_schema_choice("The database to run it in.", connections));
    return input_schema_requiring(input_schema_object(properties), "sql", "connection", NULL);
}

static bool check_sql(struct tablechat_call *call)
{
    static const char *const keys[] = { "sql", "connection" };
    struct pending_query *pending = arena_alloc(call->arena, sizeof *pending);
    const char *sql, *connection;
    if (pending == NULL)
        return fail_memory(call->err);
    if (!input_check_keys(call->input, "The input", STRINGS_OF(keys), call->err) ||
        !input_text(call->input, "sql", SIZE_MAX, &sql, call->err) ||
        !input_optional_text(call->input, "connection", SIZE_MAX, &connection, call->err) ||
        !report_check(call->access, connection, sql, call->arena, &pending->query, call->err))
        return false;
    pending->connection = call->config->connections[pending->query.connection].name;
    pending->sql = sql;
    call->pending = pending;
    return true;
}

static const struct query_tool sql_tool = {
    .name = "run_sql",
    .description =
        "Call this whenever the answer needs totals, counts, rankings, joins or any other facts "
        "from the tables open to SQL. It runs one read-only SELECT, and shows the user the SQL and "
        "its rows, so do not repeat a long table. Let the database aggregate, and give computed "
        "columns readable names. Read the result's warnings: correct the query, or tell the user.",
    .new_schema = new_schema,
    .run = check_sql,
};

static const char unattended_sql[] =
    "Runs one read-only SELECT, for totals, counts, rankings and joins. First call describe_schema "
    "for the tables and their columns; never guess a name. Let the database aggregate. Read the "
    "result's warnings: correct the query, or tell the user.";

static bool offer_query_tool(struct tablechat_offer *offer, const struct query_tool *tool,
                             struct strings connections)
{
    bool unattended = offer->access->caller->unattended;
    bool needs_person = tool == &sql_tool || tool == &stitched_tool
                            ? offer->config->sql.needs_approval
                            : tool != &describe_tool;
    if (unattended && needs_person)
        return true;
    return offer_tool(offer, tool->name,
                      unattended && tool == &sql_tool ? unattended_sql : tool->description,
                      tool->new_schema(connections), tool);
}

static bool define(struct tablechat_offer *offer)
{
    static const struct query_tool *const tools[] = { &sql_tool, &chart_tool, &ask_user_tool,
                                                      &describe_tool };
    struct strings connections;
    if (!report_connections(offer->access, offer->arena, &connections, offer->err))
        return false;
    for (size_t i = 0; connections.count > 0 && i < COUNT_OF(tools); i++)
        if (!offer_query_tool(offer, tools[i], connections))
            return false;
    return connections.count < 2 || !offer->config->stitch.is_present ||
           offer_query_tool(offer, &stitched_tool, connections);
}

static bool run(struct tablechat_call *call)
{
    const struct query_tool *tool = call->tool->detail;
    return tool->run(call);
}

bool tool_asks_user(const struct tool *tool)
{
    return tool->detail == &ask_user_tool;
}

bool tool_is_run_sql(const struct tool *tool)
{
    return tool->detail == &sql_tool;
}

const struct tablechat_connector query_connector = {
    .version = TABLECHAT_CONNECTOR_VERSION,
    .priority = 40,
    .define = define,
    .run = run,
};
