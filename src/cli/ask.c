/* tablechat ask: one turn in a new conversation. The answer goes to standard output as it arrives,
 * and all else to standard error. */
#include "cli/command.h"

#include "base/clock.h"
#include "chat/store.h"
#include "chat/turn.h"

#include <string.h>

struct terminal {
    struct job *job;
    bool line_open;
};

static void end_line(struct terminal *terminal)
{
    if (terminal->line_open)
        putchar('\n');
    terminal->line_open = false;
    fflush(stdout);
}

static void print_aside(const char *label, const char *text)
{
    fputc('[', stderr);
    command_print(stderr, label);
    fputs("] ", stderr);
    command_print(stderr, text);
    fputc('\n', stderr);
}

static void print_ending(struct json_object *done)
{
    struct json_object *warnings = js_member(done, "warnings", json_type_array);
    if (strcmp(js_member_text(done, "stopReason"), "truncated") == 0)
        print_aside("warning", "The answer is truncated.");
    for (size_t i = 0; warnings != NULL && i < json_object_array_length(warnings); i++)
        print_aside("warning", js_member_text(json_object_array_get_idx(warnings, i), "message"));
}

static void show_event(void *context, const char *event, struct json_object *data)
{
    struct terminal *terminal = context;
    if (strcmp(event, "delta") == 0) {
        const char *text = js_member_text(data, "text");
        command_print(stdout, text);
        terminal->line_open = text[strlen(text) - 1] != '\n';
        if (fflush(stdout) != 0)
            job_cancel(terminal->job, JOB_CLIENT_GONE);
        return;
    }
    end_line(terminal);
    if (strcmp(event, "tool") == 0)
        print_aside(js_member_text(data, "name"), js_member_text(data, "summary"));
    else if (strcmp(event, "done") == 0)
        print_ending(data);
}

static void log_turn(const struct chat_request *request, const struct turn_outcome *outcome,
                     const struct error *err, int64_t started)
{
    struct log_line line;
    log_begin(&line, LOG_LEVEL_INFO, "ask", request->job->id);
    turn_log_caller(&line, request->caller);
    log_number(&line, "ms", clock_ms() - started);
    turn_log_outcome(&line, outcome);
    if (err != NULL)
        log_error(&line, err);
    log_end(&line);
}

enum exit_status command_ask(const struct invocation *invocation)
{
    const char *question = invocation->operand;
    if (!text_is_clean(question, strlen(question)))
        return command_refuse("the question is not valid UTF-8");
    const struct app *app = command_load(invocation, APP_NEEDS_MODEL | APP_USES_LOG);
    struct caller caller;
    if (app == NULL || !command_caller(invocation, app, &caller))
        return EXIT_REFUSED;
    /* Without a log file, the usual lines would only repeat what the terminal shows. */
    if (app->config->log_file == NULL && app->config->log_level != LOG_LEVEL_DEBUG &&
        !log_open(NULL, LOG_LEVEL_ERROR))
        return EXIT_REFUSED;

    const struct chat_request request = { &app->chat, &caller, invocation->job, invocation->arena };
    int64_t started = clock_ms();
    struct conversation conversation;
    struct error err;
    if (!store_create(&request, NULL, &conversation, &err))
        return command_report(&err);
    struct terminal terminal = { .job = invocation->job };
    struct turn_outcome outcome;
    bool answered = turn_run(&request, conversation.id.data, question,
                             (struct event_sink){ show_event, &terminal }, &outcome, &err);
    log_turn(&request, &outcome, answered ? NULL : &err, started);
    if (answered)
        return EXIT_DONE;
    command_report(&err);
    if (!outcome.accepted && !store_delete(&request, &conversation, &err))
        command_report(&err);
    return EXIT_REFUSED;
}
