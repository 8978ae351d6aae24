#include "config/model.h"

#include "base/crypto.h"
#include "config/values.h"

#include <stdlib.h>
#include <string.h>

/* With no max-tokens, an answer may take at most one part in this many of the context. */
enum { ANSWER_SHARES = 4 };

static const char *const openai_keys[] = { "api-key-header", "max-tokens-field", "reasoning-effort",
                                           "stream-usage" };

static void take_key_from_environment(struct loader *loader, const struct node *root,
                                      const char *own_url, struct config_model *model)
{
    const char *text = getenv(model->key_variable);
    if (text == NULL || *text == '\0') {
        model->api_key_missing = text_same_nocase(model->base_url, own_url);
        return;
    }
    char *key = loader_need(loader, crypto_keep_secret(loader->arena, text, strlen(text)));
    const char *fault = key != NULL ? value_check_header(key) : NULL;
    if (fault != NULL)
        loader_report(loader, root, 0, "model: the api-key in %s %s", model->key_variable, fault);
    else
        model->api_key = key;
}

static void finish_openai(struct loader *loader, const struct node *section,
                          struct config_model *model)
{
    if (node_child(section, "name") == NULL &&
        !node_dropped(section, setting_find(IN_MODEL, "name")))
        loader_report(loader, section, section->line,
                      "name is required with provider = openai; add the name that the server gives "
                      "the model, as in name = \"qwen3:8b\"");
    const struct node *url = node_child(section, "base-url");
    if (url == NULL)
        model->base_url = OPENAI_URL;
    else if (strstr(model->base_url, "/chat/completions") != NULL)
        loader_report(loader, url, url->line,
                      "base-url must stop before /chat/completions, as in \"" OPENAI_URL "\"");
    /* OpenAI's reasoning models refuse the old name, and Ollama ignores the new one. */
    if (model->max_tokens_field == NULL)
        model->max_tokens_field =
            text_same_nocase(model->base_url, OPENAI_URL) ? "max_completion_tokens" : "max_tokens";
}

static void refuse_openai_keys(struct loader *loader, const struct node *section)
{
    for (size_t i = 0; i < COUNT_OF(openai_keys); i++) {
        const struct node *node = node_child(section, openai_keys[i]);
        if (node != NULL)
            loader_report(loader, node, node->line,
                          "%s works only with provider = openai; set that, or remove it",
                          node->name);
    }
}

void model_finish(struct loader *loader, const struct node *root, struct config_model *model)
{
    const struct node *section = node_child(root, "model");
    bool is_openai = section != NULL && strcmp(model->provider, "openai") == 0;
    model->in_use = strcmp(model->provider, "golden") != 0;
    model->key_variable = is_openai ? "OPENAI_API_KEY" : "ANTHROPIC_API_KEY";
    if (is_openai)
        finish_openai(loader, section, model);
    else if (model->in_use)
        refuse_openai_keys(loader, section);
    if (model->in_use && node_child(section, "api-key") == NULL &&
        node_child(section, "api-key-file") == NULL)
        take_key_from_environment(loader, root, is_openai ? OPENAI_URL : ANTHROPIC_URL, model);

    int share = model->context_tokens / ANSWER_SHARES;
    if (node_child(section, "max-tokens") == NULL && model->max_tokens > share)
        model->max_tokens = share;
    if (section != NULL && model->max_tokens >= model->context_tokens)
        loader_report(loader, section, section->line,
                      "max-tokens (%d) leaves no room for a question in context-tokens (%d); lower "
                      "the first or raise the second",
                      model->max_tokens, model->context_tokens);
}
