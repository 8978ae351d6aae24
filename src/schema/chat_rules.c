/* The chat store goes through the same rules as any table. These are the rules that it could not
 * keep. */
#include "schema/steps.h"

#include "schema/validation.h"

#include <string.h>

static void check_actions(const struct draft *draft)
{
    unsigned needed = ACTION_READ | ACTION_INSERT;
    if ((draft->table.actions & needed) != needed)
        report_key(draft, KEY_POLICY_ACTIONS,
                   "the chat must read this table and add to it; list both read and create");
}

/* For a column that the store writes itself. */
static void check_mapped(const struct draft *draft, enum metadata_key key,
                         const struct column *column)
{
    if (column == NULL)
        return;
    if (column->write_denied)
        report_key(draft, KEY_POLICY_WRITE_DENY,
                   "the chat must write column \"%s\", its %s; take it off this list",
                   column->db->name, metadata_key_name(key));
    if (column->read_denied && draft->table.connectors == 0)
        warn_key(draft, KEY_POLICY_READ_DENY,
                 "column \"%s\" is the %s, which whoever may see the conversation still reads; "
                 "take it off this list, and scope the conversations",
                 column->db->name, metadata_key_name(key));
    if (column->populate != POPULATE_NOTHING &&
        (key != KEY_CHAT_CREATED_AT || column->populate != POPULATE_CREATED_ON))
        report_column(draft, column, KEY_POPULATE,
                      "the column is already used for %s; give each a column of its own",
                      metadata_key_name(key));
}

/* Reports the column if its validation refuses text that the store must write. */
static bool check_takes(const struct draft *draft, enum metadata_key key,
                        const struct column *column, const char *text, const char *what)
{
    const struct db_value value = { text != NULL ? DB_TEXT : DB_NULL, text,
                                    text != NULL ? strlen(text) : 0 };
    struct error err;
    if (validation_check(column, &value, &err))
        return true;
    draft->source->build->out_of_memory |= err.code != ERROR_INVALID_REQUEST;
    report_key(draft, key, "the rules of column \"%s\" refuse %s (%s); loosen or remove them",
               column->db->name, what, err.message);
    return false;
}

static void check_role(const struct draft *messages, const struct column *role)
{
    static const char *const roles[] = { "user", "assistant", "system" };
    if (role->encryption != NULL)
        report_column(messages, role, KEY_ENCRYPT,
                      "the column is the chat-role, which holds no secret; leave it unencrypted");
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (!check_takes(messages, KEY_CHAT_ROLE, role, roles[i],
                         build_text(messages->source->build, "the role \"%s\"", roles[i])))
            break;
}

static void check_content(const struct draft *messages, const struct column *content)
{
    const struct validation *rules = content->validation;
    if (rules != NULL && (rules->pattern != NULL || rules->min_length > 1))
        warn_column(messages, content, rules->pattern != NULL ? KEY_PATTERN : KEY_MIN_LENGTH,
                    "binds the model's answers too, and one that breaks it is not stored; remove "
                    "it unless that is meant");
}

/* Messages that are only marked would hold their conversation's row in place. */
static void check_deletable(const struct draft *conversations, const struct draft *messages)
{
    if (messages->table.soft_delete == NULL || draft_may_have(conversations, KEY_SOFT_DELETE) ||
        (conversations->table.actions & messages->table.actions & ACTION_DELETE) == 0)
        return;
    for (const struct dependent *each = conversations->dependents; each != NULL;
         each = each->next) {
        if (each->draft == messages && !each->key->cascades) {
            report_key(messages, KEY_SOFT_DELETE,
                       "its foreign key would then keep any conversation from being deleted; set "
                       "soft-delete on \"%s\" too",
                       draft_title(conversations));
            return;
        }
    }
}

void chat_rules_check(const struct build *build)
{
    const struct draft *conversations = build->conversations, *messages = build->messages;
    const struct chat_pair *chat = &build->chat;
    if (conversations == NULL || messages == NULL)
        return;
    check_actions(conversations);
    check_actions(messages);
    check_mapped(conversations, KEY_CHAT_TITLE, chat->title);
    check_mapped(messages, KEY_CHAT_ROLE, chat->role);
    check_mapped(messages, KEY_CHAT_CONTENT, chat->content);
    check_mapped(messages, KEY_CHAT_CONVERSATION_FK, chat->conversation_fk);
    check_mapped(messages, KEY_CHAT_CREATED_AT, chat->created_at);
    check_mapped(messages, KEY_CHAT_ARTIFACTS, chat->artifacts);
    if (chat->artifacts != NULL)
        check_takes(messages, KEY_CHAT_ARTIFACTS, chat->artifacts, NULL,
                    "a message with no artifacts");
    if (chat->title != NULL)
        check_takes(conversations, KEY_CHAT_TITLE, chat->title,
                    chat->title->db->nullable ? NULL : "", "a conversation with no title yet");
    if (chat->role != NULL)
        check_role(messages, chat->role);
    if (chat->content != NULL)
        check_content(messages, chat->content);
    check_deletable(conversations, messages);
}
