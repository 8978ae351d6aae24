/* tablechat init DIR --odbc STRING: a configuration for a database that is already there. */
#include "cli/command.h"

#include "cli/demo.h"
#include "cli/new_files.h"
#include "cli/starter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 80 };

static const char examples[] = "\nA connection string looks like one of these:\n\n"
                               "  DSN=shop\n"
                               "  Driver=SQLite3;Database=/srv/shop.db\n"
                               "  Driver=PostgreSQL Unicode;Servername=localhost;Database=shop;"
                               "Uid=ann;Pwd=secret\n"
                               "  Driver=MariaDB Unicode;Server=localhost;Database=shop;"
                               "Uid=ann;Pwd=secret\n\n"
                               "`odbcinst -q -d` lists the drivers on this machine.\n";

static bool take_survey(const struct invocation *invocation, struct survey *survey,
                        struct error *err)
{
    const char *odbc = invocation->odbc;
    if (strcmp(odbc, "-") == 0 && !command_read_secret(invocation, "connection string", &odbc, err))
        return false;
    const char *here = arena_own(invocation->arena, realpath(".", NULL), free);
    if (here == NULL)
        return fail(err, ERROR_INTERNAL, "could not find the current folder: %s", strerror(errno));
    if (!starter_is_plain(odbc))
        return fail(err, ERROR_CONFIGURATION,
                    "the connection string must be one line of UTF-8 text, with no tab or other "
                    "control character");
    if (!survey_take(invocation->arena, invocation->job, odbc, here, survey, err))
        return false;
    return starter_is_plain(survey->odbc) ||
           fail(err, ERROR_INVALID_REQUEST,
                "the path of the current folder is not plain UTF-8 text, so the configuration "
                "cannot hold it; name the database by another path");
}

/* Starts a list with its heading, if this is its first item. */
static void start_item(struct buf *out, const char **heading)
{
    buf_printf(out, "%s\n  ", *heading);
    *heading = "";
}

static void add_path(struct buf *out, const struct starter_table *table, size_t column)
{
    buf_printf(out, "%s.%s", table->title, table->columns[column].db->name);
}

static void list_published(const struct starter *starter, struct buf *out)
{
    size_t count = 0;
    for (size_t i = 0; i < starter->table_count; i++)
        count += starter_publishes(&starter->tables[i]);
    buf_printf(out, "Published %zu table%s%s", count, text_plural(count),
               count > 0 ? ", which the model can read and cannot change:" : ".");
    size_t used = LINE_WIDTH;
    for (size_t i = 0; i < starter->table_count; i++) {
        const struct starter_table *table = &starter->tables[i];
        if (!starter_publishes(table))
            continue;
        size_t width = text_chars(table->title, strlen(table->title)) + 2;
        bool wraps = used + width > LINE_WIDTH;
        used = (wraps ? 1 : used) + width;
        buf_printf(out, "%s%s%s", wraps ? "\n  " : " ", table->title, --count > 0 ? "," : "");
    }
}

static void list_hidden(const struct starter *starter, struct buf *out)
{
    const char *heading = "\n\nHidden, because they look like secrets:";
    for (size_t t = 0; t < starter->table_count; t++) {
        const struct starter_table *table = &starter->tables[t];
        for (size_t i = 0; starter_publishes(table) && i < table->column_count; i++) {
            if (table->columns[i].is_secret) {
                start_item(out, &heading);
                add_path(out, table, i);
            }
        }
    }
}

static void list_left_out(const struct starter *starter, struct buf *out)
{
    const char *heading = "\n\nCommented out:";
    for (size_t i = 0; i < starter->table_count; i++) {
        const struct starter_table *table = &starter->tables[i];
        if (table->is_wanted && table->left_out != NULL) {
            start_item(out, &heading);
            starter_add_line(out, table->title);
            buf_printf(out, ": %s", table->left_out);
        }
    }
}

static void list_guesses(const struct starter *starter, struct buf *out)
{
    const char *heading = "\n\nJoins guessed from the names of columns:";
    for (size_t t = 0; t < starter->table_count; t++) {
        const struct starter_table *table = &starter->tables[t];
        for (size_t i = 0; i < table->column_count; i++) {
            const struct starter_link *link = &table->columns[i].link;
            if (link->is_guess) {
                start_item(out, &heading);
                add_path(out, table, i);
                buf_add(out, " = ");
                add_path(out, link->parent, link->parent_column);
            }
        }
    }
}

static const char *summarise(const struct starter *starter)
{
    struct buf out = { .arena = starter->arena };
    list_published(starter, &out);
    list_hidden(starter, &out);
    list_left_out(starter, &out);
    list_guesses(starter, &out);
    buf_add(&out,
            "\n\nSecrets are told by name alone, so read the file. As it stands, everyone who "
            "can\nsign in sees every published row, and what the model reads goes to its "
            "provider.\n");
    if (starter->tenant_column != NULL)
        buf_printf(&out, "To keep tenants apart by %s, see the lines marked #tenants.\n",
                   starter->tenant_column);
    if (!starter_can_query(starter))
        buf_add(&out, "On this engine the model can only look rows up; the file says how to allow "
                      "SQL.\n");
    return buf_text(&out);
}

/* The file is loaded as `check` would, so that nobody is told that it works when it does not. */
static enum exit_status finish(const struct invocation *invocation, const char *folder,
                               const char *summary)
{
    struct invocation trial = *invocation;
    trial.config_path = arena_printf(invocation->arena, "%s/tablechat.conf", folder);
    if (trial.config_path == NULL)
        return command_no_memory();
    printf("Wrote %s, and chat.db beside it for the conversations.\n\n", trial.config_path);
    command_print(stdout, summary);
    fflush(stdout);
    if (command_load(&trial, APP_IGNORES_MODEL) == NULL)
        return command_refuse("the configuration does not load as written; mend those problems in "
                              "it, or start again in another folder with fewer --tables");
    fputs("\nTo chat with it, set ANTHROPIC_API_KEY and run:\n\n  ", stdout);
    new_files_print_command(invocation->program, folder);
    puts("serve");
    return EXIT_DONE;
}

enum exit_status command_init_odbc(const struct invocation *invocation)
{
    /* The configuration comes last, so a folder that has one is complete. */
    struct new_file files[] = { { "chat.db", demo_write_chat_store, NULL },
                                { "tablechat.conf", NULL, NULL } };
    struct arena *arena = invocation->arena;
    struct survey survey;
    struct starter starter = { .arena = arena, .survey = &survey };
    struct error err;
    if (!new_files_check(arena, invocation->operand, files, COUNT_OF(files), &err))
        return command_report(&err);
    if (!take_survey(invocation, &survey, &err)) {
        command_report(&err);
        if (err.code == ERROR_CONFIGURATION)
            fputs(examples, stderr);
        return EXIT_REFUSED;
    }
    if (!starter_choose_tables(&starter, invocation->tables, &err))
        return command_report(&err);
    if (!starter_find_links(&starter))
        return command_no_memory();
    starter_suggest_tenants(&starter);

    const char *summary = summarise(&starter);
    files[1].text = starter_print(&starter);
    if (summary == NULL || files[1].text == NULL)
        return command_no_memory();
    const char *folder = new_files_write(arena, invocation->operand, files, COUNT_OF(files), &err);
    return folder != NULL ? finish(invocation, folder, summary) : command_report(&err);
}
