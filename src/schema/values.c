/* Values that are wrong whatever table they land on. They are checked once for each rule, so a
 * wildcard does not repeat the message, and a later rule does not hide the mistake. */
#include "schema/steps.h"

#include "schema/words.h"

#include <string.h>

static void check_row_scope(const struct source *source, const struct rule *rule, const char *value)
{
    const char *column, *claim;
    if (!scope_parse(source->build, value, &column, &claim))
        report_at(source, rule->origin,
                  "policy-row-scope: cannot read \"%s\"; write one column and one claim, as in "
                  "'owner = {user_id}'",
                  value);
    else if (source->build->config->auth.mode != AUTH_JWT && strcmp(claim, "user_id") != 0 &&
             strcmp(claim, "tenant_id") != 0)
        problems_warn(source->build->problems,
                      "connection \"%s\": %s: policy-row-scope: only mode = jwt supplies the claim "
                      "{%s}, so callers whom it binds are refused; use {user_id} or {tenant_id}",
                      source->connection->name, rule->origin, claim);
}

static void check_setting(const struct source *source, const struct rule *rule,
                          const struct rule_setting *setting)
{
    const char *value = setting->values.items[0];
    switch (setting->key) {
    case KEY_KEY_REF:
        encryption_check_key_ref(source, rule, value);
        break;
    case KEY_MIN:
    case KEY_MAX:
    case KEY_MIN_LENGTH:
    case KEY_MAX_LENGTH:
    case KEY_PATTERN:
        validation_keys_check_value(source, rule, setting->key, value);
        break;
    case KEY_CHAT_CONNECTOR:
        connectors_check_tokens(source, rule, setting->values);
        break;
    case KEY_POLICY_ROW_SCOPE:
        check_row_scope(source, rule, value);
        break;
    default:
        words_check(source, rule, setting);
        break;
    }
}

void values_check(const struct source *source)
{
    for (size_t i = 0; i < source->connection->rule_count; i++) {
        const struct rule *rule = &source->connection->rules[i];
        for (size_t j = 0; j < rule->setting_count; j++)
            check_setting(source, rule, &rule->settings[j]);
    }
}
