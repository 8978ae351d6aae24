/* What every table has: visibility and descriptions, and keys that mean nothing alone. */
#include "schema/steps.h"

#include "schema/names.h"
#include "schema/words.h"

static const struct dependency {
    enum metadata_key key, needs;
} dependencies[] = {
    { KEY_CHAT_TITLE, KEY_CHAT_CONVERSATIONS },
    { KEY_CHAT_ROLE, KEY_CHAT_MESSAGES },
    { KEY_CHAT_CONTENT, KEY_CHAT_MESSAGES },
    { KEY_CHAT_CONVERSATION_FK, KEY_CHAT_MESSAGES },
    { KEY_CHAT_CREATED_AT, KEY_CHAT_MESSAGES },
    { KEY_CHAT_ARTIFACTS, KEY_CHAT_MESSAGES },
    { KEY_CHAT_TOOL_DESCRIPTION, KEY_CHAT_CONNECTOR },
    { KEY_CHAT_NAME, KEY_CHAT_CONNECTOR },
    { KEY_POLICY_ROW_SCOPE_EXEMPT_ROLES, KEY_POLICY_ROW_SCOPE },
    { KEY_POLICY_READ_DENY_EXEMPT_ROLES, KEY_POLICY_READ_DENY },
    { KEY_HISTORY_COLUMNS, KEY_HISTORY },
};

/* One message for each missing key, however many depend on it. */
static void check_needed(const struct draft *draft, enum metadata_key needed)
{
    struct build *build = draft->source->build;
    const char *strays = NULL;
    for (size_t i = 0; i < COUNT_OF(dependencies); i++) {
        if (dependencies[i].needs != needed || !draft_has(draft, dependencies[i].key))
            continue;
        const char *name = metadata_key_name(dependencies[i].key);
        strays = strays == NULL ? name : build_text(build, "%s, %s", strays, name);
    }
    if (strays == NULL)
        return;
    report_table(draft, "%s: no effect without %s; add that key, or remove what depends on it",
                 strays, metadata_key_name(needed));
    build->lost[needed] = true;
}

static bool is_hidden(const struct settings *settings)
{
    return words_value(settings, KEY_VISIBILITY) != 0;
}

/* Done before any other key is read, so that each of them finds the column hidden. */
static void hide_artifacts(struct draft *draft)
{
    const char *name = draft_value(draft, KEY_CHAT_ARTIFACTS);
    size_t index;
    if (name != NULL && column_find(draft, name, &index))
        draft->columns[index].hidden = true;
}

void common_keys_read(struct draft *draft)
{
    draft->table.title = draft_title(draft);
    draft->table.hidden = is_hidden(&draft->settings);
    draft->table.description = draft_value(draft, KEY_DESCRIPTION);
    for (size_t i = 0; i < draft->table.column_count; i++) {
        draft->columns[i].hidden = is_hidden(&draft->column_settings[i]);
        draft->columns[i].description = settings_value(&draft->column_settings[i], KEY_DESCRIPTION);
    }
    hide_artifacts(draft);
    for (enum metadata_key key = 0; key < KEY_COUNT; key++)
        if (!draft_may_have(draft, key))
            check_needed(draft, key);
}

void common_keys_require_published(const struct draft *draft, enum metadata_key key)
{
    if (draft->table.hidden)
        report_key(draft, key,
                   "cannot be on a hidden table; set visibility = visible on the table, or keep "
                   "this key off it");
    if (draft->reserved_by != NULL)
        report_key(draft, key,
                   "cannot be on the table that %s names; point %s at a table of its own, or keep "
                   "this key off it",
                   draft->reserved_by, draft->reserved_by);
}
