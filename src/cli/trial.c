#include "cli/trial.h"

#include "base/clock.h"
#include "chat/registry.h"
#include "chat/store.h"
#include "cli/compare.h"
#include "data/report.h"
#include "sql/check.h"
#include "sql/shape.h"

#include <string.h>

#define TRIAL_MEMORY_LIMIT (512 * MIB)

/* Its own arena owns all of it. */
struct hearing {
    const struct trial *trial;
    struct chat_request request;
    struct caller caller;
    struct data_access access;
    struct query query;

    struct json_object *expected, *actual;   /* the data of `result` events */
    struct json_object *running, *query_run; /* of `sql` events: the latest, and that of `actual` */
    struct json_object *clarification;
    struct json_object *warnings;
    struct turn_outcome outcome;
    struct difference difference;
    bool lacks_memory;
    struct error reason; /* for any verdict but a pass */
};

static void warn(struct hearing *hearing, const char *about, const char *code, const char *message)
{
    hearing->lacks_memory |=
        !js_push(hearing->warnings, js_object("about", js_string(about), "code", js_string(code),
                                              "message", js_string(message), NULL));
}

static void copy_warnings(struct hearing *hearing, const char *about, struct json_object *data)
{
    struct json_object *warnings = js_member(data, "warnings", json_type_array);
    for (size_t i = 0; i < js_count(warnings); i++)
        warn(hearing, about, js_member_text(js_item(warnings, i), "code"),
             js_member_text(js_item(warnings, i), "message"));
}

static struct json_object *keep(struct hearing *hearing, struct json_object *data)
{
    data = js_own(hearing->request.arena, json_object_get(data));
    hearing->lacks_memory |= data == NULL;
    return data;
}

/* Whoever runs an evaluation has asked for its queries, but for no change. */
static void decide(struct hearing *hearing, struct json_object *confirmation)
{
    const struct chat_request *request = &hearing->request;
    const struct binding binding = { request->caller, store_unsaved(request).id.data };
    struct decision decision = { .approved = js_member_is(confirmation, "operation", "query") };
    struct error err;
    if (!decision.approved) {
        decision.reason = "Nothing may be changed for this question.";
        warn(hearing, "answer", "write-denied", js_member_text(confirmation, "summary"));
    }
    if (!registry_decide(request->chat->registry, binding,
                         js_member_text(confirmation, "confirmationId"), decision, request->arena,
                         &err))
        warn(hearing, "answer", "undecided", err.message);
}

static void hear(void *context, const char *event, struct json_object *data)
{
    struct hearing *hearing = context;
    if (strcmp(event, "confirmation") == 0) {
        decide(hearing, data);
    } else if (strcmp(event, "sql") == 0) {
        hearing->running = keep(hearing, data);
    } else if (strcmp(event, "result") == 0) {
        hearing->actual = keep(hearing, data);
        hearing->query_run = hearing->running;
    } else if (strcmp(event, "clarification") == 0) {
        hearing->clarification = keep(hearing, data);
    } else if (strcmp(event, "done") == 0) {
        copy_warnings(hearing, "answer", data);
        if (js_member_is(data, "stopReason", "truncated"))
            warn(hearing, "answer", "answer-cut", "The answer's text stopped at max-tokens.");
    }
}

static bool is_golden_asked(const struct hearing *hearing, const char *question, bool *asked_out,
                            struct error *err)
{
    struct phrase golden, asked;
    if (!phrase_split(hearing->request.arena, question, &golden) ||
        !phrase_split(hearing->request.arena, hearing->trial->question, &asked))
        return fail_memory(err);
    *asked_out =
        phrase_same(golden, asked) && phrase_same_signs(question, hearing->trial->question);
    return true;
}

/* Withholds the golden query of this very question, and with it any other that has the expected
 * query under another question. A question that is no golden one gets the prompt as it is. */
static bool withhold(struct hearing *hearing, struct error *err)
{
    struct arena *arena = hearing->request.arena;
    const struct semantics *all =
        &data_schema(hearing->access.data)->semantics[hearing->query.connection];
    const char **questions = arena_array(arena, all->golden_count, sizeof *questions);
    struct sql_view view;
    size_t count = 0;
    bool is_golden = hearing->trial->is_golden;
    if (questions == NULL)
        return fail_memory(err);
    if (!query_view(&hearing->access, hearing->query.connection, arena, &view, err))
        return false;
    for (const struct golden *each = all->goldens; each < all->goldens + all->golden_count;
         each++) {
        const struct semantics alone = { .goldens = each, .golden_count = 1 };
        const struct sql_check check = { .statement = hearing->query.statement,
                                         .view = &view,
                                         .semantics = &alone,
                                         .arena = arena };
        bool is_asked, is_twin;
        if (!is_golden_asked(hearing, each->question, &is_asked, err) ||
            !sql_check_golden(&check, &is_twin, err))
            return false;
        if (is_asked || is_twin || strcmp(each->sql, hearing->trial->sql) == 0)
            questions[count++] = each->question;
        is_golden = is_golden || is_asked;
    }
    hearing->caller.withheld = (struct strings){ questions, is_golden ? count : 0 };
    return true;
}

static size_t find_output(struct sql_shapes *shapes, const struct sql_query *query,
                          const struct sql_expr *key)
{
    if (key->kind == EXPR_OUTPUT)
        return key->output.index;
    size_t shape = sql_expr_shape(shapes, key, LIKENESS_EXACT);
    size_t i = 0;
    while (i < query->outputs.count &&
           (query->outputs.items[i].expr == NULL ||
            sql_expr_shape(shapes, query->outputs.items[i].expr, LIKENESS_EXACT) != shape))
        i++;
    return i;
}

/* The columns that order the expected rows. If a key is no column, ties cannot be seen, so all of
 * them count. NULL without memory. */
static const bool *find_order(const struct sql_statement *statement, struct arena *arena)
{
    const struct sql_query *query = statement->query;
    while (query->kind == QUERY_NESTED && query->order.count == 0)
        query = query->operands[0];
    struct sql_shapes shapes = { .arena = arena, .dialect = statement->dialect };
    size_t width = query->outputs.count;
    bool *orders = arena_array(arena, width, sizeof *orders);
    for (size_t k = 0; orders != NULL && k < query->order.count; k++) {
        size_t column = find_output(&shapes, query, query->order.items[k].expr);
        for (size_t c = 0; c < width; c++)
            orders[c] = orders[c] || c == column || column >= width;
    }
    return shapes.failed ? NULL : orders;
}

static bool run_expected(struct hearing *hearing, struct error *err)
{
    struct arena *arena = hearing->request.arena;
    struct query_result result;
    struct report report;
    if (!report_run(&hearing->query, arena, &result, err) ||
        !report_make(&hearing->query, &result, hearing->trial->question, arena, &report, err)) {
        error_prefix(err, err->code == ERROR_DENIED
                              ? "The expected query was refused; name another user with --user. "
                              : "The expected query failed. ");
        return false;
    }
    hearing->expected = js_own(arena, report_to_json(&report, "expected"));
    if (hearing->expected == NULL)
        return fail_memory(err);
    copy_warnings(hearing, "expected", hearing->expected);
    for (size_t i = 0; i < result.rows.column_count; i++)
        if (result.columns[i].type == DB_BINARY)
            warn(hearing, "expected", "binary", "A binary column is compared only by its sizes.");
    return !result.rows.more || fail(err, ERROR_TOO_LARGE,
                                     "The expected result was cut at %zu row%s by %s, so nothing "
                                     "can be compared with it. Narrow the question%s.",
                                     result.rows.count, text_plural(result.rows.count),
                                     result.hit_byte_cap ? "the cap on bytes" : "row-cap",
                                     result.hit_byte_cap ? "" : ", or raise the cap");
}

static size_t count_in(struct json_object *result, const char *key)
{
    return js_count(js_member(result, key, json_type_array));
}

static bool check_difference(struct hearing *hearing, struct error *err)
{
    size_t expected = count_in(hearing->expected, "columns"),
           actual = count_in(hearing->actual, "columns");
    if (js_is_true(hearing->actual, "truncated"))
        return fail(err, ERROR_TOO_LARGE,
                    "The model's result was cut by a cap, and the expected one is whole.");
    if (hearing->difference.likeness == COLUMNS_DIFFER)
        return fail(err, ERROR_INVALID_REQUEST, "The result has %zu column%s, not %zu.", actual,
                    text_plural(actual), expected);
    return hearing->difference.likeness == RESULTS_SAME ||
           fail(err, ERROR_INVALID_REQUEST, "%s",
                hearing->difference.likeness == ORDER_DIFFERS
                    ? "The rows are right, but not in the expected order."
                    : "The rows differ.");
}

static enum verdict judge_answer(struct hearing *hearing, struct error *err)
{
    if (hearing->clarification != NULL) {
        error_set(err, ERROR_INVALID_REQUEST, "The answer was a question: %s",
                  js_member_text(hearing->clarification, "question"));
        return VERDICT_FAIL;
    }
    if (hearing->actual == NULL) {
        error_set(err, ERROR_INVALID_REQUEST, "The model answered with no result of a query.");
        return VERDICT_FAIL;
    }
    struct arena *arena = hearing->request.arena;
    const struct comparison comparison = { hearing->expected, hearing->actual,
                                           find_order(hearing->query.statement, arena),
                                           hearing->trial->tolerance };
    copy_warnings(hearing, "answer", hearing->actual);
    if (!(comparison.orders != NULL ? compare_results(&comparison, arena, &hearing->difference, err)
                                    : fail_memory(err)))
        return VERDICT_ERROR;
    return check_difference(hearing, err) ? VERDICT_PASS : VERDICT_FAIL;
}

static enum verdict judge(struct hearing *hearing)
{
    const struct trial *trial = hearing->trial;
    struct error *err = &hearing->reason;
    if (!report_check(&hearing->access, trial->connection, trial->sql, hearing->request.arena,
                      &hearing->query, err)) {
        error_prefix(err, "This user cannot run the expected query. ");
        return trial->is_golden && err->code == ERROR_INVALID_REQUEST ? VERDICT_SKIPPED
                                                                      : VERDICT_ERROR;
    }
    if (!run_expected(hearing, err) || !withhold(hearing, err))
        return VERDICT_ERROR;
    if (!turn_run(&hearing->request, NULL, trial->question,
                  (struct event_sink){ hear, hearing, NULL }, &hearing->outcome, err))
        return err->code == ERROR_REFUSAL || err->code == ERROR_TOOL_LOOP_LIMIT ? VERDICT_FAIL
                                                                                : VERDICT_ERROR;
    return judge_answer(hearing, err);
}

static struct json_object *with_rows(struct json_object *json, const char *key,
                                     struct json_object *result, struct json_object *rows)
{
    if (js_count(rows) == 0)
        return json;
    struct json_object *all =
        js_object("columns", json_object_get(js_member(result, "columns", json_type_array)), "rows",
                  json_object_get(rows), "rowCount", js_int((int64_t)js_count(rows)), NULL);
    json = js_with(json, key,
                   all != NULL ? report_with_first_rows(all, TRIAL_SHOWN_ROWS, SIZE_MAX) : NULL);
    json_object_put(all);
    return json;
}

static struct json_object *hearing_to_json(const struct hearing *hearing, enum verdict verdict)
{
    static const char *const names[] = { "pass", "fail", "error", "skipped" };
    const struct trial *trial = hearing->trial;
    struct json_object *parts = js_member(hearing->query_run, "parts", json_type_array);
    struct json_object *json = js_object(
        "question", js_string(trial->question), "connection", js_string(trial->connection),
        "verdict", js_string(names[verdict]), "reason",
        js_string(verdict != VERDICT_PASS ? hearing->reason.message : NULL), "expectedSql",
        js_string(trial->sql), "sql", js_string(js_member_text(hearing->query_run, "sql")),
        "warnings", json_object_get(hearing->warnings), "usage",
        turn_usage_to_json(&hearing->outcome.usage), NULL);
    if (parts != NULL)
        json = js_with(json, "parts", json_object_get(parts));
    if (verdict == VERDICT_ERROR && hearing->reason.detail[0] != '\0')
        json = js_with(json, "detail", js_string(hearing->reason.detail));
    if (verdict != VERDICT_FAIL)
        return json;
    json = with_rows(json, "missing", hearing->expected, hearing->difference.missing);
    return with_rows(json, "extra", hearing->actual, hearing->difference.extra);
}

bool trial_run(const struct chat_request *request, const struct trial *trial,
               struct trial_result *result_out)
{
    int64_t started = clock_ms();
    struct arena *arena = arena_new(TRIAL_MEMORY_LIMIT);
    if (arena == NULL)
        return false;
    struct hearing hearing = { .trial = trial,
                               .caller = *request->caller,
                               .warnings = js_own(arena, json_object_new_array()) };
    hearing.request = (struct chat_request){ request->chat, &hearing.caller, request->job, arena };
    hearing.access = chat_access(&hearing.request, FOR_MODEL);
    *result_out = (struct trial_result){ 0 };
    if (hearing.warnings != NULL) {
        result_out->verdict = judge(&hearing);
        result_out->usage = hearing.outcome.usage;
        result_out->json =
            js_own(request->arena, js_with(hearing_to_json(&hearing, result_out->verdict), "ms",
                                           js_int(clock_ms() - started)));
    }
    arena_free(arena);
    return result_out->json != NULL && !hearing.lacks_memory;
}
