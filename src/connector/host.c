#include "connector/host.h"

#include "connector/gaps.h"
#include "connector/input.h"
#include "connector/proposal.h"
#include "connector/tool_check.h"
#include "data/view.h"

#include <json-c/json_pointer.h>
#include <string.h>

#define SCRATCH_MEMORY_LIMIT (256 * MIB)

/* A plug-in's handle points at the first member of one of these two. They remember a failure, so
 * that it stands even if the plug-in carries on. */
struct hosted_offer {
    struct tablechat_offer offer;
    bool failed;
};

struct hosted_call {
    struct tablechat_call call;
    const char *input;
    bool failed;          /* and call.err says why */
    struct error refusal; /* of the latest read or propose; its message is empty if none */
    struct gaps gaps;
};

static const char *name_of(const struct table *table)
{
    return table != NULL ? table->tool_name : NULL;
}

/* Only connector tables: the load does not insist that any other is scoped to a tenant. */
static const struct table *find_table(const struct data_access *access, const char *name)
{
    const struct schema *schema = data_schema(access->data);
    for (size_t i = 0; name != NULL && i < schema->table_count; i++)
        if (schema->tables[i]->connectors != 0 && strcmp(schema->tables[i]->tool_name, name) == 0)
            return schema->tables[i];
    return NULL;
}

static bool find_operation(const char *name, enum write_op *op_out)
{
    static const enum write_op ops[] = { WRITE_INSERT, WRITE_UPDATE, WRITE_DELETE };
    for (size_t i = 0; name != NULL && i < COUNT_OF(ops); i++) {
        *op_out = ops[i];
        if (strcmp(write_op_name(ops[i]), name) == 0)
            return true;
    }
    return false;
}

static bool parse(struct arena *arena, const char *what, const char *json,
                  struct json_object **object_out, struct error *err)
{
    if (json == NULL)
        return fail(err, ERROR_INVALID_REQUEST, "%s is missing.", what);
    return js_parse_large(arena, what, json, strlen(json), object_out, err);
}

static bool is_prose(const char *text)
{
    return text != NULL && text_is_clean(text, strlen(text)) && !text_is_blank(text);
}

static const char *offered_table(const struct tablechat_offer *offer)
{
    return name_of(offer->table);
}

static bool allows(const struct tablechat_offer *offer, const char *table_name, const char *action,
                   const char *column_name)
{
    const struct data_access *access = offer->access;
    const struct table *table = find_table(access, table_name);
    const struct column *column = NULL;
    struct error absent;
    enum write_op op;
    if (table == NULL ||
        (column_name != NULL && !view_find_column(access, table, column_name, &column, &absent)))
        return false;
    if (!find_operation(action, &op))
        return action != NULL && strcmp(action, "read") == 0 && view_shows_table(access, table);
    return proposal_is_possible(access, table, op) &&
           (column == NULL || proposal_use_of(access, table, op, column) != USE_NONE);
}

static bool check_tool(struct tablechat_offer *offer, const char *name, const char *description,
                       const char *schema_text, struct json_object **schema_out)
{
    struct error *err = offer->err;
    if (tool_check_name(name, err) &&
        (is_prose(description) ||
         fail(err, ERROR_CONFIGURATION, "It needs a description, in UTF-8.")) &&
        parse(offer->arena, "Its input schema", schema_text, schema_out, err) &&
        tool_check_schema(*schema_out, err))
        return true;
    return fail(err, ERROR_CONFIGURATION,
                "plugin \"%s\": tool \"%.80s\": %s Correct the plug-in, or remove its section.",
                offer->connector->name, name != NULL ? name : "", err->message);
}

static bool add_tool(struct tablechat_offer *offer, const char *name, const char *description,
                     const char *input_schema)
{
    struct hosted_offer *hosted = (struct hosted_offer *)offer;
    struct json_object *schema;
    hosted->failed =
        hosted->failed || !check_tool(offer, name, description, input_schema, &schema) ||
        !offer_tool(offer, arena_strdup(offer->arena, name),
                    arena_strdup(offer->arena, description), json_object_get(schema), NULL);
    return !hosted->failed;
}

bool host_define(struct tablechat_offer *offer, bool (*define)(struct tablechat_offer *))
{
    struct hosted_offer hosted = { .offer = *offer };
    bool defined = define(&hosted.offer);
    if (!defined && !hosted.failed)
        return fail(offer->err, ERROR_CONFIGURATION,
                    "plugin \"%s\": it could not define its tools. Correct the plug-in, or remove "
                    "its section.",
                    offer->connector->name);
    return !hosted.failed;
}

static const char *called_tool(const struct tablechat_call *call)
{
    return call->tool->definition.name;
}

static const char *called_table(const struct tablechat_call *call)
{
    return name_of(call->tool->table);
}

static const char *input(const struct tablechat_call *call)
{
    return ((const struct hosted_call *)call)->input;
}

static const char *claim(const struct tablechat_call *call, const char *name)
{
    return name != NULL ? caller_claim(call->access->caller, name) : NULL;
}

static bool has_role(const struct tablechat_call *call, const char *role)
{
    return role != NULL && strings_contain(call->access->caller->roles, role);
}

static bool cancelled(const struct tablechat_call *call)
{
    return job_state(call->access->job) != JOB_RUNNING;
}

/* True for the call's first failure alone, which is the one to report. */
static bool begin_failure(struct tablechat_call *call)
{
    struct hosted_call *hosted = (struct hosted_call *)call;
    bool is_first = !hosted->failed;
    hosted->failed = true;
    return is_first;
}

/* The log also gets the refusal that probably led here, by its usual rule: a complaint about input
 * may quote a value, so it is for the debug level alone. */
static bool fail_call(struct tablechat_call *call, const char *cause)
{
    const struct error *refusal = &((struct hosted_call *)call)->refusal;
    struct error *err = call->err;
    if (!begin_failure(call))
        return false;
    error_set(err, ERROR_INTERNAL, "The tool failed. The server's log says why.");
    error_detail(err, "plugin %s: %s", call->tool->connector->name,
                 cause != NULL ? cause : "it gave no cause");
    if (refusal->code == ERROR_INVALID_REQUEST) {
        error_detail(err, "%s; its request was invalid, and log-level = debug says how",
                     err->detail);
        error_data_detail(err, "%s %s", refusal->message, refusal->data_detail);
    } else if (refusal->message[0] != '\0') {
        error_detail(err, "%s; %s %s", err->detail, refusal->message, refusal->detail);
        error_data_detail(err, "%s", refusal->data_detail);
    }
    return false;
}

static bool reject(struct tablechat_call *call, const char *message)
{
    const struct error *refusal = &((struct hosted_call *)call)->refusal;
    if (!is_prose(message))
        return fail_call(call, "its rejection is blank, or not UTF-8");
    if (!begin_failure(call))
        return false;
    error_set(call->err, ERROR_INVALID_REQUEST, "%s", message);
    error_detail(call->err, "%s", refusal->detail);
    error_data_detail(call->err, "%s", refusal->data_detail);
    return false;
}

static const char *last_error(const struct tablechat_call *call)
{
    const char *message = ((const struct hosted_call *)call)->refusal.message;
    const char *copy = arena_strdup(call->arena, message);
    return copy != NULL ? copy : ERROR_NO_MEMORY_MESSAGE;
}

static const char *json_at(struct tablechat_call *call, const char *json, const char *pointer)
{
    struct arena *scratch = arena_new(SCRATCH_MEMORY_LIMIT);
    struct json_object *root;
    struct json_object *value;
    struct error err = { .code = ERROR_INTERNAL };
    const char *text = NULL;
    bool parsed = scratch != NULL && parse(scratch, "It", json, &root, &err);
    bool found = parsed && pointer != NULL && json_pointer_get(root, pointer, &value) == 0;
    if (found)
        text = js_print(call->arena, value != NULL ? json_object_get(value) : JS_NULL);
    arena_free(scratch);
    /* To the plug-in NULL means "absent", which a lack of memory must not be taken for. */
    if (found ? text == NULL : !parsed && err.code == ERROR_INTERNAL)
        fail_call(call, "the server ran out of memory");
    return text;
}

/* Turns a copy of the plug-in's call into one that a built-in tool could have had. */
static bool begin_request(struct tablechat_call *request, const char *table_name, const char *json,
                          const struct table **table_out)
{
    *request->err = (struct error){ 0 };
    *table_out = find_table(request->access, table_name);
    if (*table_out == NULL)
        return fail(request->err, ERROR_NOT_FOUND, "There is no such table.");
    if (request->arena == NULL)
        return fail_memory(request->err);
    return parse(request->arena, "The input", json, &request->input, request->err);
}

static const char *read_rows(struct tablechat_call *call, const char *table, const char *query)
{
    struct tool tool = { 0 };
    /* An arena of its own, so that a plug-in which pages through a table keeps only the text. */
    struct tablechat_call request = { .arena = arena_new(SCRATCH_MEMORY_LIMIT),
                                      .config = call->config,
                                      .access = call->access,
                                      .tool = &tool,
                                      .room = SIZE_MAX, /* the model reads only the answer */
                                      .err = &((struct hosted_call *)call)->refusal };
    const char *result = NULL;
    if (begin_request(&request, table, query, &tool.table) &&
        (view_shows_table(call->access, tool.table) ||
         fail(request.err, ERROR_DENIED, "That is not allowed on %s.", tool.table->title)) &&
        explore_connector.run(&request)) {
        call->rows += request.rows;
        if (gaps_note(&((struct hosted_call *)call)->gaps, tool.table, &request, call->arena))
            result = arena_strdup(call->arena, request.result);
        if (result == NULL)
            (void)fail_memory(request.err);
    }
    arena_free(request.arena);
    return result;
}

/* A second outcome would silently replace the first. */
static bool check_undecided(struct tablechat_call *call)
{
    if (call->result != NULL || call->proposal != NULL)
        return fail_call(call, "it answered or proposed twice in one call");
    return !((struct hosted_call *)call)->failed;
}

static bool propose(struct tablechat_call *call, const char *table_name, const char *operation,
                    const char *rows)
{
    static const char *const keys[] = { "rows" };
    struct tablechat_call request = *call;
    const struct table *table;
    enum write_op op;
    request.err = &((struct hosted_call *)call)->refusal;
    if (!check_undecided(call) || !begin_request(&request, table_name, rows, &table))
        return false;
    if (!find_operation(operation, &op))
        return fail(request.err, ERROR_INVALID_REQUEST,
                    "The operation must be insert, update or delete.");
    if (!input_check_keys(request.input, "The input", STRINGS_OF(keys), request.err) ||
        !proposal_make(&request, table, op, json_object_object_get(request.input, "rows")))
        return false;
    call->proposal = request.proposal;
    return true;
}

static bool answer(struct tablechat_call *call, const char *result, const char *summary)
{
    int cap = call->config->chat.explore_payload_char_cap;
    if (!check_undecided(call))
        return false;
    if (summary == NULL)
        summary = "Done";
    if (!is_prose(result) || !is_prose(summary))
        return fail_call(call, "its result or summary is blank, or not UTF-8");
    if (text_chars(result, strlen(result)) > (size_t)cap)
        return begin_failure(call) &&
               fail(call->err, ERROR_TOO_LARGE,
                    "The result is over the cap of %d characters. Ask for less.", cap);
    call->crowded = strlen(result) > call->room;
    if (call->crowded)
        return begin_failure(call) &&
               fail(call->err, ERROR_TOO_LARGE,
                    "The result does not fit, because your context is full. Answer from what you "
                    "have, and say that it is partial.");
    call->result = arena_strdup(call->arena, result);
    call->summary = arena_strdup(call->arena, summary);
    return (call->result != NULL && call->summary != NULL) ||
           fail_call(call, "the server ran out of memory");
}

bool host_run(struct tablechat_call *call)
{
    struct hosted_call hosted = { .call = *call,
                                  .input = js_print(call->arena, json_object_get(call->input)) };
    if (hosted.input == NULL)
        return fail_memory(call->err);
    if (!call->tool->connector->functions->run(&hosted.call))
        fail_call(&hosted.call, NULL);
    else if (hosted.call.result == NULL && hosted.call.proposal == NULL)
        fail_call(&hosted.call, "it neither answered nor proposed");
    else if (hosted.call.result != NULL && !hosted.failed &&
             !gaps_report(&hosted.gaps, &hosted.call))
        fail_call(&hosted.call, "the server ran out of memory");
    *call = hosted.call;
    /* From here a proposal counts the rows written, not those read on the way to it. */
    if (call->proposal != NULL)
        call->rows = 0;
    return !hosted.failed;
}

const struct tablechat_host plugin_host = {
    .version = TABLECHAT_CONNECTOR_VERSION,
    .offered_table = offered_table,
    .allows = allows,
    .add_tool = add_tool,
    .tool = called_tool,
    .table = called_table,
    .input = input,
    .claim = claim,
    .has_role = has_role,
    .cancelled = cancelled,
    .json_at = json_at,
    .read_rows = read_rows,
    .propose = propose,
    .last_error = last_error,
    .answer = answer,
    .reject = reject,
    .fail = fail_call,
};
