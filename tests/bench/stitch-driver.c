/* Times a stitched query, and the fetching of its parts alone, turn and turn about.
 *
 *   stitch-driver USER ROUNDS INPUT
 *
 * INPUT is that of run_stitched_sql. Each round prints a line of JSON, with times in milliseconds.
 */
#include "app/app.h"
#include "connector/stitched.h"
#include "data/report.h"
#include "stopwatch.h"

#include <stdio.h>
#include <string.h>

typedef bool step(const struct data_access *access, struct json_object *input, struct arena *arena,
                  struct error *err);

static bool fetch(const struct data_access *access, struct json_object *input, struct arena *arena,
                  struct error *err)
{
    struct json_object *parts = js_member(input, "parts", json_type_array);
    for (size_t i = 0; i < js_count(parts); i++) {
        struct query query;
        struct query_result result;
        if (!report_check(access, js_member_text(js_item(parts, i), "connection"),
                          js_member_text(js_item(parts, i), "sql"), arena, &query, err) ||
            !report_export(&query, arena, &result, err))
            return false;
    }
    return true;
}

static bool stitch(const struct data_access *access, struct json_object *input, struct arena *arena,
                   struct error *err)
{
    struct query query;
    struct report report;
    if (!stitched_check_json(access, input, arena, &query, err) ||
        !report_stitched(&query, NULL, arena, &report, err))
        return false;
    printf("\"result\":%s,", js_print(arena, report_to_json(&report, "r1")));
    return true;
}

static bool time_step(const char *name, step *run, const struct data_access *access,
                      struct json_object *input, struct error *err)
{
    struct stopwatch started = stopwatch_start();
    struct arena *arena = arena_new(SIZE_MAX);
    bool ran = arena != NULL ? run(access, input, arena, err) : fail_memory(err);
    arena_free(arena);
    stopwatch_print(name, stopwatch_elapsed(started));
    return ran;
}

static bool run_rounds(char **argv, struct arena *arena, struct job *job, struct error *err)
{
    struct problems problems = { .arena = arena };
    const struct app *app = app_load(arena, job, NULL, APP_IGNORES_MODEL, &problems);
    struct json_object *input;
    int64_t rounds;
    if (app == NULL || !text_to_int64(argv[2], &rounds))
        return fail(err, ERROR_CONFIGURATION, "The configuration or ROUNDS is not valid.");
    const struct caller caller = app_caller(app, argv[1]);
    const struct data_access access = { app->chat.data, &caller, job, FOR_MODEL };
    bool ok = js_parse_object(arena, "INPUT", argv[3], strlen(argv[3]), &input, err);
    for (; ok && rounds > 0; rounds--) {
        printf("{");
        ok = time_step("fetch", fetch, &access, input, err);
        printf(",");
        ok = ok && time_step("whole", stitch, &access, input, err);
        printf("}\n");
    }
    return ok;
}

int main(int argc, char **argv)
{
    struct job job;
    struct error err = { .message = "usage: stitch-driver USER ROUNDS INPUT" };
    struct arena *arena = arena_new(SIZE_MAX);
    bool ok =
        argc == 4 && arena != NULL && job_init(&job, &err) && run_rounds(argv, arena, &job, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    arena_free(arena);
    return !ok;
}
