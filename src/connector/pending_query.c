#include "connector/pending_query.h"

#include "data/report.h"
#include "base/buf.h"

#include <string.h>

struct json_object *pending_query_show(const struct pending_query *query, struct json_object *data)
{
    data = js_with(data, "connection", js_string(query->connection));
    data = js_with(data, "sql", js_string(query->sql));
    return query->parts != NULL ? js_with(data, "parts", json_object_get(query->parts)) : data;
}

static const char *write_note(const struct tablechat_call *call, const struct report *report,
                              size_t shown)
{
    size_t count = report->result.rows.count;
    struct buf note = { .arena = call->arena };
    if (report->result.rows.more)
        buf_printf(&note,
                   "The query has more rows than these %zu, where the %s cap stopped it, so "
                   "rowCount is not a total. ",
                   count, report->result.hit_byte_cap ? "byte" : "row");
    if (shown < count && call_is_cramped(call))
        buf_printf(&note,
                   "Your context has room for only the first %zu of the %zu rows that the user "
                   "sees. Answer from what you have, and say that it is partial. ",
                   shown, count);
    else if (shown < count)
        buf_printf(&note,
                   "You see only the first %zu of the %zu rows%s, because of the "
                   "cap of %d characters. Aggregate, filter or select less to see the rest. ",
                   shown, count, call->access->caller->unattended ? "" : " that the user sees",
                   call->config->chat.explore_payload_char_cap);
    if (note.size > 0)
        buf_truncate(&note, note.size - 1);
    return buf_text(&note);
}

/* A new value: the result with the rows that print in `row_size` bytes, and its note. */
static struct json_object *for_model(const struct tablechat_call *call, const struct report *report,
                                     size_t row_size)
{
    struct json_object *result = report_with_first_rows(call->event.data, SIZE_MAX, row_size);
    const char *note =
        write_note(call, report, js_count(js_member(result, "rows", json_type_array)));
    if (note != NULL && note[0] == '\0')
        return result;
    return js_with(result, "note", js_built_string(note));
}

/* By how many characters, or bytes, call->result is too long. */
static size_t excess(const struct tablechat_call *call)
{
    size_t cap = call_cap(call);
    size_t bytes = strlen(call->result);
    size_t chars = text_chars(call->result, bytes);
    size_t over_cap = chars > cap ? chars - cap : 0;
    size_t over_room = bytes > call->room ? bytes - call->room : 0;
    return over_cap > over_room ? over_cap : over_room;
}

/* For when not even the names of the columns fit. */
static struct json_object *bare_result(const struct tablechat_call *call,
                                       const struct report *report)
{
    struct json_object *warnings = json_object_new_array();
    for (size_t i = 0; i < report->warning_count; i++)
        warnings =
            js_append(warnings, js_object("code", js_string(report->warnings[i].code), NULL));
    return js_object(
        "resultId", js_string(js_member_text(call->event.data, "resultId")), "rowCount",
        js_int((int64_t)report->result.rows.count), "truncated", js_bool(true), "warnings",
        warnings, "note",
        js_string(call->access->caller->unattended
                      ? "Not even the names of the columns fit in the cap. Select fewer."
                      : "The user sees this result, but there is no room to show it to you."),
        NULL);
}

static bool fit_for_model(struct tablechat_call *call, const struct report *report,
                          size_t *shown_out)
{
    enum { MOST_BYTES_PER_CHAR = 4 };
    size_t row_size = call_cap(call) * MOST_BYTES_PER_CHAR;
    /* Each round drops at least one row. The note takes room too, and changes as rows go. */
    for (;;) {
        struct json_object *result = js_own(call->arena, for_model(call, report, row_size));
        struct json_object *rows = js_member(result, "rows", json_type_array);
        const char *rows_text = js_text(rows);
        call->result = js_text(result);
        if (call->result == NULL || rows_text == NULL)
            return false;
        *shown_out = js_count(rows);
        size_t too_much = excess(call);
        if (too_much == 0)
            return true;
        call->crowded = call_is_cramped(call);
        if (*shown_out == 0)
            break;
        row_size = strlen(rows_text) - strlen("]");
        row_size -= too_much < row_size ? too_much : row_size;
    }
    call->result = js_print(call->arena, bare_result(call, report));
    return call->result != NULL;
}

static const char *summarise(struct arena *arena, const struct report *report, size_t shown)
{
    const struct db_rows *rows = &report->result.rows;
    struct buf summary = { .arena = arena };
    buf_printf(&summary, "%zu row%s", rows->count, text_plural(rows->count));
    if (rows->more)
        buf_printf(&summary, ", truncated at the %s cap",
                   report->result.hit_byte_cap ? "byte" : "row");
    if (shown < rows->count)
        buf_printf(&summary, "; the model saw %zu", shown);
    for (size_t i = 0; i < report->warning_count; i++)
        buf_printf(&summary, "%s%s", i == 0 ? "; warnings: " : ", ", report->warnings[i].code);
    return buf_text(&summary);
}

static bool report_query(const struct tablechat_call *call, struct report *report_out)
{
    const struct query *query = &call->pending->query;
    struct query_result result;
    if (query->stitched != NULL)
        return report_stitched(query, call->question, call->arena, report_out, call->err);
    return report_run(query, call->arena, &result, call->err) &&
           report_make(query, &result, call->question, call->arena, report_out, call->err);
}

bool pending_query_run(struct tablechat_call *call, const char *result_id)
{
    struct report report;
    size_t shown;
    if (!report_query(call, &report))
        return false;
    call->event =
        (struct call_event){ "result", js_own(call->arena, report_to_json(&report, result_id)) };
    if (call->event.data == NULL || !fit_for_model(call, &report, &shown))
        return fail_memory(call->err);
    call->decrypted = report.decrypted;
    call->rows = report.result.rows.count;
    call->summary = summarise(call->arena, &report, shown);
    return call->summary != NULL || fail_memory(call->err);
}
