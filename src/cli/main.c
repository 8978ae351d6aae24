/* The admin command: reads the command line, and runs one subcommand. */
#include "cli/command.h"

#include "db/pool.h"

#include <signal.h>
#include <string.h>
#include <time.h>

#define COMMAND_MEMORY_LIMIT (1024 * MIB)

enum { PURPOSE_COLUMN = 35 };

static const struct command {
    const char *name;
    enum exit_status (*run)(const struct invocation *);
    size_t fewest_operands, most_operands;
    const char *synopsis; /* the command takes the options that this names, and no others */
    const char *purpose;
} commands[] = {
    { "check", command_check, 0, 0, "", "validate the configuration against its databases" },
    { "tools", command_tools, 0, 0, "[--user NAME]", "print what the model would be given" },
    { "ask", command_ask, 1, 1, "[--user NAME] QUESTION", "ask one question" },
    { "sql", command_sql, 1, 1,
      "[--user NAME] [--connection NAME] [--question TEXT] [--json | --csv] SQL",
      "run one query through the gate; - reads it" },
    { "eval", command_eval, 0, 1,
      "[--user NAME] [--connection NAME] [--tolerance N] [--json] [FILE]",
      "ask the golden questions, or a file's, and compare" },
    { "stitch", command_stitch, 1, 3,
      "add-key SIDE SIDE --cardinality C | remove-key SIDE SIDE | verify",
      "check and keep join keys; a SIDE is CONN.TABLE.COLUMN" },
    { "slack", command_slack, 1, 1, "event | click",
      "handle a request from Slack; the responder runs this" },
    { "keygen", command_keygen, 0, 0, "", "print a new encryption key" },
    { "serve", command_serve, 0, 0, "[--port N] [--user NAME]",
      "serve the page on this machine, to try it out" },
    { "init", command_init, 1, 1, "DIR --odbc STRING [--tables A,B] | DIR --demo [--stitched]",
      "configure your database, or a demo shop" },
    { "doctor", command_doctor, 1, 1, "URL [--user NAME | --header NAME]",
      "test a deployment from outside" },
};

static void print_usage(FILE *file)
{
    fputs("usage: tablechat [-c FILE] COMMAND\n\n", file);
    for (const struct command *each = commands; each < commands + COUNT_OF(commands); each++) {
        int used = fprintf(file, "  %-6s %s", each->name, each->synopsis);
        if (used >= PURPOSE_COLUMN) {
            fputc('\n', file);
            used = 0;
        }
        fprintf(file, "%*s%s\n", PURPOSE_COLUMN - used, "", each->purpose);
    }
    fputs("\nWithout -c, the file is $TABLECHAT_CONFIG, or else " SYSCONFDIR "/tablechat.conf.\n",
          file);
}

static bool misuse(const char *complaint, const char *subject)
{
    command_refuse("%s%s", complaint, subject);
    print_usage(stderr);
    return false;
}

/* Reads `NAME VALUE` or `NAME=VALUE` at **next, and steps past it. */
static bool take_option(char ***next, const char *name, const char **value_out)
{
    char **word = *next;
    size_t size = strlen(name);
    if (text_starts_with(*word, name) && (*word)[size] == '=')
        *value_out = *word + size + 1;
    else if (strcmp(*word, name) == 0 && word[1] != NULL)
        *value_out = *++word;
    else
        return false;
    *next = word;
    return true;
}

static bool take_flag(const char *word, const char *name, bool *flag_out)
{
    if (strcmp(word, name) != 0)
        return false;
    *flag_out = true;
    return true;
}

/* Neither a lone dash is one, nor SQL that opens with a comment. */
static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && strchr(word, '\n') == NULL;
}

/* `command` is NULL until it has been named. */
static bool read_option(char ***next, const struct command *command, struct invocation *invocation)
{
    const struct {
        const char *name;
        const char **value;
        bool *flag;
    } options[] = {
        { "--cardinality", .value = &invocation->cardinality },
        { "--connection", .value = &invocation->connection },
        { "--csv", .flag = &invocation->csv },
        { "--demo", .flag = &invocation->demo },
        { "--header", .value = &invocation->header },
        { "--json", .flag = &invocation->json },
        { "--odbc", .value = &invocation->odbc },
        { "--port", .value = &invocation->port },
        { "--question", .value = &invocation->question },
        { "--stitched", .flag = &invocation->stitched },
        { "--tables", .value = &invocation->tables },
        { "--tolerance", .value = &invocation->tolerance },
        { "--user", .value = &invocation->user },
    };
    for (size_t i = 0; command != NULL && i < COUNT_OF(options); i++) {
        const char *name = options[i].name;
        if (strstr(command->synopsis, name) == NULL)
            continue;
        if (options[i].flag != NULL ? take_flag(**next, name, options[i].flag)
                                    : take_option(next, name, options[i].value))
            return true;
    }
    return take_option(next, "-c", &invocation->config_path) ||
           misuse("unknown option, or one without its value: ", **next);
}

static void add_operand(struct invocation *invocation, const char *word)
{
    if (invocation->operand == NULL)
        invocation->operand = word;
    else
        invocation->sides[invocation->side_count++] = word;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

static bool read_arguments(char **words, const struct command **command_out,
                           struct invocation *invocation)
{
    const struct command *command = NULL;
    size_t operands = 0;
    for (bool options_ended = false; *words != NULL; words++) {
        if (!options_ended && strcmp(*words, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && is_option(*words)) {
            if (!read_option(&words, command, invocation))
                return false;
        } else if (command == NULL) {
            command = find_command(*words);
            if (command == NULL)
                return misuse("unknown command: ", *words);
        } else if (operands++ < command->most_operands) {
            add_operand(invocation, *words);
        } else {
            return misuse("too many arguments; quote one that has spaces: ", *words);
        }
    }
    if (command == NULL)
        return misuse("name a command", "");
    if (operands < command->fewest_operands)
        return misuse("an argument is missing after ", command->name);
    if (invocation->json && invocation->csv)
        return misuse("choose one of --json and --csv", "");
    *command_out = command;
    return true;
}

static bool asks_for(char **words, const char *option)
{
    for (; *words != NULL && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, option) == 0)
            return true;
    return false;
}

static enum exit_status run(char **argv)
{
    if (asks_for(argv + 1, "--help") || asks_for(argv + 1, "-h")) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (asks_for(argv + 1, "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_DONE;
    }
    struct job job;
    struct invocation invocation = { .program = argv[0], .job = &job };
    const struct command *command = NULL;
    struct error err;
    if (!read_arguments(argv + 1, &command, &invocation))
        return EXIT_USAGE;
    if (!job_init(&job, &err))
        return command_report(&err);
    invocation.arena = arena_new(COMMAND_MEMORY_LIMIT);
    enum exit_status status =
        invocation.arena != NULL ? command->run(&invocation) : command_no_memory();
    arena_free(invocation.arena);
    job_destroy(&job);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return EXIT_USAGE;
    /* A dead database connection must be an error, not the end of the process. */
    signal(SIGPIPE, SIG_IGN);
    tzset();
    enum exit_status status = db_prepare_process() ? run(argv) : command_no_memory();
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE)
        return command_refuse("could not write to standard output");
    return status;
}
