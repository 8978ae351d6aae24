/* A report as the data of the `result` event. */
#include "base/buf.h"
#include "data/report.h"
#include "data/value_json.h"

#include <string.h>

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

const char *report_spell_value(struct arena *arena, struct json_object *value, size_t most_chars)
{
    if (js_member(value, "bytes", json_type_int) != NULL) {
        size_t size = (size_t)js_member_int(value, "bytes");
        return arena_printf(arena, "(%zu byte%s)", size, text_plural(size));
    }
    const char *text = text_shorten(arena, value != NULL ? json_object_get_string(value) : "NULL",
                                    most_chars, "…");
    if (text == NULL || strpbrk(text, "\n\t") == NULL)
        return text;
    struct buf line = { .arena = arena };
    for (; *text != '\0'; text++) {
        if (*text == '\n' || *text == '\t')
            buf_add(&line, *text == '\n' ? "\\n" : "\\t");
        else
            buf_add_char(&line, *text);
    }
    return buf_text(&line);
}

struct json_object *report_with_first_rows(struct json_object *result, size_t count, size_t size)
{
    struct json_object *rows = js_member(result, "rows", json_type_array);
    struct json_object *first = json_object_new_array();
    size_t kept = 0;
    for (; first != NULL && kept < count && kept < js_count(rows); kept++) {
        struct json_object *row = js_item(rows, kept);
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
