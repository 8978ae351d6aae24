/* The admin command: reads the command line, and runs one subcommand. */
#include "cli/command.h"

#include <signal.h>
#include <string.h>
#include <time.h>

#define COMMAND_MEMORY_LIMIT (1024 * MIB)

enum { PURPOSE_COLUMN = 35 };

enum takes {
    TAKES_OPERAND = 1,
    TAKES_USER = 2,
    TAKES_PORT = 4,
    TAKES_DEMO = 8,
    TAKES_QUERY = 16,
    TAKES_JOIN_KEY = 32,
    TAKES_ODBC = 64,
    TAKES_HEADER = 128,
    TAKES_EVALUATION = 256, /* with an operand that may be left out */
};

static const struct command {
    const char *name;
    const char *synopsis;
    const char *purpose;
    unsigned takes;
    enum exit_status (*run)(const struct invocation *);
} commands[] = {
    { "check", "", "validate the configuration against its databases", 0, command_check },
    { "tools", "[--user NAME]", "print what the model would be given", TAKES_USER, command_tools },
    { "ask", "[--user NAME] QUESTION", "ask one question", TAKES_OPERAND | TAKES_USER,
      command_ask },
    { "sql", "[--user NAME] [--connection NAME] [--question TEXT] [--json | --csv] SQL",
      "run one query through the gate; - reads it", TAKES_OPERAND | TAKES_USER | TAKES_QUERY,
      command_sql },
    { "eval", "[--user NAME] [--connection NAME] [--tolerance N] [--json] [FILE]",
      "ask the golden questions, or a file's, and compare", TAKES_USER | TAKES_EVALUATION,
      command_eval },
    { "stitch", "add-key SIDE SIDE --cardinality C | remove-key SIDE SIDE | verify",
      "check and keep join keys; a SIDE is CONN.TABLE.COLUMN", TAKES_OPERAND | TAKES_JOIN_KEY,
      command_stitch },
    { "slack", "event | click", "handle a request from Slack; the responder runs this",
      TAKES_OPERAND, command_slack },
    { "keygen", "", "print a new encryption key", 0, command_keygen },
    { "serve", "[--port N] [--user NAME]", "serve the page on this machine, to try it out",
      TAKES_PORT | TAKES_USER, command_serve },
    { "init", "DIR --odbc STRING [--tables A,B] | DIR --demo [--stitched]",
      "configure your database, or a demo shop", TAKES_OPERAND | TAKES_DEMO | TAKES_ODBC,
      command_init },
    { "doctor", "URL [--user NAME | --header NAME]", "test a deployment from outside",
      TAKES_OPERAND | TAKES_USER | TAKES_HEADER, command_doctor },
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

static bool take_query_option(char ***next, struct invocation *invocation)
{
    return take_option(next, "--connection", &invocation->connection) ||
           take_option(next, "--question", &invocation->question) ||
           take_flag(**next, "--json", &invocation->json) ||
           take_flag(**next, "--csv", &invocation->csv);
}

static bool take_evaluation_option(char ***next, struct invocation *invocation)
{
    return take_option(next, "--connection", &invocation->connection) ||
           take_option(next, "--tolerance", &invocation->tolerance) ||
           take_flag(**next, "--json", &invocation->json);
}

/* Neither a lone dash is one, nor SQL that opens with a comment. */
static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && strchr(word, '\n') == NULL;
}

static bool read_option(char ***next, unsigned takes, struct invocation *invocation)
{
    return take_option(next, "-c", &invocation->config_path) ||
           ((takes & TAKES_DEMO) != 0 && take_flag(**next, "--demo", &invocation->demo)) ||
           ((takes & TAKES_DEMO) != 0 && take_flag(**next, "--stitched", &invocation->stitched)) ||
           ((takes & TAKES_ODBC) != 0 && take_option(next, "--odbc", &invocation->odbc)) ||
           ((takes & TAKES_ODBC) != 0 && take_option(next, "--tables", &invocation->tables)) ||
           ((takes & TAKES_JOIN_KEY) != 0 &&
            take_option(next, "--cardinality", &invocation->cardinality)) ||
           ((takes & TAKES_QUERY) != 0 && take_query_option(next, invocation)) ||
           ((takes & TAKES_EVALUATION) != 0 && take_evaluation_option(next, invocation)) ||
           ((takes & TAKES_USER) != 0 && take_option(next, "--user", &invocation->user)) ||
           ((takes & TAKES_HEADER) != 0 && take_option(next, "--header", &invocation->header)) ||
           ((takes & TAKES_PORT) != 0 && take_option(next, "--port", &invocation->port)) ||
           misuse("unknown option, or one without its value: ", **next);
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
    for (bool options_ended = false; *words != NULL; words++) {
        if (!options_ended && strcmp(*words, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && is_option(*words)) {
            if (!read_option(&words, command != NULL ? command->takes : 0, invocation))
                return false;
        } else if (command == NULL) {
            command = find_command(*words);
            if (command == NULL)
                return misuse("unknown command: ", *words);
        } else if ((command->takes & (TAKES_OPERAND | TAKES_EVALUATION)) != 0 &&
                   invocation->operand == NULL) {
            invocation->operand = *words;
        } else if ((command->takes & TAKES_JOIN_KEY) != 0 &&
                   invocation->side_count < COUNT_OF(invocation->sides)) {
            invocation->sides[invocation->side_count++] = *words;
        } else {
            return misuse("too many arguments; quote one that has spaces: ", *words);
        }
    }
    if (command == NULL)
        return misuse("name a command", "");
    if ((command->takes & TAKES_OPERAND) != 0 && invocation->operand == NULL)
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
        invocation.arena != NULL ? command->run(&invocation) : command_refuse("ran out of memory");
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
    enum exit_status status = run(argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE)
        return command_refuse("could not write to standard output");
    return status;
}
