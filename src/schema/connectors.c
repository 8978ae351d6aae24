/* The tables that the model gets tools for. */
#include "schema/steps.h"

#include "schema/names.h"

#include <string.h>

#define ALL_TOKENS "explore, media, plan or query"

static const struct token {
    const char *name;
    unsigned kind;
} known_tokens[] = {
    { "explore", CONNECTOR_EXPLORE },
    { "media", CONNECTOR_MEDIA },
    { "plan", CONNECTOR_PLAN },
    { "query", CONNECTOR_QUERY },
};

static const struct {
    enum metadata_key key;
    const char *token;
} keys_of_tokens[] = {
    { KEY_CHAT_MEDIA_COLUMN, "media" },
    { KEY_CHAT_MEDIA_CAPTION, "media" },
    { KEY_CHAT_MEDIA_VISION, "media" },
    { KEY_CHAT_PLAN_OPERATIONS, "plan" },
};

static const struct token *find_token(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_tokens); i++)
        if (strcmp(known_tokens[i].name, name) == 0)
            return &known_tokens[i];
    return NULL;
}

static const char *suggest_token(struct build *build, const char *name)
{
    struct text_nearest nearest = { .typed = name };
    for (size_t i = 0; i < COUNT_OF(known_tokens); i++)
        text_nearest_offer(&nearest, known_tokens[i].name);
    return name_suggest(build, &nearest, "write " ALL_TOKENS);
}

void connectors_check_tokens(const struct source *source, const struct rule *rule,
                             struct strings tokens)
{
    for (size_t i = 0; i < tokens.count; i++) {
        const char *name = tokens.items[i];
        if (find_token(name) == NULL)
            report_at(source, rule->origin, "chat-connector: unknown connector \"%s\"; %s", name,
                      suggest_token(source->build, name));
    }
}

static bool has_visible_column(const struct table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->columns[i].hidden)
            return true;
    return false;
}

static void report_strays(const struct draft *draft, struct strings tokens)
{
    for (size_t i = 0; i < COUNT_OF(keys_of_tokens); i++)
        if (draft_has(draft, keys_of_tokens[i].key) &&
            !strings_contain(tokens, keys_of_tokens[i].token))
            report_key(draft, keys_of_tokens[i].key,
                       "no effect without %s in chat-connector; add it there, or remove this key",
                       keys_of_tokens[i].token);
}

void connectors_read(struct draft *draft)
{
    struct strings tokens = draft_values(draft, KEY_CHAT_CONNECTOR);
    bool is_known = !draft->lost[KEY_CHAT_CONNECTOR];
    for (size_t i = 0; i < tokens.count; i++) {
        const struct token *token = find_token(tokens.items[i]);
        draft->table.connectors |= token != NULL ? token->kind : 0;
        is_known &= token != NULL;
    }
    if (is_known)
        report_strays(draft, tokens);
    if (tokens.count == 0)
        return;
    draft->table.tool_description = draft_value(draft, KEY_CHAT_TOOL_DESCRIPTION);

    common_keys_require_published(draft, KEY_CHAT_CONNECTOR);
    if (!has_visible_column(&draft->table) && !draft->lost[KEY_VISIBILITY])
        report_key(draft, KEY_CHAT_CONNECTOR,
                   "the table has no visible column; set visibility = visible on one, or keep "
                   "this key off the table");
}
