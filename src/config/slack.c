#include "config/slack.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const struct config_user *config_find_slack_user(const struct config *config, const char *id)
{
    for (size_t i = 0; i < config->auth.user_count; i++) {
        const struct config_user *user = &config->auth.users[i];
        if (user->slack_id != NULL && strcmp(user->slack_id, id) == 0)
            return user;
    }
    return NULL;
}

static void check_ids(struct loader *loader, const struct node *auth, const struct config *config)
{
    for (const struct node *node = auth != NULL ? auth->children : NULL; node != NULL;
         node = node->next) {
        const struct config_user *user = node->setting->opens == IN_USER ? node->bound : NULL;
        if (user == NULL || user->slack_id == NULL)
            continue;
        const struct config_user *first = config_find_slack_user(config, user->slack_id);
        if (first != user)
            loader_report(loader, node, node->line,
                          "slack-id %s is also that of user \"%s\"; give it to one of them",
                          user->slack_id, first->name);
    }
}

/* A bundle can be unpacked anywhere, so its scripts say where it is. */
static const char *default_program(struct loader *loader)
{
    const char *named = getenv("TABLECHAT_PROGRAM");
    return named != NULL && *named != '\0' ? loader_need(loader, arena_strdup(loader->arena, named))
                                           : BINDIR "/tablechat";
}

static void finish_section(struct loader *loader, const struct node *root,
                           struct config_slack *slack)
{
    static const char *const secrets[][2] = { { "signing-secret", "signing-secret-file" },
                                              { "bot-token", "bot-token-file" } };
    const struct node *section = node_child(root, "slack");
    slack->is_present = section != NULL;
    if (section == NULL || section->spoiled)
        return;
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        if (node_child(section, secrets[i][0]) == NULL &&
            node_child(section, secrets[i][1]) == NULL &&
            !node_dropped(section, setting_find(IN_SLACK, secrets[i][0])))
            loader_report(loader, section, section->line,
                          "%s is required; copy it from the Slack app's settings", secrets[i][0]);
    if (slack->program == NULL)
        slack->program = default_program(loader);
    if (slack->program == NULL)
        return;
    struct stat status;
    if (stat(slack->program, &status) != 0 || !S_ISREG(status.st_mode) ||
        access(slack->program, X_OK) != 0)
        loader_report(loader, section, section->line,
                      "cannot run %s; set program to the path of the tablechat command",
                      slack->program);
}

void slack_config_finish(struct loader *loader, const struct node *root, struct config *config)
{
    finish_section(loader, root, &config->slack);
    check_ids(loader, node_child(root, "auth"), config);
}
