#include "chat/approval.h"

#include "connector/pending_query.h"
#include "base/clock.h"
#include "chat/registry.h"
#include "connector/proposal.h"
#include "data/value_json.h"
#include "data/view.h"
#include "schema/columns.h"

struct approval {
    struct turn *turn;
    struct tablechat_call *call;
    const struct proposal *proposal; /* NULL for a query */
    struct parked parked;
};

/* Names the columns of `rows` that pick a row, as against those that are written. */
static struct json_object *key_to_json(const struct approval *approval)
{
    const struct table *table = approval->proposal->table;
    struct json_object *names = json_object_new_array();
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column_is_in_primary_key(table, column) && view_shows(approval->call->access, column))
            names = js_append(names, js_string(column->db->name));
    }
    return names;
}

static const char *operation_of(const struct approval *approval)
{
    return approval->proposal != NULL ? write_op_name(approval->proposal->op) : "query";
}

static const char *table_of(const struct approval *approval)
{
    return approval->proposal != NULL ? approval->proposal->table->title : NULL;
}

static struct json_object *with_query(struct json_object *data, const struct tablechat_call *call)
{
    const struct pending_query *query = call->pending;
    const char *summary =
        arena_printf(call->arena, "Run a read-only query on %s", query->connection);
    data = js_with(data, "rows", json_object_new_array());
    data = js_with(data, "summary", js_built_string(summary));
    return pending_query_show(query, data);
}

static struct json_object *confirmation_to_json(const struct approval *approval, int timeout)
{
    const struct proposal *proposal = approval->proposal;
    struct json_object *data = js_object(
        "confirmationId", js_string(approval->parked.id), "toolName",
        js_string(approval->call->tool->definition.name), "table", js_string(table_of(approval)),
        "operation", js_string(operation_of(approval)), "expiresIn", js_int(timeout), NULL);
    if (proposal == NULL)
        return with_query(data, approval->call);
    data = js_with(data, "rows", json_object_get(proposal->rows));
    data = js_with(data, "summary", js_string(proposal->summary));
    if (proposal->before == NULL)
        return data;
    data = js_with(data, "before", json_object_get(proposal->before));
    return js_with(data, "key", key_to_json(approval));
}

/* Adds `[plan KIND ID (OPERATION on TABLE): VERDICT "REMARK"]` to the conversation. */
static bool record(const struct approval *approval, const char *kind, const char *verdict,
                   const char *remark, struct error *err)
{
    struct turn *turn = approval->turn;
    struct arena *arena = approval->call->arena;
    const char *quoted = remark != NULL ? js_print(arena, js_string(remark)) : "";
    if (quoted == NULL || verdict == NULL)
        return fail_memory(err);
    const char *text =
        arena_printf(arena, "[plan %s %s (%s on %s): %s%s%s]", kind, approval->parked.id,
                     write_op_name(approval->proposal->op), approval->proposal->table->title,
                     verdict, remark != NULL ? " " : "", quoted);
    struct reply reply = { .role = "system", .text = text };
    if (text == NULL)
        return fail_memory(err);
    bool stored =
        store_add_reply(turn->request, &turn->conversation, &turn->question_id, &reply, err);
    turn->lost_record |= reply.text_cut;
    return stored;
}

static void log_step(const struct approval *approval, const char *outcome, size_t rows,
                     const struct error *err)
{
    const struct chat_request *request = approval->turn->request;
    struct log_line line;
    log_begin(&line, err == NULL ? LOG_LEVEL_INFO : LOG_LEVEL_WARNING, "proposal",
              request->job->id);
    turn_log_caller(&line, request->caller);
    log_text(&line, "confirmation", approval->parked.id);
    log_text(&line, "table", table_of(approval));
    log_text(&line, "operation", operation_of(approval));
    log_text(&line, "outcome", outcome);
    log_number(&line, "rows", (int64_t)rows);
    if (err != NULL)
        log_error(&line, err);
    log_end(&line);
}

/* The keys that the database chose, which the model needs to refer to its new rows. */
static struct json_object *with_generated_keys(struct json_object *result,
                                               const struct approval *approval)
{
    const struct proposal *proposal = approval->proposal;
    const struct db_key *key = &proposal->table->db->primary_key;
    const struct column *column = &proposal->table->columns[key->columns[0]];
    if (proposal->op != WRITE_INSERT || key->count != 1 ||
        !view_shows(approval->call->access, column) ||
        column_must_be_given(proposal->table, column))
        return result;
    struct json_object *keys = json_object_new_array();
    for (size_t i = 0; i < proposal->count; i++)
        keys = js_append(keys, row_to_json(&column, 1, proposal->writes[i].key));
    return js_with(result, "keys", keys);
}

static bool report_denial(const struct approval *approval, const char *reason)
{
    struct tablechat_call *call = approval->call;
    log_step(approval, "denied", 0, NULL);
    call->summary =
        approval->proposal != NULL ? "Denied; nothing was written" : "Denied; nothing was run";
    call->result = js_print(
        call->arena, js_object("approved", js_bool(false), "reason", js_string(reason), NULL));
    return call->result != NULL || fail_memory(call->err);
}

static void report_success(const struct approval *approval)
{
    struct tablechat_call *call = approval->call;
    struct json_object *result =
        js_object("approved", js_bool(true), "affected", js_int((int64_t)call->rows), NULL);
    call->result = js_print(call->arena, with_generated_keys(result, approval));
    call->summary =
        arena_printf(call->arena, "%zu row%s written", call->rows, text_plural(call->rows));
    /* The rows are in, so even a lack of memory must not tell the model otherwise. */
    if (call->result == NULL || call->summary == NULL) {
        call->result = "{\"approved\":true}";
        call->summary = "Written";
    }
}

/* Says what really happened to an approved write: `failure` is NULL if it was applied. */
static void report_write(const struct approval *approval, struct error *failure)
{
    struct tablechat_call *call = approval->call;
    bool unknown = failure != NULL && failure->code == ERROR_OUTCOME_UNKNOWN;
    const char *outcome = failure == NULL ? "applied" : unknown ? "unknown" : "failed";
    const char *verdict = outcome;
    if (failure == NULL) {
        call->rows = approval->proposal->count;
        verdict =
            arena_printf(call->arena, "applied to %zu row%s", call->rows, text_plural(call->rows));
    } else {
        error_prefix(failure, unknown
                                  ? "Approved, but it is not known whether it was written; read "
                                    "the rows before proposing it again. "
                                  : "Approved, but nothing was written. ");
    }
    log_step(approval, outcome, call->rows, failure);

    struct error unrecorded;
    const char *message = failure != NULL ? failure->message : NULL;
    if (!record(approval, "result", verdict, message, &unrecorded)) {
        log_step(approval, "unrecorded", call->rows, &unrecorded);
        approval->turn->lost_record = true;
    }
    struct json_object *data =
        js_object("confirmationId", js_string(approval->parked.id), "outcome", js_string(outcome),
                  "affected", js_int((int64_t)call->rows), NULL);
    turn_emit(approval->turn, "write-result",
              message != NULL ? js_with(data, "message", js_string(message)) : data);
}

static bool await_decision(struct approval *approval, struct decision *decision_out)
{
    struct tablechat_call *call = approval->call;
    const struct chat_request *request = approval->turn->request;
    const struct binding binding = { request->caller, approval->turn->conversation.id.data };
    int timeout = call->config->chat.plan_confirmation_timeout;
    if (!job_check(request->job, call->err) ||
        !registry_park(request->chat->registry, binding, call->arena, &approval->parked, call->err))
        return false;
    int64_t deadline = clock_ms() + (int64_t)timeout * 1000;
    log_step(approval, "parked", approval->proposal != NULL ? approval->proposal->count : 0, NULL);
    turn_emit(approval->turn, "confirmation", confirmation_to_json(approval, timeout));
    *decision_out = registry_wait(&approval->parked, request->job, deadline, call->arena);
    return true;
}

static void emit_decision(const struct approval *approval, struct decision decision)
{
    turn_emit(approval->turn, "confirmation-resolved",
              js_object("confirmationId", js_string(approval->parked.id), "approved",
                        js_bool(decision.approved), "reason", js_string(decision.reason), NULL));
}

bool approval_hold_query(struct turn *turn, struct tablechat_call *call, bool *approved_out)
{
    struct approval approval = { .turn = turn, .call = call };
    struct decision decision;
    if (!await_decision(&approval, &decision))
        return false;
    emit_decision(&approval, decision);
    *approved_out = decision.approved;
    if (!decision.approved)
        return report_denial(&approval, decision.reason);
    log_step(&approval, "approved", 0, NULL);
    return true;
}

bool approval_run(struct turn *turn, struct tablechat_call *call)
{
    const struct proposal *proposal = call->proposal;
    struct approval approval = { .turn = turn, .call = call, .proposal = proposal };
    struct decision decision;
    if (!await_decision(&approval, &decision))
        return false;

    /* No write goes unrecorded: without this row there is none. */
    bool recorded = record(&approval, "proposal", decision.approved ? "approved" : "denied",
                           decision.approved ? NULL : decision.reason, call->err);
    turn->lost_record |= !recorded && !decision.approved;
    emit_decision(&approval, decision);
    if (!decision.approved) {
        if (!recorded)
            log_step(&approval, "unrecorded", 0, call->err);
        return report_denial(&approval, decision.reason);
    }
    if (!recorded) {
        call->err->code = ERROR_INTERNAL; /* whatever became of that row, the write never began */
        error_prefix(call->err, "The approval could not be recorded. ");
    }
    bool applied = recorded && data_write(call->access, proposal->writes, proposal->count,
                                          call->arena, call->err);
    report_write(&approval, applied ? NULL : call->err);
    if (applied)
        report_success(&approval);
    return applied;
}
