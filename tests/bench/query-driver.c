/* Times queries. Each line of input is a JSON object, and gets a line of output with the times.
 *
 *   query-driver USER gate    {"sql", "question"} gives
 *       gate     the gate, the printing of the scoped SQL, and the checks on its real result
 *
 *   query-driver USER scope   {"sql", "question", "byHand"} gives
 *       byHand   that text, with the tenant bound to its one ?, with no gate or fence
 *       printed  the scoped SQL that is printed for "sql", in the same way
 *       whole    "sql" as run_sql takes it: gate, printing, fence and checks
 *     and, for each, the first value of every row in "rows" */
#include "app/app.h"
#include "data/report.h"
#include "data/source.h"
#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GATE_ROUNDS = 21 };

struct trial {
    struct data_access access;
    struct arena *arena;
    struct error *err;
    size_t number;
    const char *text, *question, *by_hand;
    struct query query;
};

static const struct source *source_of_trial(const struct trial *trial)
{
    return source_at(trial->access.data, 0);
}

static struct db_sql *print_scoped(const struct trial *trial, const struct query *query,
                                   struct arena *arena)
{
    size_t row_cap = (size_t)data_config(trial->access.data)->sql.row_cap;
    struct db_sql *sql = db_sql_new(arena, source_of_trial(trial)->dialect);
    return query_print(query, row_cap, sql, arena, trial->err) ? sql : NULL;
}

static bool gate_and_check(const struct trial *trial, const struct query_result *result)
{
    struct query query;
    struct report report;
    struct arena *arena = arena_new(SIZE_MAX);
    if (arena == NULL)
        return fail_memory(trial->err);
    bool ok = report_check(&trial->access, NULL, trial->text, arena, &query, trial->err) &&
              print_scoped(trial, &query, arena) != NULL &&
              report_make(&query, result, trial->question, arena, &report, trial->err);
    arena_free(arena);
    return ok;
}

static bool time_gate(const struct trial *trial)
{
    struct query_result result;
    bool ok = report_run(&trial->query, trial->arena, &result, trial->err);
    printf("[");
    for (int round = 0; ok && round < GATE_ROUNDS; round++) {
        printf(round > 0 ? ",{" : "{");
        struct stopwatch started = stopwatch_start();
        ok = gate_and_check(trial, &result);
        stopwatch_print("gate", stopwatch_elapsed(started));
        printf("}");
    }
    printf("]\n");
    return ok;
}

static struct db_sql *bind_tenant(const struct trial *trial)
{
    const struct table *table = data_schema(trial->access.data)->semantics[0].tables[0];
    const struct db_column *column = table->tenant_column->db;
    struct db_sql *sql = db_sql_new(trial->arena, source_of_trial(trial)->dialect);
    struct db_value *tenant = arena_alloc(trial->arena, sizeof *tenant);
    struct strings halves;
    if (tenant == NULL || !text_split(trial->arena, trial->by_hand, '?', &halves) ||
        !db_value_parse(trial->arena, column, trial->access.caller->tenant, tenant, trial->err))
        return NULL;
    db_sql_add(sql, halves.items[0]);
    db_sql_value(sql, column, tenant);
    db_sql_add(sql, " ");
    db_sql_add(sql, halves.count > 1 ? halves.items[1] : "");
    return sql;
}

static bool run_whole(const struct trial *trial, struct db_rows *rows_out)
{
    struct query query;
    struct query_result result;
    struct report report;
    if (!report_check(&trial->access, NULL, trial->text, trial->arena, &query, trial->err) ||
        !report_run(&query, trial->arena, &result, trial->err) ||
        !report_make(&query, &result, trial->question, trial->arena, &report, trial->err))
        return false;
    *rows_out = result.rows;
    return true;
}

struct road {
    const char *name;
    const struct db_sql *sql; /* NULL for the whole road */
    struct db_rows rows;
    struct stopwatch took;
};

static bool time_road(const struct trial *trial, struct road *road)
{
    struct stopwatch started = stopwatch_start();
    bool ok = road->sql != NULL ? db_read(source_of_trial(trial)->pool, trial->access.job,
                                          road->sql, trial->arena, &road->rows, trial->err)
                                : run_whole(trial, &road->rows);
    road->took = stopwatch_elapsed(started);
    return ok;
}

static struct json_object *first_values(struct db_rows rows)
{
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; i < rows.count; i++)
        list = js_append(list, js_string(rows.values[i * rows.column_count].data));
    return list;
}

static bool time_scope(const struct trial *trial)
{
    struct road roads[] = {
        { .name = "byHand", .sql = bind_tenant(trial) },
        { .name = "printed", .sql = print_scoped(trial, &trial->query, trial->arena) },
        { .name = "whole" },
    };
    if (roads[0].sql == NULL || roads[1].sql == NULL)
        return false;
    /* They take turns to go first, which warms the engine's cache for the others. */
    for (size_t i = 0; i < COUNT_OF(roads); i++)
        if (!time_road(trial, &roads[(trial->number + i) % COUNT_OF(roads)]))
            return false;
    struct json_object *rows = json_object_new_array();
    printf("{");
    for (size_t i = 0; i < COUNT_OF(roads); i++) {
        stopwatch_print(roads[i].name, roads[i].took);
        printf(",");
        rows = js_append(rows, first_values(roads[i].rows));
    }
    printf("\"rows\":%s}\n", js_print(trial->arena, rows));
    return true;
}

static bool run_line(struct trial *trial, const char *mode, const char *line)
{
    struct json_object *input;
    if (!js_parse_object(trial->arena, "A line", line, strlen(line), &input, trial->err))
        return false;
    trial->text = js_member_text(input, "sql");
    trial->question = js_member_text(input, "question");
    trial->by_hand = js_member_text(input, "byHand");
    return report_check(&trial->access, NULL, trial->text, trial->arena, &trial->query,
                        trial->err) &&
           (strcmp(mode, "gate") == 0 ? time_gate : time_scope)(trial);
}

static bool run_lines(char **argv, struct arena *arena, struct job *job, struct error *err)
{
    struct problems problems = { .arena = arena };
    const struct app *app = app_load(arena, job, NULL, APP_IGNORES_MODEL, &problems);
    if (app == NULL)
        return fail(err, ERROR_CONFIGURATION, "The configuration is not valid.");
    const struct caller caller = app_caller(app, argv[1]);
    struct trial trial = { .access = { app->chat.data, &caller, job, FOR_MODEL }, .err = err };
    char *line = NULL;
    bool ok = true;
    for (size_t room = 0; ok && getline(&line, &room, stdin) > 0; trial.number++) {
        trial.arena = arena_new(SIZE_MAX);
        ok = trial.arena != NULL ? run_line(&trial, argv[2], line) : fail_memory(err);
        arena_free(trial.arena);
    }
    free(line);
    return ok;
}

int main(int argc, char **argv)
{
    struct job job;
    struct error err = { .message = "usage: query-driver USER gate|scope" };
    struct arena *arena = arena_new(SIZE_MAX);
    bool ok =
        argc == 3 && arena != NULL && job_init(&job, &err) && run_lines(argv, arena, &job, &err);
    if (!ok)
        fprintf(stderr, "%s %s\n", err.message, err.data_detail);
    arena_free(arena);
    return !ok;
}
