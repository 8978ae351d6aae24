/* Runs many queries in one process, on a thread like a worker's. Each line of input is
 * {"mode", "user", "sql"}, and each line of output is {"error"} or what the mode gives:
 *
 *   run      {"columns", "rows"} through the gate
 *   raw      {"rows"} straight from the engine
 *   explain  {"rows"}: the engine's plan for the statement that `run` sends
 *   review   {"rows", "verified", "warnings": {code: message}}, given a "question" or none
 *   print    {"printed", "reprinted", "scoped"} */
#include "app/app.h"
#include "base/buf.h"
#include "base/thread.h"
#include "data/query.h"
#include "data/review.h"
#include "data/source.h"
#include "sql/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_CAP = 100000 };

struct request {
    struct arena *arena;
    struct data_access access;
    const struct source *source;
    const char *sql, *question;
    struct error err;
};

static struct json_object *rows_to_json(struct db_rows rows)
{
    struct json_object *list = json_object_new_array();
    for (size_t r = 0; r < rows.count; r++) {
        struct json_object *row = json_object_new_array();
        for (size_t c = 0; c < rows.column_count; c++)
            row = js_append(row, js_string(rows.values[r * rows.column_count + c].data));
        list = js_append(list, row);
    }
    return js_object("rows", list, NULL);
}

static struct json_object *send(struct request *request, const struct db_sql *sql)
{
    struct db_rows rows;
    return db_read(request->source->pool, request->access.job, sql, request->arena, &rows,
                   &request->err)
               ? rows_to_json(rows)
               : NULL;
}

static struct json_object *run(struct request *request, const struct query *query)
{
    struct query_result result;
    if (!query_run(query, ROW_CAP, 16 * MIB, request->arena, &result, &request->err))
        return NULL;
    struct json_object *names = json_object_new_array();
    for (size_t i = 0; i < result.rows.column_count; i++)
        names = js_append(names, js_string(result.columns[i].name));
    return js_with(rows_to_json(result.rows), "columns", names);
}

static struct json_object *review(struct request *request, const struct query *query)
{
    struct query_result result;
    struct query_review found;
    if (!query_run(query, ROW_CAP, 16 * MIB, request->arena, &result, &request->err) ||
        !query_review(query, &result, request->question, request->arena, &found, &request->err))
        return NULL;
    struct json_object *warnings = json_object_new_object();
    for (size_t i = 0; i < found.warning_count; i++)
        warnings = js_with(warnings, found.warnings[i].code, js_string(found.warnings[i].message));
    return js_with(js_with(rows_to_json(result.rows), "warnings", warnings), "verified",
                   json_object_new_boolean(found.verified));
}

static struct json_object *print(struct request *request, const struct query *query)
{
    struct arena *arena = request->arena;
    struct error *err = &request->err;
    const char *printed, *reprinted;
    const struct sql_piece *piece;
    struct query again;
    if (!sql_print_scoped(query->statement, ROW_CAP, arena, &piece, err) ||
        !sql_print_plain(query->statement, arena, &printed, err))
        return NULL;
    if (!query_check(&request->access, 0, printed, arena, &again, err) ||
        !sql_print_plain(again.statement, arena, &reprinted, err))
        reprinted = err->message;
    struct buf scoped = { .arena = arena };
    do
        buf_add(&scoped, piece->text);
    while (piece++->table != NULL);
    return js_object("printed", js_string(printed), "reprinted", js_string(reprinted), "scoped",
                     js_string(buf_text(&scoped)), NULL);
}

static struct json_object *answer(struct request *request, const char *mode)
{
    struct db_sql *sql = db_sql_new(request->arena, request->source->dialect);
    struct query query;
    if (strcmp(mode, "raw") == 0) {
        db_sql_add(sql, request->sql);
        return send(request, sql);
    }
    if (!query_check(&request->access, 0, request->sql, request->arena, &query, &request->err))
        return NULL;
    if (strcmp(mode, "review") == 0)
        return review(request, &query);
    if (strcmp(mode, "explain") != 0)
        return (strcmp(mode, "run") == 0 ? run : print)(request, &query);
    db_sql_add(sql,
               query.statement->dialect == DIALECT_SQLITE ? "EXPLAIN QUERY PLAN " : "EXPLAIN ");
    return query_print(&query, ROW_CAP, sql, request->arena, &request->err) ? send(request, sql)
                                                                            : NULL;
}

struct driver {
    const struct app *app;
    struct job job;
};

static void answer_line(struct driver *driver, const char *line)
{
    struct request request = { .arena = arena_new(256 * MIB) };
    struct json_object *input;
    if (!js_parse_object(request.arena, "A line", line, strlen(line), &input, &request.err))
        abort();
    const struct caller caller = app_caller(driver->app, js_member_text(input, "user"));
    request.access =
        (struct data_access){ driver->app->chat.data, &caller, &driver->job, FOR_MODEL };
    request.source = source_at(request.access.data, 0);
    request.sql = js_member_text(input, "sql");
    request.question = js_member_text(input, "question");
    struct json_object *output = answer(&request, js_member_text(input, "mode"));
    if (output == NULL)
        output = js_object("error", js_string(request.err.message), "cause",
                           js_string(request.err.data_detail), NULL);
    puts(js_print(request.arena, output));
    arena_free(request.arena);
}

static void *answer_all(void *driver)
{
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;)
        answer_line(driver, line);
    free(line);
    return NULL;
}

int main(void)
{
    struct problems problems = { .arena = arena_new(256 * MIB) };
    struct driver driver;
    struct error err;
    pthread_t thread;
    if (!job_init(&driver.job, &err))
        abort();
    driver.app = app_load(problems.arena, &driver.job, NULL, 0, &problems);
    for (const struct problem *problem = problems.first; problem != NULL; problem = problem->next)
        fprintf(stderr, "%s\n", problem->text);
    bool ran = driver.app != NULL && thread_start(&thread, answer_all, &driver) &&
               pthread_join(thread, NULL) == 0;
    arena_free(problems.arena);
    job_destroy(&driver.job);
    return ran ? 0 : 1;
}
