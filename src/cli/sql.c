/* tablechat sql: one query through the gate, as a user and with no model. */
#include "cli/command.h"

#include "base/file.h"
#include "cli/table.h"
#include "data/csv.h"
#include "data/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_INPUT (16 * MIB) /* the gate has a far lower limit, and states it */

static bool read_sql(const struct invocation *invocation, const char **sql_out, struct error *err)
{
    struct buf input = { .arena = invocation->arena };
    if (strcmp(invocation->operand, "-") != 0) {
        buf_add(&input, invocation->operand);
    } else if (!file_read_fd(STDIN_FILENO, LONGEST_INPUT, &input)) {
        int cause = errno;
        error_set(err, ERROR_INVALID_REQUEST, "The SQL could not be read from standard input.");
        error_errno(err, cause);
        return false;
    }
    *sql_out = buf_text(&input);
    if (*sql_out == NULL)
        return fail_memory(err);
    if (!text_is_clean(*sql_out, input.size))
        return fail(err, ERROR_INVALID_REQUEST, "The SQL is not UTF-8 text; save it as UTF-8.");
    *sql_out = text_skip_mark(*sql_out);
    return true;
}

/* A pipe or a file gets the very bytes; a terminal gets none that it would obey. */
static void print_data(char *text)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(text, stdout);
        return;
    }
    for (char *end; (end = strstr(text, "\r\n")) != NULL; text = end + 1) {
        *end = '\0';
        command_print(stdout, text);
    }
    command_print(stdout, text);
}

static bool print_csv(const struct report *report, struct arena *arena)
{
    struct buf csv = { .arena = arena };
    csv_add(&csv, &report->result);
    if (csv.failed)
        return false;
    print_data(csv.bytes);
    for (size_t i = 0; i < report->warning_count; i++) {
        fprintf(stderr, "warning: %s", report->warnings[i].code);
        command_print_line(stderr, ": ", report->warnings[i].message);
    }
    return true;
}

static bool print_report(const struct invocation *invocation, const struct report *report)
{
    if (invocation->csv)
        return print_csv(report, invocation->arena);
    struct json_object *result = js_own(invocation->arena, report_to_json(report, "r1"));
    if (!invocation->json)
        return result != NULL && table_print(stdout, result, SIZE_MAX);
    const char *text = js_text(result);
    char *line = text != NULL ? arena_printf(invocation->arena, "%s\n", text) : NULL;
    if (line != NULL)
        print_data(line);
    return line != NULL;
}

enum exit_status command_sql(const struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    const char *question = invocation->question;
    const char *sql;
    struct error err;
    if (question != NULL && !text_is_clean(question, strlen(question)))
        return command_refuse("the question is not valid UTF-8");
    if (!read_sql(invocation, &sql, &err))
        return command_report(&err);
    struct caller caller;
    const struct app *app = command_load_as(invocation, APP_IGNORES_MODEL, &caller);
    if (app == NULL)
        return EXIT_REFUSED;

    const struct data_access access = { app->chat.data, &caller, invocation->job, FOR_MODEL };
    struct query query;
    struct query_result result;
    struct report report;
    if (!report_check(&access, invocation->connection, sql, arena, &query, &err) ||
        !(invocation->csv ? report_export : report_run)(&query, arena, &result, &err) ||
        !report_make(&query, &result, question, arena, &report, &err)) {
        if (err.code == ERROR_DENIED && invocation->user == NULL)
            error_prefix(&err, "Name a user with --user. ");
        return command_report(&err);
    }
    return print_report(invocation, &report) ? EXIT_DONE : command_no_memory();
}
