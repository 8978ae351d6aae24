/* tablechat tools: prints the system prompt and the tools that the model would get, as JSON. */
#include "cli/command.h"

#include "chat/prompt.h"

#include <string.h>

/* Parsed again, so that it is indented with the rest. */
static struct json_object *schema_to_json(struct arena *arena, const char *text)
{
    struct json_object *schema;
    struct error err;
    bool parsed = js_parse_large(arena, "A schema", text, strlen(text), &schema, &err);
    return parsed ? json_object_get(schema) : NULL;
}

static struct json_object *prompt_to_json(struct arena *arena, const struct prompt *prompt)
{
    struct json_object *tools = json_object_new_array();
    for (size_t i = 0; i < prompt->toolset.count; i++) {
        const struct llm_tool *tool = &prompt->definitions[i];
        tools = js_append(tools, js_object("name", js_string(tool->name), "description",
                                           js_string(tool->description), "input_schema",
                                           schema_to_json(arena, tool->input_schema), NULL));
    }
    return js_object("system", js_string(prompt->system), "tools", tools, NULL);
}

enum exit_status command_tools(const struct invocation *invocation)
{
    struct caller caller;
    const struct app *app = command_load_as(invocation, 0, &caller);
    if (app == NULL)
        return EXIT_REFUSED;
    const struct chat_request request = { &app->chat, &caller, invocation->job, invocation->arena };
    struct prompt prompt;
    struct error err;
    if (!prompt_build(&request, &prompt, &err))
        return command_report(&err);

    struct json_object *json =
        js_own(invocation->arena, prompt_to_json(invocation->arena, &prompt));
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    const char *text = json != NULL ? json_object_to_json_string_ext(json, style) : NULL;
    if (text == NULL)
        return command_no_memory();
    puts(text);
    return EXIT_DONE;
}
