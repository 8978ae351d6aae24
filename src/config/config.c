#include "config/config.h"

#include "base/crypto.h"
#include "config/bind.h"
#include "config/identity.h"
#include "config/model.h"
#include "config/rules.h"
#include "config/slack.h"
#include "config/tree.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#define SCRATCH_LIMIT (256 * MIB)

const char *config_locate(const char *named)
{
    if (named != NULL)
        return named;
    const char *from_environment = getenv("TABLECHAT_CONFIG");
    if (from_environment != NULL && *from_environment != '\0')
        return from_environment;
    return SYSCONFDIR "/tablechat.conf";
}

const struct config_user *config_find_user(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->auth.user_count; i++)
        if (strcmp(config->auth.users[i].name, name) == 0)
            return &config->auth.users[i];
    return NULL;
}

/* Only the folder is resolved, so a link to the file keeps its paths beside the link. */
static bool locate_folder(struct loader *loader, const char *what, const char *path,
                          struct config *config)
{
    char *for_folder = loader_need(loader, arena_strdup(loader->scratch, path));
    char *for_name = loader_need(loader, arena_strdup(loader->scratch, path));
    if (for_folder == NULL || for_name == NULL)
        return false;
    char *folder = realpath(dirname(for_folder), NULL);
    if (folder == NULL) {
        problems_add(loader->problems,
                     "%s: could not read the %s: %s; check the path and its permissions", path,
                     what, strerror(errno));
        return false;
    }
    config->folder = loader_need(loader, arena_strdup(loader->arena, folder));
    config->path =
        loader_need(loader, arena_printf(loader->arena, "%s/%s", folder[1] != '\0' ? folder : "",
                                         basename(for_name)));
    free(folder);
    loader->folder = config->folder;
    return !loader->failed;
}

/* A model section shows that a model is meant, and with no golden question nothing could be
 * answered. In both cases a missing key stays an error. */
static void fall_back_to_golden(const struct node *root, struct config *config)
{
    struct config_model *model = &config->model;
    if (!model->api_key_missing || node_child(root, "model") != NULL)
        return;
    for (size_t i = 0; i < config->connection_count; i++)
        model->fell_back |= config->connections[i].golden_count > 0;
    if (model->fell_back) {
        model->provider = "golden";
        model->in_use = model->api_key_missing = false;
    }
}

/* Keeps only the joins that are whole, as the others have no default to stand in. */
static void finish_joins(struct loader *loader, const struct node *section,
                         struct config_connection *connection)
{
    struct config_join *kept = NULL;
    connection->join_count = 0;
    for (const struct node *node = section->children; node != NULL; node = node->next) {
        if (node->setting->opens != IN_JOIN || node->bound == NULL)
            continue;
        struct config_join *join = node->bound;
        kept = kept != NULL ? kept : join;
        if (join->from.count == 0 || join->to.count == 0)
            continue;
        if (join->from.count != join->to.count) {
            loader_report(loader, node, node->line,
                          "from has %zu columns and to has %zu; list as many on each side",
                          join->from.count, join->to.count);
            continue;
        }
        join->origin = loader_need(loader, arena_printf(loader->arena, "join \"%s\"", join->name));
        kept[connection->join_count++] = *join;
    }
}

/* False when there is a connection that nobody could open, or none at all. */
static bool finish_connections(struct loader *loader, const struct node *root)
{
    size_t count = 0;
    size_t usable = 0;
    for (const struct node *node = root->children; node != NULL; node = node->next) {
        if (node->setting->opens != IN_CONNECTION || node->bound == NULL)
            continue;
        struct config_connection *connection = node->bound;
        rules_collect(loader, node, connection);
        finish_joins(loader, node, connection);
        count++;
        usable += connection->odbc != NULL;
    }
    return count > 0 && usable == count;
}

static void decode_key(struct loader *loader, const struct node *section, struct config_key *key)
{
    size_t size = 0;
    unsigned char *bytes = crypto_from_base64(loader->scratch, key->secret_text, &size);
    if (bytes == NULL && errno != EINVAL)
        loader_need(loader, NULL);
    else if (bytes == NULL || size != CRYPTO_KEY_SIZE)
        loader_report(loader, section, section->line,
                      "secret must be %d bytes in base64; make one with tablechat keygen",
                      CRYPTO_KEY_SIZE);
    else
        key->secret = loader_need(loader, crypto_keep_secret(loader->arena, bytes, size));
    if (bytes != NULL)
        crypto_wipe(bytes, size);
}

static void finish_keys(struct loader *loader, const struct node *root)
{
    for (const struct node *node = root->children; node != NULL; node = node->next) {
        struct config_key *key = node->setting->opens == IN_KEY ? node->bound : NULL;
        if (key != NULL && key->secret_text != NULL)
            decode_key(loader, node, key);
    }
}

/* Keeps only the plugins that have a path, as there is no default to stand in. */
static void finish_plugins(const struct node *root, struct config *config)
{
    struct config_plugin *kept = NULL;
    config->plugin_count = 0;
    for (const struct node *node = root->children; node != NULL; node = node->next) {
        struct config_plugin *plugin = node->setting->opens == IN_PLUGIN ? node->bound : NULL;
        kept = kept != NULL ? kept : plugin;
        if (plugin != NULL && plugin->path != NULL)
            kept[config->plugin_count++] = *plugin;
    }
}

static void finish_stitch(struct loader *loader, const struct node *root,
                          struct config_stitch *stitch)
{
    stitch->is_present = node_child(root, "stitch") != NULL;
    if (stitch->keys_file == NULL)
        stitch->keys_file = loader_path(loader, root, "keys.json");
    if (stitch->is_present && stitch->keys_file != NULL)
        loader_watch(loader, stitch->keys_file);
}

static void finish_digest(struct loader *loader, struct config *config)
{
    char *digest = arena_alloc(loader->arena, CRYPTO_DIGEST_TEXT_SIZE);
    bool ok = digest != NULL && !loader->digests.failed &&
              crypto_digest(loader->digests.bytes, loader->digests.size, digest);
    config->digest = loader_need(loader, ok ? digest : NULL);
}

static bool load(struct loader *loader, const char *path, struct config *config)
{
    /* By this name too, for a link on the way to it may be turned to another folder. */
    loader_watch(loader, path);
    if (!locate_folder(loader, "configuration", path, config))
        return false;
    struct node root = { .file = config->path };
    if (!tree_read(loader, &root))
        return false;
    bind_section(loader, &root, config);
    model_finish(loader, &root, &config->model);
    identity_finish(loader, &root, &config->auth);
    config->sql.needs_approval = config->sql.approval == APPROVAL_REQUIRED;
    finish_keys(loader, &root);
    finish_plugins(&root, config);
    finish_stitch(loader, &root, &config->stitch);
    slack_config_finish(loader, &root, config);
    bool usable = finish_connections(loader, &root);
    fall_back_to_golden(&root, config);
    finish_digest(loader, config);
    return usable && !loader->failed;
}

const struct config *config_load(struct arena *arena, const char *path, struct problems *problems)
{
    return config_load_watched(arena, path, NULL, problems);
}

const struct config *config_load_watched(struct arena *arena, const char *path, struct watch *watch,
                                         struct problems *problems)
{
    struct arena *scratch = arena_new(SCRATCH_LIMIT);
    struct loader loader = { .arena = arena,
                             .scratch = scratch,
                             .problems = problems,
                             .watch = watch,
                             .digests = { .arena = scratch } };
    struct config *config =
        loader_need(&loader, scratch != NULL ? arena_alloc(arena, sizeof *config) : NULL);
    bool ok = config != NULL && load(&loader, path, config);
    arena_free(scratch);
    return ok ? config : NULL;
}

static bool load_questions(struct loader *loader, const char *path,
                           const struct config_golden **questions_out, size_t *count_out)
{
    struct config place = { 0 };
    struct node root = { .file = path, .holds_questions = true };
    struct config_golden *questions = NULL;
    if (!locate_folder(loader, "questions", path, &place) || !tree_read(loader, &root))
        return false;
    for (struct node *node = root.children; node != NULL; node = node->next) {
        if (node->spoiled)
            continue;
        if (node->setting->opens != IN_GOLDEN) {
            loader_report(loader, node, node->line,
                          "%s does not belong in a file of questions; remove it", node->name);
            continue;
        }
        questions = loader_need(
            loader, arena_extend(loader->arena, questions, *count_out, sizeof *questions));
        if (questions == NULL)
            return false;
        bind_section(loader, node, &questions[*count_out]);
        questions[(*count_out)++].question = node->values->text;
    }
    if (*count_out == 0 && loader->problems->errors == 0)
        loader_report(loader, &root, 0, "the file holds no question");
    *questions_out = questions;
    return !loader->failed;
}

bool config_load_questions(struct arena *arena, const char *path,
                           const struct config_golden **questions_out, size_t *count_out,
                           struct problems *problems)
{
    struct arena *scratch = arena_new(SCRATCH_LIMIT);
    struct loader loader = {
        .arena = arena, .scratch = scratch, .problems = problems, .digests = { .arena = scratch }
    };
    *count_out = 0;
    bool ok = loader_need(&loader, scratch) != NULL &&
              load_questions(&loader, path, questions_out, count_out);
    arena_free(scratch);
    return ok && problems->errors == 0;
}
