/* tablechat stitch: add-key, remove-key and verify. */
#include "cli/stitch.h"

#include "base/buf.h"
#include "base/clock.h"
#include "data/key_probe.h"
#include "schema/stitch_key.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One side of a key, as measured. */
struct measure {
    const struct claim_side *claim;
    const char *path;
    bool must_be_unique;
    struct key_figures figures;
};

static void print_measure(const struct measure *side)
{
    const struct key_figures *figures = &side->figures;
    fputs("  ", stdout);
    command_print(stdout, side->path);
    printf("\n    rows: %" PRIu64 ", of which %" PRIu64 " have no value\n", figures->rows,
           figures->rows_with_null);
    printf("    distinct values%s: %" PRIu64 ", of which %" PRIu64 " repeat; most rows with one "
           "value: %" PRIu64 "\n",
           side->claim->per_tenant ? " within tenants" : "", figures->values, figures->repeated,
           figures->most_rows);
    /* Rounded down, so that 100% means all. */
    printf("    found on the other side: %zu of %s%zu (%zu%%)\n", figures->found,
           figures->is_sample ? "a sample of " : "", figures->sought,
           figures->sought > 0 ? 100 * figures->found / figures->sought : 0);
}

static enum cardinality true_cardinality(const struct measure *from, const struct measure *to)
{
    if (from->figures.repeated > 0)
        return to->figures.repeated > 0 ? MANY_TO_MANY : MANY_TO_ONE;
    return to->figures.repeated > 0 ? ONE_TO_MANY : ONE_TO_ONE;
}

static bool judge(const struct measure sides[2], const char *cardinality, struct error *err)
{
    for (size_t i = 0; i < 2; i++)
        if (sides[i].figures.values == 0)
            return fail(err, ERROR_INVALID_REQUEST, "%s has no values, so nothing shows an overlap",
                        sides[i].path);
    if (sides[0].figures.found == 0 && sides[1].figures.found == 0)
        return fail(err, ERROR_INVALID_REQUEST,
                    "the values do not overlap%s; case, spaces and leading zeros count",
                    sides[0].claim->per_tenant && sides[1].claim->per_tenant ? " in any tenant"
                                                                             : "");
    for (size_t i = 0; i < 2; i++)
        if (sides[i].must_be_unique && sides[i].figures.repeated > 0)
            return fail(err, ERROR_INVALID_REQUEST,
                        "the cardinality is not %s, as values of %s repeat; these rows are %s",
                        cardinality, sides[i].path,
                        config_cardinality_name(true_cardinality(&sides[0], &sides[1])));
    return true;
}

static bool is_mostly_unmatched(const struct measure *side)
{
    return 2 * side->figures.found < side->figures.sought;
}

static const char *title_of(struct arena *arena, const struct claim *claim)
{
    const char *from = claim_spell_side(arena, &claim->from);
    const char *to = claim_spell_side(arena, &claim->to);
    return from != NULL && to != NULL ? arena_printf(arena, "%s %s", from, to) : NULL;
}

static struct stitch_context context_of(const struct invocation *invocation, const struct app *app)
{
    return (struct stitch_context){ invocation->arena, app->config, data_schema(app->chat.data) };
}

/* Measures the key, prints the figures, and gives its claim if they bear it out. */
static bool check_key(const struct invocation *invocation, const struct app *app,
                      const struct stitch_key *key, struct claim *claim_out, struct error *err)
{
    const struct stitch_context context = context_of(invocation, app);
    if (!stitch_key_to_claim(&context, key, claim_out, err))
        return false;
    const char *title = title_of(context.arena, claim_out);
    struct measure sides[] = {
        { .claim = &claim_out->from,
          .path = claim_spell_side(context.arena, &claim_out->from),
          .must_be_unique = stitch_side_is_unique(key, &key->from) },
        { .claim = &claim_out->to,
          .path = claim_spell_side(context.arena, &claim_out->to),
          .must_be_unique = stitch_side_is_unique(key, &key->to) },
    };
    if (title == NULL || sides[0].path == NULL || sides[1].path == NULL)
        return fail_memory(err);
    bool ok =
        key_probe(app->chat.data, invocation->job, key, &sides[0].figures, &sides[1].figures, err);
    if (ok) {
        command_print(stdout, title);
        printf(" (%s)\n", claim_out->cardinality);
        print_measure(&sides[0]);
        print_measure(&sides[1]);
        ok = judge(sides, claim_out->cardinality, err);
    }
    if (ok && is_mostly_unmatched(&sides[0]) && is_mostly_unmatched(&sides[1]))
        puts("  Under half of either side matches. Are these really the same identifier?");
    fflush(stdout); /* so that the figures come before a refusal */
    if (!ok)
        error_prefix(err, "key %s: ", title);
    return ok;
}

static const char *who_checks(struct arena *arena)
{
    const struct passwd *account = getpwuid(getuid());
    const char *sudoer = getenv("SUDO_USER");
    struct buf who = { .arena = arena };
    if (sudoer != NULL && *sudoer != '\0')
        buf_printf(&who, "%.100s as ", sudoer);
    if (account != NULL)
        buf_add(&who, account->pw_name);
    else
        buf_printf(&who, "uid %lu", (unsigned long)getuid());
    return who.failed ? NULL : text_repair(arena, who.bytes, who.size);
}

static bool sign(struct arena *arena, struct claim *claim, struct error *err)
{
    char now[CLOCK_TEXT_SIZE];
    clock_utc_text(now);
    claim->checked_by = who_checks(arena);
    claim->checked_at = arena_printf(arena, "%.*sZ", (int)strcspn(now, "."), now);
    claim->digest = claim_digest(arena, claim);
    return (claim->checked_by != NULL && claim->checked_at != NULL && claim->digest != NULL) ||
           fail_memory(err);
}

bool stitch_add_key(const struct invocation *invocation, const struct app *app, const char *from,
                    const char *to, enum cardinality cardinality)
{
    const struct stitch_context context = context_of(invocation, app);
    const char *path = app->config->stitch.keys_file;
    struct stitch_key key;
    struct claim claim;
    struct error err;
    if (stitch_key_parse(&context, from, to, cardinality, &key, &err) &&
        check_key(invocation, app, &key, &claim, &err) && sign(context.arena, &claim, &err) &&
        keys_file_put(context.arena, path, &claim, &err))
        return true;
    command_report(&err);
    command_refuse("nothing was saved");
    return false;
}

const struct app *stitch_load(const struct invocation *invocation)
{
    struct problems problems = { .arena = invocation->arena };
    const struct app *app = app_load(invocation->arena, invocation->job, invocation->config_path,
                                     APP_IGNORES_MODEL | APP_MENDS_KEYS, &problems);
    /* Warnings are left to `check`, or cron would mail them after every run. */
    if (app == NULL)
        command_print_problems(&problems);
    if (app == NULL || app->config->stitch.is_present)
        return app;
    command_refuse("%s has no stitch section; stitching.md shows one", app->config->path);
    return NULL;
}

static enum exit_status add_key(const struct invocation *invocation)
{
    enum cardinality cardinality;
    if (invocation->cardinality == NULL ||
        !config_cardinality_named(invocation->cardinality, &cardinality))
        return command_misused(
            "add-key needs --cardinality with many-to-one, one-to-many, one-to-one or "
            "many-to-many");
    const struct app *app = stitch_load(invocation);
    if (app == NULL)
        return command_refuse("nothing was saved");
    if (!stitch_add_key(invocation, app, invocation->sides[0], invocation->sides[1], cardinality))
        return EXIT_REFUSED;
    printf("Saved in %s.\n", app->config->stitch.keys_file);
    return EXIT_DONE;
}

/* Needs no database, so that the key of a child that is gone can be removed too. */
static enum exit_status remove_key(const struct invocation *invocation)
{
    struct problems problems = { .arena = invocation->arena };
    struct error err;
    const struct config *config =
        config_load(invocation->arena, config_locate(invocation->config_path), &problems);
    command_print_problems(&problems);
    if (config == NULL || problems.errors > 0)
        return EXIT_REFUSED;
    if (!keys_file_remove(invocation->arena, config->stitch.keys_file, invocation->sides[0],
                          invocation->sides[1], &err))
        return command_report(&err);
    printf("Removed from %s.\n", config->stitch.keys_file);
    return EXIT_DONE;
}

static enum exit_status verify(const struct invocation *invocation)
{
    const struct app *app = stitch_load(invocation);
    if (app == NULL)
        return EXIT_REFUSED;
    const struct stitch *stitch = data_schema(app->chat.data)->stitch;
    size_t failures = stitch->refused.count;
    for (size_t i = 0; i < stitch->refused.count; i++)
        command_print_line(stderr, "tablechat: ", stitch->refused.items[i]);
    for (size_t i = 0; i < stitch->key_count; i++) {
        struct claim claim;
        struct error err;
        if (!check_key(invocation, app, &stitch->keys[i], &claim, &err)) {
            command_report(&err);
            failures++;
        }
    }
    if (failures > 0)
        return command_refuse("%zu of the keys failed", failures);
    printf("%zu key%s verified.\n", stitch->key_count, text_plural(stitch->key_count));
    return EXIT_DONE;
}

enum exit_status command_stitch(const struct invocation *invocation)
{
    const char *action = invocation->operand;
    bool is_bare = invocation->cardinality == NULL;
    if (strcmp(action, "add-key") == 0 && invocation->side_count == 2)
        return add_key(invocation);
    if (strcmp(action, "remove-key") == 0 && invocation->side_count == 2 && is_bare)
        return remove_key(invocation);
    if (strcmp(action, "verify") == 0 && invocation->side_count == 0 && is_bare)
        return verify(invocation);
    return command_misused(
        "write one of these, where a SIDE is CONNECTION.TABLE.COLUMN[,COLUMN...]:\n"
        "  tablechat stitch add-key SIDE SIDE --cardinality many-to-one\n"
        "  tablechat stitch remove-key SIDE SIDE\n"
        "  tablechat stitch verify");
}
