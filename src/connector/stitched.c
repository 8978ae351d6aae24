#include "connector/stitched.h"

#include "connector/input.h"
#include "connector/pending_query.h"
#include "data/stitched.h"

static struct json_object *new_schema(struct strings connections)
{
    struct json_object *part = input_schema_object(js_object(
        "name", input_schema_text("Its name as a table of the final query."), "connection",
        input_schema_choice("The database to run it in.", connections), "sql",
        input_schema_text("One SELECT, in that database's own dialect. Filter and aggregate here, "
                          "and select the join key's columns unchanged."),
        NULL));
    return input_schema_requiring(
        input_schema_object(js_object(
            "parts",
            input_schema_array(input_schema_requiring(part, "name", "connection", "sql", NULL)),
            "sql",
            input_schema_text("The final SELECT over the parts, in SQLite's dialect. Its text is "
                              "case-sensitive, and its timestamps read '2025-03-30 14:00:00'."),
            NULL)),
        "parts", "sql", NULL);
}

static bool read_part(struct json_object *object, struct part_text *part, struct error *err)
{
    static const char *const keys[] = { "name", "connection", "sql" };
    if (!json_object_is_type(object, json_type_object))
        return fail(err, ERROR_INVALID_REQUEST,
                    "It must be an object of name, connection and sql.");
    return input_check_keys(object, "It", STRINGS_OF(keys), err) &&
           input_text(object, "name", SIZE_MAX, &part->name, err) &&
           input_text(object, "connection", SIZE_MAX, &part->connection, err) &&
           input_text(object, "sql", SIZE_MAX, &part->sql, err);
}

bool stitched_check_json(const struct data_access *access, struct json_object *object,
                         struct arena *arena, struct query *query_out, struct error *err)
{
    struct part_text parts[STITCH_MAX_PARTS];
    struct json_object *list;
    const char *sql;
    if (!input_optional(object, "parts", json_type_array, &list, err) ||
        !input_text(object, "sql", SIZE_MAX, &sql, err))
        return false;
    for (size_t i = 0; i < js_count(list) && i < COUNT_OF(parts); i++) {
        if (!read_part(js_item(list, i), &parts[i], err)) {
            error_prefix(err, "In part %zu: ", i + 1);
            return false;
        }
    }
    return stitched_check(access, parts, js_count(list), sql, arena, query_out, err);
}

static bool check_input(struct tablechat_call *call)
{
    static const char *const keys[] = { "parts", "sql" };
    struct pending_query *pending = arena_alloc(call->arena, sizeof *pending);
    if (pending == NULL)
        return fail_memory(call->err);
    if (!input_check_keys(call->input, "The input", STRINGS_OF(keys), call->err) ||
        !stitched_check_json(call->access, call->input, call->arena, &pending->query, call->err))
        return false;
    pending->connection = call->config->stitch.name;
    pending->sql = pending->query.statement->text;
    pending->parts = js_member(call->input, "parts", json_type_array);
    call->pending = pending;
    return true;
}

const struct query_tool stitched_tool = {
    .name = "run_stitched_sql",
    .description =
        "Call this when one answer needs rows from several databases; for one, use run_sql. Each "
        "part runs in its own database, and the final query then reads the parts as tables. Parts "
        "can be joined only on the saved join keys, with = on all of a key's columns, or with IN. "
        "Integer and text keys match with no CAST. Keep parts small: aggregate each by its key "
        "where you can, since a part over the cap is an error. Warnings count the rows that a join "
        "dropped or repeated: correct the query, or tell the user.",
    .new_schema = new_schema,
    .run = check_input,
};
