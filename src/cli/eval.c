/* tablechat eval: asks questions whose answers are known. Progress goes to standard error, and the
 * report to standard output. */
#include "cli/command.h"

#include "base/clock.h"
#include "cli/table.h"
#include "cli/trial.h"
#include "data/report.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_TOLERANCE 1e-9

enum { REPORT_VERSION = 1 };

struct evaluation {
    const struct invocation *invocation;
    struct chat_request request;
    double tolerance;
    struct trial *trials;
    size_t count;

    size_t verdicts[VERDICT_COUNT];
    struct llm_usage usage;
    struct json_object *questions;
};

static bool add_trials(struct evaluation *evaluation, const char *connection,
                       const struct config_golden *questions, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        evaluation->trials = arena_extend(evaluation->request.arena, evaluation->trials,
                                          evaluation->count, sizeof *evaluation->trials);
        if (evaluation->trials == NULL)
            return fail_memory(err);
        evaluation->trials[evaluation->count++] =
            (struct trial){ questions[i].question, questions[i].sql, connection,
                            evaluation->invocation->operand == NULL, evaluation->tolerance };
    }
    return true;
}

static bool find_connection(const struct evaluation *evaluation, size_t *index_out,
                            struct error *err)
{
    const struct data_access access = chat_access(&evaluation->request, FOR_MODEL);
    if (report_find_connection(&access, evaluation->invocation->connection,
                               evaluation->request.arena, index_out, err))
        return true;
    error_detail(err, "see --connection and --user");
    return false;
}

static bool add_goldens(struct evaluation *evaluation, struct error *err)
{
    const struct config *config = evaluation->request.chat->config;
    size_t chosen = SIZE_MAX;
    if (evaluation->invocation->connection != NULL && !find_connection(evaluation, &chosen, err))
        return false;
    for (size_t i = 0; i < config->connection_count; i++) {
        const struct config_connection *connection = &config->connections[i];
        if ((chosen == SIZE_MAX || chosen == i) &&
            !add_trials(evaluation, connection->name, connection->goldens, connection->golden_count,
                        err))
            return false;
    }
    return evaluation->count > 0 || fail(err, ERROR_INVALID_REQUEST,
                                         "There is no golden question to ask. Add some to the "
                                         "configuration, or name a file of them.");
}

static bool add_file(struct evaluation *evaluation, struct error *err)
{
    struct problems problems = { .arena = evaluation->request.arena };
    const struct config_golden *questions;
    size_t count, connection;
    bool loaded = config_load_questions(problems.arena, evaluation->invocation->operand, &questions,
                                        &count, &problems);
    command_print_problems(&problems);
    if (!loaded)
        return fail(err, ERROR_INVALID_REQUEST,
                    "A file of questions holds sections such as: golden \"How many orders?\" { sql "
                    "= 'SELECT COUNT(*) FROM orders' }");
    return find_connection(evaluation, &connection, err) &&
           add_trials(evaluation, evaluation->request.chat->config->connections[connection].name,
                      questions, count, err);
}

static void print_field(const char *label, const char *text)
{
    if (text == NULL)
        return;
    fputs("  ", stdout);
    command_print_line(stdout, label, text);
}

static bool print_rows(const char *heading, struct json_object *result)
{
    if (result == NULL)
        return true;
    size_t count = (size_t)js_member_int(result, "rowCount");
    printf("\n%zu %s row%s:\n", count, heading, text_plural(count));
    return table_print(stdout, result, SIZE_MAX);
}

static void print_cost(const struct llm_usage *usage, int64_t ms)
{
    long long cached = usage->cache_read_tokens;
    printf("%lld tokens in (%lld cached), %lld out, %.1f s",
           cached + usage->input_tokens + usage->cache_write_tokens, cached,
           (long long)usage->output_tokens, (double)ms / 1000);
}

static void print_queries(struct json_object *json)
{
    struct json_object *parts = js_member(json, "parts", json_type_array);
    print_field("expected: ", js_member_text(json, "expectedSql"));
    for (size_t i = 0; i < js_count(parts); i++)
        print_field("part: ", js_member_text(js_item(parts, i), "sql"));
    print_field("model: ", js_member_text(json, "sql"));
}

static bool print_trial(const struct trial_result *result, struct arena *arena)
{
    static const char *const labels[] = { "PASS", "FAIL", "ERROR", "SKIP" };
    struct json_object *json = result->json;
    struct json_object *warnings = js_member(json, "warnings", json_type_array);
    printf("%s ", labels[result->verdict]);
    command_print(stdout, js_member_text(json, "question"));
    fputs(" [", stdout);
    print_cost(&result->usage, js_member_int(json, "ms"));
    puts("]");
    print_field("", js_member_text(json, "reason"));
    print_field("", js_member_text(json, "detail"));
    if (result->verdict == VERDICT_FAIL)
        print_queries(json);
    for (size_t i = 0; i < js_count(warnings); i++) {
        struct json_object *warning = js_item(warnings, i);
        const char *label =
            arena_printf(arena, "warning (%s): %s: ", js_member_text(warning, "about"),
                         js_member_text(warning, "code"));
        if (label == NULL)
            return false;
        print_field(label, js_member_text(warning, "message"));
    }
    if (!print_rows("missing", js_member(json, "missing", json_type_object)) ||
        !print_rows("extra", js_member(json, "extra", json_type_object)))
        return false;
    if (result->verdict == VERDICT_FAIL)
        putchar('\n');
    fflush(stdout);
    return true;
}

static bool run_trials(struct evaluation *evaluation)
{
    for (size_t i = 0; i < evaluation->count && !ferror(stdout); i++) {
        struct trial_result result;
        fprintf(stderr, "[%zu/%zu] ", i + 1, evaluation->count);
        command_print_line(stderr, "", evaluation->trials[i].question);
        if (!trial_run(&evaluation->request, &evaluation->trials[i], &result))
            return false;
        evaluation->verdicts[result.verdict]++;
        turn_add_usage(&evaluation->usage, &result.usage);
        if (!(evaluation->invocation->json
                  ? js_push(evaluation->questions, json_object_get(result.json))
                  : print_trial(&result, evaluation->request.arena)))
            return false;
    }
    return true;
}

static bool print_totals(const struct evaluation *evaluation, int64_t ms)
{
    const size_t *verdicts = evaluation->verdicts;
    if (!evaluation->invocation->json) {
        printf("%zu passed, %zu failed, %zu error%s, %zu skipped; ", verdicts[VERDICT_PASS],
               verdicts[VERDICT_FAIL], verdicts[VERDICT_ERROR],
               text_plural(verdicts[VERDICT_ERROR]), verdicts[VERDICT_SKIPPED]);
        print_cost(&evaluation->usage, ms);
        putchar('\n');
        return true;
    }
    const char *text =
        js_print(evaluation->request.arena,
                 js_object("version", js_int(REPORT_VERSION), "model",
                           js_string(evaluation->request.chat->config->model.name), "passed",
                           js_int((int64_t)verdicts[VERDICT_PASS]), "failed",
                           js_int((int64_t)verdicts[VERDICT_FAIL]), "errors",
                           js_int((int64_t)verdicts[VERDICT_ERROR]), "skipped",
                           js_int((int64_t)verdicts[VERDICT_SKIPPED]), "usage",
                           turn_usage_to_json(&evaluation->usage), "ms", js_int(ms), "questions",
                           json_object_get(evaluation->questions), NULL));
    if (text != NULL)
        puts(text);
    return text != NULL;
}

static enum exit_status evaluate(struct evaluation *evaluation)
{
    const struct chat *chat = evaluation->request.chat;
    const size_t *verdicts = evaluation->verdicts;
    struct error err;
    if (!chat->config->model.in_use)
        return command_refuse("no model is in use, so there is nothing to evaluate; set one in the "
                              "model section, with its API key");
    if (!stitch_check_complete(data_schema(chat->data)->stitch, &err) ||
        !(evaluation->invocation->operand != NULL ? add_file : add_goldens)(evaluation, &err))
        return command_report(&err);
    if (chat->config->sql.needs_approval)
        fputs("The model's queries run without approval here. Writes are denied.\n", stderr);
    int64_t started = clock_ms();
    evaluation->questions = js_own(evaluation->request.arena, json_object_new_array());
    if (evaluation->questions == NULL || !run_trials(evaluation) ||
        !print_totals(evaluation, clock_ms() - started))
        return command_no_memory();
    if (verdicts[VERDICT_SKIPPED] == evaluation->count)
        return command_refuse("this user can run none of the questions; name another with --user");
    return verdicts[VERDICT_FAIL] + verdicts[VERDICT_ERROR] == 0 ? EXIT_DONE : EXIT_REFUSED;
}

static bool read_tolerance(const char *text, double *tolerance_out)
{
    char *end;
    *tolerance_out = strtod(text, &end);
    return end != text && *end == '\0' && *tolerance_out >= 0 && *tolerance_out < 1;
}

enum exit_status command_eval(const struct invocation *invocation)
{
    struct evaluation evaluation = { .invocation = invocation, .tolerance = DEFAULT_TOLERANCE };
    if (invocation->tolerance != NULL &&
        !read_tolerance(invocation->tolerance, &evaluation.tolerance))
        return command_misused(
            "--tolerance is a share from 0 to below 1, such as 0.01 for one per cent");
    struct caller caller;
    const struct app *app = command_load_as(invocation, APP_NEEDS_MODEL | APP_USES_LOG, &caller);
    if (app == NULL)
        return EXIT_REFUSED;
    evaluation.request =
        (struct chat_request){ &app->chat, &caller, invocation->job, invocation->arena };
    return evaluate(&evaluation);
}
