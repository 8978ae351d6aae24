/* What the admin command's subcommands share. One thread. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "app/app.h"

#include <stdio.h>

enum exit_status { EXIT_DONE = 0, EXIT_REFUSED = 1, EXIT_USAGE = 2 };

/* The command line, already checked against the subcommand's row in main.c. */
struct invocation {
    struct arena *arena; /* lives as long as the command */
    struct job *job;
    const char *program;     /* argv[0] */
    const char *config_path; /* -c, or NULL */
    const char *operand;     /* the first argument that is no option, or NULL */
    const char *user;        /* --user, or NULL */
    const char *port;        /* --port, or NULL */
    const char *connection;  /* --connection, or NULL */
    const char *question;    /* --question, or NULL */
    const char *tolerance;   /* --tolerance, or NULL */
    bool demo, json, csv;    /* --demo, --json and --csv */
    bool stitched;           /* --stitched */
    const char *header;      /* --header, or NULL */
    const char *odbc;        /* --odbc, or NULL */
    const char *tables;      /* --tables, or NULL */
    const char *cardinality; /* --cardinality, or NULL */
    const char *sides[2];    /* the arguments after the operand of `stitch` */
    size_t side_count;
};

enum exit_status command_ask(const struct invocation *invocation);
enum exit_status command_check(const struct invocation *invocation);
enum exit_status command_doctor(const struct invocation *invocation);
enum exit_status command_eval(const struct invocation *invocation);
enum exit_status command_init(const struct invocation *invocation);
enum exit_status command_init_odbc(const struct invocation *invocation); /* for command_init() */
enum exit_status command_keygen(const struct invocation *invocation);
enum exit_status command_serve(const struct invocation *invocation);
enum exit_status command_slack(const struct invocation *invocation);
enum exit_status command_sql(const struct invocation *invocation);
enum exit_status command_stitch(const struct invocation *invocation);
enum exit_status command_tools(const struct invocation *invocation);

/* Prints UTF-8 from outside, with each control character that a terminal would obey replaced. */
void command_print(FILE *file, const char *text);

/* The same as a line, after a `lead` of our own. */
void command_print_line(FILE *file, const char *lead, const char *text);

/* Prints "tablechat: " and a line on standard error, and returns EXIT_REFUSED. */
enum exit_status command_refuse(const char *format, ...) PRINTF_LIKE(1, 2);
enum exit_status command_no_memory(void);

/* The same for a mistake in the command line, and returns EXIT_USAGE. */
enum exit_status command_misused(const char *advice);

/* As command_refuse(), for an error with its details: the admin may read them all. */
enum exit_status command_report(const struct error *err);

/* Prints each on standard error. */
void command_print_problems(const struct problems *problems);

/* Reads the one line on standard input; a terminal is asked for `what`, and does not show it.
 * The invocation's arena owns the text. */
MUST_CHECK bool command_read_secret(const struct invocation *invocation, const char *what,
                                    const char **text_out, struct error *err);

/* Loads the app, and prints each problem on standard error. The invocation's arena owns it.
 * NULL if it did not load. */
const struct app *command_load(const struct invocation *invocation, unsigned app_flags);

/* The same, with the caller that --user names. NULL too if there is no such section. */
const struct app *command_load_as(const struct invocation *invocation, unsigned app_flags,
                                  struct caller *caller_out);

#endif
