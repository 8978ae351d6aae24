/* tablechat ask: one turn in a new conversation. The answer goes to standard output as it arrives,
 * and all else to standard error. */
#include "cli/command.h"

#include "base/clock.h"
#include "chat/registry.h"
#include "chat/store.h"
#include "chat/turn.h"
#include "cli/table.h"

#include <poll.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum { SHOWN_ROWS = 20 };

struct terminal {
    const struct chat_request *request;
    const char *conversation_id;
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
    command_print_line(stderr, "] ", text != NULL ? text : "(out of memory)");
}

static void print_ending(struct json_object *done)
{
    struct json_object *warnings = js_member(done, "warnings", json_type_array);
    if (js_member_is(done, "stopReason", "truncated"))
        print_aside("warning", "The answer is truncated.");
    for (size_t i = 0; i < js_count(warnings); i++)
        print_aside("warning", js_member_text(js_item(warnings, i), "message"));
}

static void print_query(const char *label, struct json_object *statement)
{
    struct json_object *parts = js_member(statement, "parts", json_type_array);
    for (size_t i = 0; i < js_count(parts); i++) {
        struct json_object *part = js_item(parts, i);
        print_aside("part", js_member_text(part, "name"));
        print_aside(js_member_text(part, "connection"), js_member_text(part, "sql"));
    }
    print_aside(label, js_member_text(statement, "sql"));
}

static void print_proposal(struct json_object *confirmation)
{
    struct json_object *rows = js_member(confirmation, "rows", json_type_array);
    struct json_object *before = js_member(confirmation, "before", json_type_array);
    print_aside("proposal", js_member_text(confirmation, "summary"));
    if (js_member_text(confirmation, "sql") != NULL)
        print_query("query", confirmation);
    for (size_t i = 0; i < js_count(rows); i++) {
        if (before != NULL)
            print_aside("now", js_text(js_item(before, i)));
        print_aside(js_member_text(confirmation, "operation"), js_text(js_item(rows, i)));
    }
}

static void print_media(struct json_object *media)
{
    struct json_object *items = js_member(media, "items", json_type_array);
    for (size_t i = 0; i < js_count(items); i++)
        print_aside("media", js_text(js_item(items, i)));
}

static void print_clarification(struct json_object *clarification)
{
    struct json_object *options = js_member(clarification, "options", json_type_array);
    command_print(stdout, js_member_text(clarification, "question"));
    for (size_t i = 0; i < js_count(options); i++) {
        const char *description = js_member_text(js_item(options, i), "description");
        fputs("\n- ", stdout);
        command_print(stdout, js_member_text(js_item(options, i), "label"));
        if (description != NULL && description[0] != '\0') {
            fputs(": ", stdout);
            command_print(stdout, description);
        }
    }
    putchar('\n');
}

/* False if nothing is typed in that time. */
static bool ask_approval(int seconds, bool *approved_out)
{
    char answer[64] = "";
    struct pollfd typed = { .fd = STDIN_FILENO, .events = POLLIN };
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed ahead is no answer to this */
    fputs("Approve? [y/N] ", stderr);
    if (poll(&typed, 1, clock_ms_until(clock_ms() + (int64_t)seconds * 1000)) <= 0) {
        fputc('\n', stderr);
        return false;
    }
    if (read(STDIN_FILENO, answer, sizeof answer - 1) > 0)
        answer[strcspn(answer, "\r\n")] = '\0';
    *approved_out = text_same_nocase(answer, "y") || text_same_nocase(answer, "yes");
    return true;
}

/* Only a person at a terminal can approve, so that a script's input never does. */
static void decide(const struct terminal *terminal, struct json_object *confirmation)
{
    const struct chat_request *request = terminal->request;
    struct decision decision = { false, "There was no terminal at which to approve it." };
    print_proposal(confirmation);
    if (isatty(STDIN_FILENO)) {
        decision.reason = NULL;
        if (!ask_approval(request->chat->config->chat.plan_confirmation_timeout,
                          &decision.approved))
            return; /* The proposal denies itself. */
    }
    struct error err;
    if (!registry_decide(
            request->chat->registry, (struct binding){ request->caller, terminal->conversation_id },
            js_member_text(confirmation, "confirmationId"), decision, request->arena, &err))
        command_report(&err);
}

static void show_event(void *context, const char *event, struct json_object *data)
{
    struct terminal *terminal = context;
    if (strcmp(event, "delta") == 0) {
        const char *text = js_member_text(data, "text");
        command_print(stdout, text);
        terminal->line_open = text[strlen(text) - 1] != '\n';
        if (fflush(stdout) != 0)
            job_cancel(terminal->request->job, JOB_CLIENT_GONE);
        return;
    }
    end_line(terminal);
    if (strcmp(event, "tool") == 0)
        print_aside(js_member_text(data, "name"), js_member_text(data, "summary"));
    else if (strcmp(event, "confirmation") == 0)
        decide(terminal, data);
    else if (strcmp(event, "media") == 0)
        print_media(data);
    else if (strcmp(event, "sql") == 0)
        print_query("sql", data);
    else if (strcmp(event, "result") == 0 && !table_print(stderr, data, SHOWN_ROWS))
        print_aside("result", NULL);
    else if (strcmp(event, "chart") == 0)
        print_aside("chart", js_member_text(data, "title"));
    else if (strcmp(event, "clarification") == 0)
        print_clarification(data);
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
    struct caller caller;
    const struct app *app = command_load_as(invocation, APP_NEEDS_MODEL | APP_USES_LOG, &caller);
    if (app == NULL)
        return EXIT_REFUSED;

    const struct chat_request request = { &app->chat, &caller, invocation->job, invocation->arena };
    int64_t started = clock_ms();
    struct conversation conversation;
    struct error err;
    if (!store_create(&request, NULL, &conversation, &err))
        return command_report(&err);
    struct terminal terminal = { &request, conversation.id.data, false };
    struct turn_outcome outcome;
    bool answered = turn_run(&request, conversation.id.data, question,
                             (struct event_sink){ show_event, &terminal, NULL }, &outcome, &err);
    log_turn(&request, &outcome, answered ? NULL : &err, started);
    if (answered)
        return EXIT_DONE;
    command_report(&err);
    if (!outcome.accepted && !store_delete(&request, &conversation, &err))
        command_report(&err);
    return EXIT_REFUSED;
}
