#include "data/report.h"

#include "base/buf.h"
#include "data/source.h"
#include "data/stitched.h"
#include "data/value_json.h"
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

bool report_run(const struct query *query, struct arena *arena, struct query_result *result_out,
                struct error *err)
{
    size_t row_cap = (size_t)data_config(query->access->data)->sql.row_cap;
    return query_run(query, row_cap, REPORT_BYTE_CAP, arena, result_out, err);
}

bool report_export(const struct query *query, struct arena *arena, struct query_result *result_out,
                   struct error *err)
{
    size_t row_cap = (size_t)data_config(query->access->data)->sql.export_row_cap;
    if (!(query->stitched != NULL
              ? stitched_run(query, row_cap, EXPORT_BYTE_CAP, NULL, arena, result_out, NULL, err)
              : query_run(query, row_cap, EXPORT_BYTE_CAP, arena, result_out, err)))
        return false;
    if (result_out->hit_byte_cap)
        return fail(err, ERROR_TOO_LARGE,
                    "The result is over %zu MiB, the most that an export holds. Ask for fewer "
                    "rows or columns.",
                    EXPORT_BYTE_CAP / MIB);
    if (result_out->rows.more)
        return fail(err, ERROR_TOO_LARGE,
                    "The result has more than %zu row%s, the most that an export holds "
                    "(export-row-cap). Ask for fewer rows.",
                    row_cap, text_plural(row_cap));
    return true;
}

/* `message` may be NULL for lack of memory. */
static bool warn(struct report *report, struct arena *arena, const char *code, const char *message)
{
    struct query_warning *warnings =
        arena_extend(arena, report->warnings, report->warning_count, sizeof *warnings);
    if (warnings == NULL || message == NULL)
        return false;
    warnings[report->warning_count++] = (struct query_warning){ code, message };
    report->warnings = warnings;
    return true;
}

static bool warn_of_masks(struct report *report, struct arena *arena)
{
    const struct query_result *result = &report->result;
    struct buf masked = { .arena = arena };
    for (size_t i = 0; i < result->rows.column_count; i++)
        if (result->columns[i].masked)
            buf_printf(&masked, "%s\"%s\"", masked.size == 0 ? "Masked for this user: " : ", ",
                       result->columns[i].name);
    if (masked.size == 0)
        return !masked.failed;
    buf_add(&masked, ". These are not the stored values.");
    return warn(report, arena, "masked", buf_text(&masked));
}

static bool warn_of_gaps(struct report *report, struct arena *arena)
{
    const struct query_result *result = &report->result;
    if (result->hit_byte_cap &&
        !warn(report, arena, "byte-cap",
              arena_printf(arena, "The result stops after %zu row%s, at the cap of %zu MiB.",
                           result->rows.count, text_plural(result->rows.count),
                           REPORT_BYTE_CAP / MIB)))
        return false;
    return result->unreadable == 0 ||
           warn(report, arena, "unreadable",
                arena_printf(arena, "Redacted: %zu value%s that could not be decrypted.",
                             result->unreadable, text_plural(result->unreadable)));
}

static bool selects_encrypted(const struct query *query)
{
    struct sql_outputs outputs = query->statement->query->outputs;
    for (size_t i = 0; i < outputs.count; i++) {
        const struct column *column = outputs.items[i].origin.column;
        if (column != NULL && column->encryption != NULL)
            return true;
    }
    return false;
}

static bool assemble(const struct query *query, const struct query_result *result,
                     struct query_review review, struct arena *arena, struct report *report_out,
                     struct error *err)
{
    *report_out =
        (struct report){ .result = *result,
                         .verified = review.verified,
                         .decrypted = result->rows.count > 0 && selects_encrypted(query) };
    for (size_t i = 0; i < review.warning_count; i++)
        if (!warn(report_out, arena, review.warnings[i].code, review.warnings[i].message))
            return fail_memory(err);
    return (warn_of_gaps(report_out, arena) && warn_of_masks(report_out, arena)) ||
           fail_memory(err);
}

bool report_make(const struct query *query, const struct query_result *result, const char *question,
                 struct arena *arena, struct report *report_out, struct error *err)
{
    struct query_review review;
    return query_review(query, result, question, arena, &review, err) &&
           assemble(query, result, review, arena, report_out, err);
}

bool report_stitched(const struct query *query, const char *question, struct arena *arena,
                     struct report *report_out, struct error *err)
{
    size_t row_cap = (size_t)data_config(query->access->data)->sql.row_cap;
    struct query_result result;
    struct query_review review;
    return stitched_run(query, row_cap, REPORT_BYTE_CAP, question, arena, &result, &review, err) &&
           assemble(query, &result, review, arena, report_out, err);
}

static const char *const type_names[] = {
    [DB_NULL] = "unknown",        [DB_TEXT] = "text",     [DB_INTEGER] = "integer",
    [DB_DECIMAL] = "decimal",     [DB_FLOAT] = "float",   [DB_BOOLEAN] = "boolean",
    [DB_DATE] = "date",           [DB_TIME] = "time",     [DB_UUID] = "uuid",
    [DB_TIMESTAMP] = "timestamp", [DB_BINARY] = "binary", [DB_TIMESTAMP_TZ] = "timestamptz",
    [DB_OTHER] = "other",
};

bool report_type_is_number(const char *type)
{
    return strcmp(type, type_names[DB_INTEGER]) == 0 || strcmp(type, type_names[DB_DECIMAL]) == 0 ||
           strcmp(type, type_names[DB_FLOAT]) == 0;
}

static struct json_object *rows_to_json(const struct db_rows *rows)
{
    struct json_object *list = json_object_new_array();
    const struct db_value *value = rows->values;
    for (size_t r = 0; r < rows->count; r++) {
        struct json_object *row = json_object_new_array();
        for (size_t c = 0; c < rows->column_count; c++)
            row = js_append(row, value_to_json(value++));
        list = js_append(list, row);
    }
    return list;
}

struct json_object *report_to_json(const struct report *report, const char *result_id)
{
    const struct query_result *result = &report->result;
    struct json_object *columns = json_object_new_array();
    struct json_object *warnings = json_object_new_array();
    for (size_t i = 0; i < result->rows.column_count; i++)
        columns =
            js_append(columns, js_object("name", js_string(result->columns[i].name), "type",
                                         js_string(type_names[result->columns[i].type]), NULL));
    for (size_t i = 0; i < report->warning_count; i++)
        warnings =
            js_append(warnings, js_object("code", js_string(report->warnings[i].code), "message",
                                          js_string(report->warnings[i].message), NULL));
    return js_object("resultId", js_string(result_id), "columns", columns, "rows",
                     rows_to_json(&result->rows), "rowCount", js_int((int64_t)result->rows.count),
                     "truncated", js_bool(result->rows.more), "verified", js_bool(report->verified),
                     "warnings", warnings, NULL);
}

struct json_object *report_with_first_rows(struct json_object *result, size_t count, size_t size)
{
    struct json_object *rows = js_member(result, "rows", json_type_array);
    struct json_object *first = json_object_new_array();
    size_t kept = 0;
    for (; first != NULL && kept < count && kept < js_count(rows); kept++) {
        struct json_object *row = json_object_array_get_idx(rows, kept);
        const char *text = js_text(row);
        size_t taken = text != NULL ? strlen(text) + strlen(",") : SIZE_MAX;
        if (taken > size)
            break;
        size -= taken;
        first = js_append(first, json_object_get(row));
    }
    struct json_object *shorter = js_with(js_shallow_copy(result), "rows", first);
    return kept < js_count(rows) ? js_with(shorter, "truncated", js_bool(true)) : shorter;
}
