/* Encrypted columns. No two envelopes are alike, so nothing may need to compare one. */
#include "schema/steps.h"

#include "base/crypto.h"
#include "schema/columns.h"
#include "schema/envelope.h"
#include "schema/names.h"
#include "schema/validation.h"
#include "schema/words.h"

#include <string.h>

/* What a column with no max-length must have room for, in bytes of plaintext. */
enum { SHORTEST_USEFUL = 8 };

size_t envelope_size(const struct config_key *key, size_t size)
{
    return strlen(ENVELOPE_VERSION "::") + strlen(key->name) + crypto_sealed_size(size);
}

static const struct config_key *find_key(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->key_count; i++)
        if (text_same_nocase(config->keys[i].name, name))
            return &config->keys[i];
    return NULL;
}

void encryption_check_key_ref(const struct source *source, const struct rule *rule,
                              const char *name)
{
    const struct config *config = source->build->config;
    if (find_key(config, name) != NULL)
        return;
    struct text_nearest nearest = { .typed = name };
    for (size_t i = 0; i < config->key_count; i++)
        text_nearest_offer(&nearest, config->keys[i].name);
    /* The value is not quoted, in case it is the secret itself. */
    report_at(source, rule->origin, "key-ref: no key section has that title; %s",
              name_suggest(source->build, &nearest,
                           "add one outside the connection, as in key \"pii\" { secret-file = "
                           "\"pii.key\" }"));
}

static bool is_in_foreign_key(const struct draft *draft, size_t index)
{
    const struct db_table *table = draft->table.db;
    for (size_t i = 0; i < table->foreign_key_count; i++)
        if (key_includes(table->foreign_keys[i].key, index))
            return true;
    for (const struct dependent *each = draft->dependents; each != NULL; each = each->next)
        if (key_includes(each->key->parent_key, index))
            return true;
    return false;
}

static bool is_in_unique_key(const struct db_table *table, size_t index)
{
    for (size_t i = 0; i < table->unique_key_count; i++)
        if (key_includes(table->unique_keys[i], index))
            return true;
    return false;
}

/* The use of a column that needs its plaintext in the database, or NULL. */
static const char *plain_use(const struct draft *draft, const struct column *column)
{
    const struct table *table = &draft->table;
    size_t index = (size_t)(column - draft->columns);
    if (column_is_in_primary_key(&draft->table, column))
        return "in the primary key";
    if (is_in_foreign_key(draft, index))
        return "in a foreign key";
    if (is_in_unique_key(table->db, index))
        return "in a unique key";
    if (draft->joined != NULL && draft->joined[index])
        return "in a join";
    if (column == table->tenant_column)
        return "used for tenant-filter";
    if (column == table->row_scope.column)
        return "used for policy-row-scope";
    if (column == table->media.column)
        return "used for chat-media-column";
    if (column->populate != POPULATE_NOTHING)
        return "filled by populate";
    return column_is_computed(column->db) ? "generated" : NULL;
}

static void check_room(const struct draft *draft, const struct column *column,
                       const struct config_key *key)
{
    size_t wanted = validation_max_length(column);
    if (wanted == SIZE_MAX) {
        size_t least = column->validation != NULL ? column->validation->min_length : 0;
        wanted = least > SHORTEST_USEFUL ? least : SHORTEST_USEFUL;
    }
    size_t size = envelope_size(key, wanted);
    if (!column_has_room(column->db, size))
        report_column(draft, column, KEY_ENCRYPT,
                      "the column is too narrow, as %zu characters take %zu once encrypted; widen "
                      "it to at least that",
                      wanted, size);
}

static void check_column(const struct draft *draft, const struct column *column,
                         const struct config_key *key)
{
    const char *use = plain_use(draft, column);
    if (column->db->type != DB_TEXT || (column->db->traits & (DB_ENUM | DB_OPAQUE)) != 0)
        report_column(draft, column, KEY_ENCRYPT,
                      "the column is %s, and an encrypted value is text; make it a text column",
                      column_type(column->db));
    else if (use != NULL)
        report_column(draft, column, KEY_ENCRYPT,
                      "the column is %s, which needs its plaintext; end that use, or leave the "
                      "column unencrypted",
                      use);
    else if (draft->table.db->is_view)
        warn_column(draft, column, KEY_ENCRYPT,
                    "a value opens only in the table that it was written to, so this view's will "
                    "be redacted; expose that table instead");
    else if (key != NULL)
        check_room(draft, column, key);
}

static void report_strays(const struct draft *draft, const struct column *column)
{
    static const enum metadata_key keys[] = { KEY_KEY_REF, KEY_MASK, KEY_UNMASK_ROLE };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (settings_find(draft_column_settings(draft, column), keys[i]) != NULL)
            report_column(draft, column, keys[i],
                          "no effect without encrypt; add encrypt = aes-256-gcm, or remove this "
                          "key");
}

static void read_column(const struct draft *draft, struct column *column)
{
    struct build *build = draft->source->build;
    const struct settings *settings = draft_column_settings(draft, column);
    if (settings_find(settings, KEY_ENCRYPT) == NULL) {
        if (!draft->lost[KEY_ENCRYPT])
            report_strays(draft, column);
        return;
    }
    const char *key_name = settings_value(settings, KEY_KEY_REF);
    if (key_name == NULL && !draft->lost[KEY_KEY_REF])
        report_column(draft, column, KEY_KEY_REF,
                      "is required with encrypt; set it to the title of a key section");
    struct encryption *encryption = build_array(build, 1, sizeof *encryption);
    if (encryption == NULL)
        return;
    encryption->key = key_name != NULL ? find_key(build->config, key_name) : NULL;
    encryption->mask = words_value(settings, KEY_MASK);
    encryption->unmask_role = settings_value(settings, KEY_UNMASK_ROLE);
    column->encryption = encryption;
    check_column(draft, column, encryption->key);
}

void encryption_read(struct draft *draft)
{
    for (size_t i = 0; i < draft->table.column_count; i++)
        read_column(draft, &draft->columns[i]);
}

static void warn_if_plain(const struct draft *chat_table, enum metadata_key key,
                          const struct column *stored, const struct draft *exposed,
                          const struct column *secret)
{
    if (stored != NULL && stored->encryption == NULL)
        warn_key(chat_table, key,
                 "column \"%s\" is not encrypted, but the chat can quote the encrypted column "
                 "\"%s\" of table %s; set encrypt and key-ref on it too",
                 stored->db->name, secret->db->name, draft_place(exposed));
}

void encryption_check_chat(const struct build *build)
{
    for (size_t i = 0; i < build->named_count; i++) {
        const struct draft *draft = build->named[i];
        for (size_t j = 0; draft->table.connectors != 0 && j < draft->table.column_count; j++) {
            const struct column *column = &draft->columns[j];
            if (column->encryption == NULL || column_withheld_by(column) != NULL)
                continue;
            warn_if_plain(build->messages, KEY_CHAT_CONTENT, build->chat.content, draft, column);
            warn_if_plain(build->conversations, KEY_CHAT_TITLE, build->chat.title, draft, column);
            warn_if_plain(build->messages, KEY_CHAT_ARTIFACTS, build->chat.artifacts, draft,
                          column);
            return;
        }
    }
    const struct chat_pair *chat = &build->chat;
    if (chat->content == NULL || chat->content->encryption == NULL)
        return;
    if (chat->artifacts != NULL && chat->artifacts->encryption == NULL)
        warn_key(build->messages, KEY_CHAT_ARTIFACTS,
                 "column \"%s\" is not encrypted, so no results will be kept with an encrypted "
                 "answer; set encrypt and key-ref on it too",
                 chat->artifacts->db->name);
    if (chat->title != NULL && chat->title->encryption == NULL)
        warn_key(build->conversations, KEY_CHAT_TITLE,
                 "column \"%s\" is not encrypted, so no title will be made from an encrypted "
                 "question; set encrypt and key-ref on it too",
                 chat->title->db->name);
}
