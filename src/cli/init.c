/* tablechat init DIR --demo: makes every file of a working set-up, or none. */
#include "cli/command.h"

#include "cli/demo.h"
#include "cli/new_files.h"
#include "cli/setup.h"
#include "cli/stitch.h"

static bool add_keys(const struct invocation *invocation, const char *folder, struct error *err)
{
    static const char account[] = "crm.accounts.shop_customer";
    struct invocation on_demo = *invocation;
    on_demo.config_path = arena_printf(invocation->arena, "%s/tablechat.conf", folder);
    if (on_demo.config_path == NULL)
        return fail_memory(err);
    const struct app *app = stitch_load(&on_demo);
    return (app != NULL &&
            stitch_add_key(&on_demo, app, "shop.customers.id", account, ONE_TO_ONE) &&
            stitch_add_key(&on_demo, app, "shop.orders.customer_id", account, MANY_TO_ONE)) ||
           fail(err, ERROR_INTERNAL, "could not check the demo's join keys, so no demo was made");
}

static void print_next_steps(const char *program, const char *folder)
{
    printf("Made the demo shop in %s. To chat with it, run:\n\n  ", folder);
    new_files_print_command(program, folder);
    puts("serve\n\n"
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

static enum exit_status make_demo(const struct invocation *invocation, const struct new_file *parts,
                                  size_t count)
{
    struct error err;
    const char *folder =
        new_files_write(invocation->arena, invocation->operand, parts, count, &err);
    if (folder == NULL)
        return command_report(&err);
    if (invocation->stitched && !add_keys(invocation, folder, &err)) {
        new_files_remove(folder, parts, count);
        return command_report(&err);
    }
    print_next_steps(invocation->program, folder);
    if (invocation->stitched)
        puts("  What is our net revenue by account manager?\n"
             "  Do the customers with the most tickets get the most refunds?");
    return EXIT_DONE;
}

/* The configuration comes last, so a folder that has one can be loaded. */
static enum exit_status init_demo(const struct invocation *invocation)
{
    const struct new_file parts[] = {
        { "shop.db", .write = demo_write_shop },
        { "chat.db", .write = demo_write_chat_store },
        { "tablechat.conf", .text = setup_text("demo.conf") },
    };
    return make_demo(invocation, parts, COUNT_OF(parts));
}

static enum exit_status init_stitched_demo(const struct invocation *invocation)
{
    const char *config =
        arena_printf(invocation->arena, "%s%s", setup_text("demo.conf"), setup_text("stitch.conf"));
    const struct new_file parts[] = {
        { "shop.db", .write = demo_write_shop },
        { "chat.db", .write = demo_write_chat_store },
        { "crm.db", .write = demo_write_crm },
        { "crm.conf", .text = setup_text("crm.conf") },
        { "keys.json", .text = "" },
        { "tablechat.conf", .text = config },
    };
    return config != NULL ? make_demo(invocation, parts, COUNT_OF(parts)) : command_no_memory();
}

enum exit_status command_init(const struct invocation *invocation)
{
    bool is_demo = invocation->demo && invocation->odbc == NULL && invocation->tables == NULL;
    bool is_own = invocation->odbc != NULL && !invocation->demo && !invocation->stitched;
    if (invocation->operand[0] == '\0' || (!is_demo && !is_own))
        return command_misused(
            "init needs a folder, and either --demo or --odbc, as in:\n"
            "  tablechat init demo --demo [--stitched]\n"
            "  tablechat init chat --odbc 'DSN=shop' [--tables orders,customers]");
    if (is_own)
        return command_init_odbc(invocation);
    return invocation->stitched ? init_stitched_demo(invocation) : init_demo(invocation);
}
