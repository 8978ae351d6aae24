/* tablechat check: validates the configuration against the live databases. */
#include "cli/command.h"

enum exit_status command_check(const struct invocation *invocation)
{
    const struct app *app = command_load(invocation, APP_CHECKS);
    if (app == NULL)
        return EXIT_REFUSED;
    const struct schema *schema = data_schema(app->chat.data);
    size_t exposed = 0;
    for (size_t i = 0; i < schema->table_count; i++)
        exposed += schema->tables[i]->connectors != 0;
    printf("%s is valid: the model can use %zu table%s.\n", app->config->path, exposed,
           text_plural(exposed));
    return EXIT_DONE;
}
