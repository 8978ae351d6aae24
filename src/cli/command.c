#include "cli/command.h"

#include "base/log.h"

void command_print(FILE *file, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c != '\0'; c++) {
        bool is_c1 = c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0;
        if (is_c1 || *c == 0x7F || (*c < ' ' && *c != '\n' && *c != '\t'))
            fputc('?', file);
        else
            fputc(*c, file);
        c += is_c1;
    }
}

void command_print_line(FILE *file, const char *lead, const char *text)
{
    fputs(lead, file);
    command_print(file, text);
    fputc('\n', file);
}

enum exit_status command_refuse(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("tablechat: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    return EXIT_REFUSED;
}

enum exit_status command_no_memory(void)
{
    return command_refuse("ran out of memory");
}

enum exit_status command_misused(const char *advice)
{
    command_refuse("%s", advice);
    return EXIT_USAGE;
}

enum exit_status command_report(const struct error *err)
{
    command_print_line(stderr, "tablechat: ", err->message);
    if (err->detail[0] != '\0')
        command_print_line(stderr, "  ", err->detail);
    if (err->data_detail[0] != '\0')
        command_print_line(stderr, "  ", err->data_detail);
    return EXIT_REFUSED;
}

void command_print_problems(const struct problems *problems)
{
    for (const struct problem *each = problems->first; each != NULL; each = each->next)
        command_print_line(stderr, each->is_warning ? "warning: " : "error: ", each->text);
}

const struct app *command_load(const struct invocation *invocation, unsigned app_flags)
{
    struct problems problems = { .arena = invocation->arena };
    const struct app *app =
        app_load(invocation->arena, invocation->job, invocation->config_path, app_flags, &problems);
    command_print_problems(&problems);
    if (app == NULL && problems.first == NULL)
        command_refuse("ran out of memory while loading the configuration");
    return app;
}

/* Without a log file, the log's usual lines would only repeat what the terminal shows. */
static bool quiet_log(const struct config *config)
{
    return config->log_file != NULL || config->log_level == LOG_LEVEL_DEBUG ||
           log_open(NULL, LOG_LEVEL_ERROR);
}

const struct app *command_load_as(const struct invocation *invocation, unsigned app_flags,
                                  struct caller *caller_out)
{
    const struct app *app = command_load(invocation, app_flags);
    if (app == NULL)
        return NULL;
    if (invocation->user != NULL && config_find_user(app->config, invocation->user) == NULL) {
        command_refuse("there is no user \"%s\" in the auth section of %s", invocation->user,
                       app->config->path);
        return NULL;
    }
    *caller_out = app_caller(app, invocation->user != NULL ? invocation->user : "local");
    return (app_flags & APP_USES_LOG) == 0 || quiet_log(app->config) ? app : NULL;
}
