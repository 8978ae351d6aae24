#include "schema/words.h"

#include <string.h>

enum { MOST_WORDS = 4 };

static const struct vocabulary {
    const char *mend;
    struct word {
        const char *name;
        unsigned value;
    } words[MOST_WORDS];
} opt_in = { "enabled, or remove the key", { { "enabled", true } } },
  visibilities = { "hidden or visible", { { "hidden", true }, { "visible", false } } },
  truths = { "true or false", { { "true", true }, { "enabled", true }, { "false", false } } },
  ciphers = { "aes-256-gcm", { { "aes-256-gcm", true } } };

static const struct vocabulary actions = {
    "some of read, create, update and delete",
    { { "read", ACTION_READ },
      { "create", ACTION_INSERT },
      { "update", ACTION_UPDATE },
      { "delete", ACTION_DELETE } },
};

static const struct vocabulary operations = {
    "some of insert, update and delete",
    { { "insert", ACTION_INSERT }, { "update", ACTION_UPDATE }, { "delete", ACTION_DELETE } },
};

static const struct vocabulary recordings = {
    "enabled, or some of insert, update and delete",
    { { "enabled", ACTION_WRITES },
      { "insert", ACTION_INSERT },
      { "update", ACTION_UPDATE },
      { "delete", ACTION_DELETE } },
};

static const struct vocabulary masks = {
    "redact, last4 or email",
    { { "redact", MASK_REDACT }, { "last4", MASK_LAST4 }, { "email", MASK_EMAIL } },
};

static const struct vocabulary stamps = {
    "created-on, created-by, updated-on or updated-by",
    { { "created-on", POPULATE_CREATED_ON },
      { "created-by", POPULATE_CREATED_BY },
      { "updated-on", POPULATE_UPDATED_ON },
      { "updated-by", POPULATE_UPDATED_BY } },
};

static const struct vocabulary *const vocabularies[KEY_COUNT] = {
    [KEY_VISIBILITY] = &visibilities,
    [KEY_CHAT_CONVERSATIONS] = &opt_in,
    [KEY_CHAT_MESSAGES] = &opt_in,
    [KEY_CHAT_MEDIA_VISION] = &opt_in,
    [KEY_CHAT_PLAN_OPERATIONS] = &operations,
    [KEY_TENANT_SHARED] = &opt_in,
    [KEY_POLICY_ACTIONS] = &actions,
    [KEY_HISTORY] = &recordings,
    [KEY_EMIT_EVENTS] = &operations,
    [KEY_ENCRYPT] = &ciphers,
    [KEY_MASK] = &masks,
    [KEY_POPULATE] = &stamps,
    [KEY_REQUIRED] = &truths,
};

static const struct word *find_word(enum metadata_key key, const char *name)
{
    const struct word *words = vocabularies[key]->words;
    for (size_t i = 0; i < MOST_WORDS && words[i].name != NULL; i++)
        if (strcmp(words[i].name, name) == 0)
            return &words[i];
    return NULL;
}

void words_check(const struct source *source, const struct rule *rule,
                 const struct rule_setting *setting)
{
    const struct vocabulary *vocabulary = vocabularies[setting->key];
    for (size_t i = 0; vocabulary != NULL && i < setting->values.count; i++)
        if (find_word(setting->key, setting->values.items[i]) == NULL)
            report_at(source, rule->origin, "%s: \"%s\" is not a value of this key; write %s",
                      metadata_key_name(setting->key), setting->values.items[i], vocabulary->mend);
}

unsigned words_value(const struct settings *settings, enum metadata_key key)
{
    const struct setting *setting = settings_find(settings, key);
    unsigned value = 0;
    for (size_t i = 0; setting != NULL && i < setting->values.count; i++) {
        const struct word *word = find_word(key, setting->values.items[i]);
        value |= word != NULL ? word->value : 0;
    }
    return value;
}

bool words_are_known(const struct settings *settings, enum metadata_key key)
{
    const struct setting *setting = settings_find(settings, key);
    for (size_t i = 0; setting != NULL && i < setting->values.count; i++)
        if (find_word(key, setting->values.items[i]) == NULL)
            return false;
    return true;
}

const char *words_name(enum metadata_key key, unsigned value)
{
    const struct word *word = vocabularies[key]->words;
    while (word->value != value)
        word++;
    return word->name;
}
