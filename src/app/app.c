#include "app/app.h"

#include "app/prompt_check.h"
#include "app/semantic_check.h"
#include "base/file.h"
#include "base/zone.h"
#include "chat/prompt_cache.h"
#include "chat/registry.h"
#include "connector/connectors.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct caller app_caller(const struct app *app, const char *name)
{
    const struct config_user *user = config_find_user(app->config, name);
    if (user == NULL)
        return (struct caller){ .user = name };
    return (struct caller){ .user = name, .tenant = user->tenant, .roles = user->roles };
}

bool app_admits(const struct app *app, const struct caller *caller)
{
    struct strings required = app->config->auth.require_roles;
    return required.count == 0 || strings_overlap(required, caller->roles);
}

void app_log_problems(const struct problems *problems, bool with_warnings)
{
    for (const struct problem *each = problems->first; each != NULL; each = each->next) {
        if (each->is_warning && !each->is_news && !with_warnings)
            continue;
        struct log_line line;
        log_begin(&line, each->is_warning ? LOG_LEVEL_WARNING : LOG_LEVEL_ERROR, "config", NULL);
        log_text(&line, "problem", each->text);
        log_end(&line);
    }
}

/* Only a turn needs the folder. An admin may be checking from another account, and a folder made
 * then would shut the web server out. */
static void open_state_dir(const char *path, bool needed, struct problems *problems)
{
    if (!needed && access(path, F_OK) != 0 && errno == ENOENT)
        return;
    if (!file_make_folder(path) || access(path, W_OK | X_OK) != 0)
        (needed ? problems_add : problems_warn)(
            problems,
            "state-dir: cannot write to %s: %s; make that folder and give it to this user (uid "
            "%lu), or name another",
            path, strerror(errno), (unsigned long)getuid());
}

static void open_files(const struct config *config, unsigned flags, struct problems *problems)
{
    if ((flags & APP_USES_LOG) != 0 && !log_open(config->log_file, config->log_level))
        problems_add(problems,
                     "log-file: could not open %s: %s; name a file that this user can write",
                     config->log_file, strerror(errno));
    open_state_dir(config->state_dir, (flags & APP_NEEDS_MODEL) != 0, problems);
}

static void check_api_key(const struct config *config, unsigned flags, struct problems *problems)
{
    if ((flags & APP_IGNORES_MODEL) != 0)
        return;
    if (config->model.api_key_missing)
        ((flags & APP_NEEDS_MODEL) != 0 ? problems_add : problems_warn)(
            problems,
            "model: api-key: there is no API key; set %s in the environment, or api-key or "
            "api-key-file in the model section of %s",
            config->model.key_variable, config->path);
    else if (config->model.fell_back)
        problems_warn(problems,
                      "model: there is no API key, so no model is in use and only the golden "
                      "questions can be answered; set ANTHROPIC_API_KEY in the environment to ask "
                      "anything, or write model { provider = golden } to do without");
}

static void check_stitch(const struct stitch *stitch, unsigned flags, struct problems *problems)
{
    for (size_t i = 0; (flags & APP_MENDS_KEYS) == 0 && i < stitch->refused.count; i++)
        problems_add(problems, "%s", stitch->refused.items[i]);
    for (size_t i = 0; i < stitch->missing.count; i++)
        ((flags & APP_CHECKS) != 0 ? problems_add : problems_warn)(
            problems, "%s (Chat is blocked until then.)", stitch->missing.items[i]);
    if ((flags & APP_CHECKS) != 0 && stitch->key_count + stitch->refused.count == 0)
        problems_warn(problems, "stitch: there is no join key, so no query can join two children; "
                                "save one with tablechat stitch add-key");
}

const struct app *app_load(struct arena *arena, struct job *job, const char *config_path,
                           unsigned flags, struct problems *problems)
{
    const struct config *config = config_load(arena, config_locate(config_path), problems);
    return config != NULL ? app_open(arena, job, config, flags, problems) : NULL;
}

const struct app *app_open(struct arena *arena, struct job *job, const struct config *config,
                           unsigned flags, struct problems *problems)
{
    struct app *app = arena_alloc(arena, sizeof *app);
    struct registry *registry = registry_new(arena, config->state_dir);
    struct prompt_cache *prompts = prompt_cache_new(arena);
    if (app == NULL || registry == NULL || prompts == NULL ||
        (config->time_zone != NULL && !zone_adopt(config->time_zone))) {
        problems_add_no_memory(problems);
        return NULL;
    }
    bool cached = (flags & APP_CACHED_CATALOG) != 0;
    unsigned cache_uses = (cached ? CACHE_IF_RECENT : 0) |
                          ((flags & (APP_CHECKS | APP_MENDS_KEYS)) == 0 ? CACHE_IF_CHILD_DOWN : 0);
    open_files(config, flags, problems);
    check_api_key(config, flags, problems);
    app->config = config;
    app->chat.config = config;
    app->chat.registry = registry;
    app->chat.prompts = prompts;
    app->chat.llm = llm_open(arena, &config->model, problems);
    app->chat.data = data_open(arena, job, config, cache_uses, problems);
    app->chat.connectors = connectors_load(arena, config, problems);
    if (app->chat.data != NULL)
        semantic_check(config, app->chat.data, problems);
    if (app->chat.data != NULL && config->stitch.is_present)
        check_stitch(data_schema(app->chat.data)->stitch, flags, problems);
    /* Plain CGI loads for every request, and a turn builds its own prompt before it accepts. So
     * there it is built here only for the sake of plug-ins, whose tools can be at fault. */
    if (app->chat.data != NULL && app->chat.connectors != NULL &&
        (!cached || config->plugin_count > 0))
        prompt_check(&app->chat, job, problems);
    return problems->errors == 0 && app->chat.data != NULL ? app : NULL;
}
