/* tablechat init DIR --demo: makes every file of a working set-up, or none. */
#include "cli/command.h"

#include "base/file.h"
#include "cli/demo.h"
#include "cli/stitch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct part {
    const char *name;
    bool (*write)(const char *path, struct error *err); /* NULL to leave it empty */
};

/* The configuration comes last, so a folder that has one can be loaded. */
static const struct part plain_parts[] = {
    { "shop.db", demo_write_shop },
    { "chat.db", demo_write_chat_store },
    { "tablechat.conf", demo_write_config },
};

static const struct part stitched_parts[] = {
    { "shop.db", demo_write_shop }, { "chat.db", demo_write_chat_store },
    { "crm.db", demo_write_crm },   { "crm.conf", demo_write_crm_config },
    { "keys.json", NULL },          { "tablechat.conf", demo_write_stitched_config },
};

/* SQLite deletes a journal that it finds beside a new database, and one may hold someone's rows. */
static bool check_absent(struct arena *arena, const char *path, struct error *err)
{
    static const char *const endings[] = { "", "-journal", "-wal", "-shm" };
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct stat status;
        const char *name = arena_printf(arena, "%s%s", path, endings[i]);
        if (name == NULL)
            return fail_memory(err);
        if (lstat(name, &status) == 0)
            return fail(err, ERROR_INVALID_REQUEST,
                        "%s already exists, and init overwrites nothing; name another folder",
                        name);
    }
    return true;
}

static bool create_empty(const char *path, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail(err, ERROR_INTERNAL, "could not create %s: %s", path, strerror(errno));
    close(fd);
    return true;
}

static bool add_keys(const struct invocation *invocation, const char *config_path,
                     struct error *err)
{
    static const char account[] = "crm.accounts.shop_customer";
    struct invocation on_demo = *invocation;
    on_demo.config_path = config_path;
    const struct app *app = stitch_load(&on_demo);
    return (app != NULL &&
            stitch_add_key(&on_demo, app, "shop.customers.id", account, ONE_TO_ONE) &&
            stitch_add_key(&on_demo, app, "shop.orders.customer_id", account, MANY_TO_ONE)) ||
           fail(err, ERROR_INTERNAL, "could not check the demo's join keys, so no demo was made");
}

static bool write_parts(const struct invocation *invocation, const char *folder, struct error *err)
{
    const struct part *parts = invocation->stitched ? stitched_parts : plain_parts;
    size_t count = invocation->stitched ? COUNT_OF(stitched_parts) : COUNT_OF(plain_parts);
    const char *paths[COUNT_OF(stitched_parts)];
    for (size_t i = count; i-- > 0;) {
        paths[i] = arena_printf(invocation->arena, "%s/%s", folder, parts[i].name);
        if (paths[i] == NULL)
            return fail_memory(err);
        if (!check_absent(invocation->arena, paths[i], err))
            return false;
    }
    size_t created = 0;
    bool ok = true;
    while (ok && created < count && (ok = create_empty(paths[created], err))) {
        ok = parts[created].write == NULL || parts[created].write(paths[created], err);
        created++;
    }
    ok = ok && (!invocation->stitched || add_keys(invocation, paths[count - 1], err));
    while (!ok && created > 0)
        unlink(paths[--created]);
    return ok;
}

/* Prints `text` so that a shell reads it as part of one word. */
static void print_for_shell(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    if (text[strspn(text, plain)] == '\0') {
        fputs(text, stdout);
        return;
    }
    putchar('\'');
    for (; *text != '\0'; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*text);
    }
    putchar('\'');
}

static void print_next_steps(const char *program, const char *folder)
{
    printf("Made the demo shop in %s. To chat with it, run:\n\n  ", folder);
    print_for_shell(program);
    fputs(" -c ", stdout);
    print_for_shell(folder);
    puts("/tablechat.conf serve\n\n"
         "Add --user gardener to see the other tenant's rows. It needs no API key for a dozen\n"
         "prepared questions, such as:\n\n"
         "  Revenue by month\n"
         "  Which products are refunded most often?\n\n"
         "With ANTHROPIC_API_KEY set, a model answers anything:\n\n"
         "  Which month had the highest sales?\n"
         "  Show me pictures of the equipment that we sell.\n"
         "  What colour is the burr grinder?\n"
         "  Request 40 more of the decaf, needed in two weeks.\n"
         "  Mark the open restock requests as ordered.");
}

enum exit_status command_init(const struct invocation *invocation)
{
    const char *named = invocation->operand;
    if (!invocation->demo || *named == '\0') {
        command_refuse("init needs a folder and --demo, as in: tablechat init demo --demo");
        return EXIT_USAGE;
    }
    const char *folder =
        file_make_folder(named) ? arena_own(invocation->arena, realpath(named, NULL), free) : NULL;
    if (folder == NULL)
        return command_refuse("could not make the folder %s: %s", named, strerror(errno));
    struct error err;
    if (!write_parts(invocation, folder, &err))
        return command_report(&err);
    print_next_steps(invocation->program, folder);
    if (invocation->stitched)
        puts("  What is our net revenue by account manager?\n"
             "  Do the customers with the most tickets get the most refunds?");
    return EXIT_DONE;
}
