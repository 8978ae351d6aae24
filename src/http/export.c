/* The route that runs a stored query again, as the caller, and serves it whole as CSV. */
#include "http/handlers.h"

#include "chat/guard.h"
#include "connector/stitched.h"
#include "data/csv.h"
#include "data/report.h"
#include "http/sse.h"

#include <string.h>

#define EXPORT_MEMORY_LIMIT (512 * MIB)

/* The borrowed data of the `sql` event. Only a query that has run, and so was approved where that
 * is required, has a result. */
static bool find_query(const struct request *request, struct json_object **sql_out,
                       struct error *err)
{
    const char *file = request->parameters[1];
    size_t stem = strcspn(file, ".");
    const char *id = arena_copy(request->chat.arena, file, stem);
    struct conversation conversation;
    struct artifacts artifacts = { 0 };
    if (id == NULL)
        return fail_memory(err);
    if (!(store_find(&request->chat, request->parameters[0], &conversation, err) &&
          store_find_result(&request->chat, &conversation, id, &artifacts, err)) &&
        err->code != ERROR_NOT_FOUND)
        return false;
    *sql_out = artifacts_find(&artifacts, "sql", id);
    return (strcmp(file + stem, ".csv") == 0 && *sql_out != NULL &&
            artifacts_find(&artifacts, "result", id) != NULL) ||
           fail(err, ERROR_NOT_FOUND, "There is no such result.");
}

/* A stream that never begins sends nothing, but its watcher ends the query if the client leaves. */
static bool run_watched(struct request *request, const struct query *query, struct arena *arena,
                        struct query_result *result_out, struct error *err)
{
    struct sse watch;
    if (!sse_open(&watch, request, err))
        return false;
    bool ran = report_export(query, arena, result_out, err);
    sse_close(&watch);
    return ran;
}

static bool make_csv(struct request *request, struct json_object *sql, struct buf *csv,
                     struct error *err)
{
    const struct data_access access = chat_access(&request->chat, FOR_MODEL);
    struct query query;
    struct query_result result;
    bool checked = js_member(sql, "parts", json_type_array) != NULL
                       ? stitched_check_json(&access, sql, csv->arena, &query, err)
                       : report_check(&access, js_member_text(sql, "connection"),
                                      js_member_text(sql, "sql"), csv->arena, &query, err);
    if (!checked || !run_watched(request, &query, csv->arena, &result, err))
        return false;
    buf_add(csv, TEXT_BYTE_ORDER_MARK); /* or Excel takes it for the system's code page */
    csv_add(csv, &result);
    request->outcome.rows = result.rows.count;
    return !csv->failed || fail_memory(err);
}

bool handle_export(struct request *request, struct error *err)
{
    struct json_object *sql;
    struct guard guard;
    /* It holds a thread and much memory, so the caps on streams bound it too. */
    if (!find_query(request, &sql, err) || !guard_take(&request->chat, NULL, &guard, err))
        return false;
    struct buf csv = { .arena = arena_new(EXPORT_MEMORY_LIMIT) };
    bool made = csv.arena != NULL ? make_csv(request, sql, &csv, err) : fail_memory(err);
    /* A client may ask again the moment that it has the file. */
    guard_release(&guard);
    if (made) {
        /* A browser takes the file's name from the address. */
        response_header(request, "Content-Disposition", "attachment");
        response_send(request, 200, "text/csv; charset=utf-8", csv.bytes, csv.size);
    }
    arena_free(csv.arena);
    return made;
}
