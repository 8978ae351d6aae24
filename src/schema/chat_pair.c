/* The conversations table and the messages table: whatever would stop a row from being stored or
 * read back is refused here. */
#include "schema/steps.h"

#include "db/dialect.h"
#include "schema/columns.h"
#include "schema/names.h"
#include "schema/validation.h"

#include <string.h>

static const char longest_role[] = "assistant";

/* The columns that tablechat fills in one chat table. Each has a single use. */
struct filling {
    struct draft *draft;
    enum metadata_key opt_in;
    const char **uses; /* for each column, what fills it, or NULL */
    bool is_known;     /* no key that would fill a column is missing or wrong */
};

static struct draft *find_only(struct build *build, enum metadata_key opt_in, size_t *count_out)
{
    struct draft *first = NULL;
    *count_out = 0;
    for (size_t i = 0; i < build->named_count; i++) {
        struct draft *draft = build->named[i];
        if (!draft_has(draft, opt_in))
            continue;
        if (++*count_out == 1)
            first = draft;
        else
            report_key(draft, opt_in, "table %s has this key too; keep it on exactly one table",
                       draft_place(first));
    }
    return *count_out == 1 ? first : NULL;
}

static void report_missing(struct build *build, enum metadata_key missing,
                           const struct draft *partner, enum metadata_key partner_key)
{
    if (build->lost[missing])
        return;
    if (partner != NULL)
        report_key(partner, partner_key,
                   "no table has %s; set %s = enabled on the other table of the chat pair",
                   metadata_key_name(missing), metadata_key_name(missing));
    else
        problems_add(build->problems,
                     "no table has %s; set it to enabled on the table that stores the chat's %s",
                     metadata_key_name(missing),
                     missing == KEY_CHAT_MESSAGES ? "messages" : "conversations");
}

/* True if there is one of each, and they can be a pair. */
static bool find_pair(struct build *build)
{
    size_t conversation_tables, message_tables;
    build->conversations = find_only(build, KEY_CHAT_CONVERSATIONS, &conversation_tables);
    build->messages = find_only(build, KEY_CHAT_MESSAGES, &message_tables);
    if (conversation_tables == 0)
        report_missing(build, KEY_CHAT_CONVERSATIONS, build->messages, KEY_CHAT_MESSAGES);
    if (message_tables == 0)
        report_missing(build, KEY_CHAT_MESSAGES, build->conversations, KEY_CHAT_CONVERSATIONS);
    if (build->conversations == NULL || build->messages == NULL)
        return false;

    if (build->conversations == build->messages) {
        report_key(build->messages, KEY_CHAT_MESSAGES,
                   "the table has chat-conversations too; use two tables for the chat pair");
        build->conversations = build->messages = NULL;
        return false;
    }
    if (build->conversations->source != build->messages->source) {
        report_key(build->messages, KEY_CHAT_MESSAGES,
                   "the conversations are in table %s; keep both chat tables in one connection",
                   draft_place(build->conversations));
        return false;
    }
    return true;
}

static void fill(struct filling *filling, enum metadata_key key, const struct column *column)
{
    const char **use = &filling->uses[column - filling->draft->columns];
    if (*use != NULL) {
        report_key(filling->draft, key,
                   "column \"%s\" is already used for %s; give each a column of its own",
                   column->db->name, *use);
        filling->is_known = false;
        return;
    }
    *use = metadata_key_name(key);
    if (column_is_computed(column->db)) {
        report_key(filling->draft, key,
                   "column \"%s\" is generated, so tablechat cannot write it; use a plain column",
                   column->db->name);
        filling->is_known = false;
    }
}

static const struct column *read_primary_key(struct filling *filling)
{
    const struct draft *draft = filling->draft;
    struct db_key key = draft->table.db->primary_key;
    const char *fault = key.count == 0 ? "the table has no primary key" : NULL;
    if (key.count > 1)
        fault = "the table has a composite primary key";
    const struct column *column = fault == NULL ? &draft->columns[key.columns[0]] : NULL;
    if (column != NULL && column->db->type != DB_INTEGER)
        fault = build_text(draft->source->build, "primary key \"%s\" is %s", column->db->name,
                           column_type(column->db));
    else if (column != NULL && !column->db->identity)
        fault = build_text(draft->source->build, "the database does not number primary key \"%s\"",
                           column->db->name);
    if (fault != NULL) {
        report_key(draft, filling->opt_in,
                   "%s; the chat is ordered by key, so use a single integer column that the "
                   "database numbers (identity, serial, AUTO_INCREMENT or INTEGER PRIMARY KEY)",
                   fault);
        filling->is_known = false;
        return NULL;
    }
    filling->uses[key.columns[0]] = "the primary key";
    return column;
}

static void fill_scope(struct filling *filling)
{
    const struct draft *draft = filling->draft;
    const struct table *table = &draft->table;
    const struct row_scope *scope = &table->row_scope;
    if (table->tenant_column != NULL)
        fill(filling, KEY_TENANT_FILTER, table->tenant_column);
    if (scope->column != NULL &&
        (scope->column != table->tenant_column || strcmp(scope->claim, "tenant_id") != 0))
        fill(filling, KEY_POLICY_ROW_SCOPE, scope->column);
    if (table->soft_delete != NULL)
        fill(filling, KEY_SOFT_DELETE, table->soft_delete);
    if (table->tenant_shared) {
        report_key(draft, KEY_TENANT_SHARED,
                   "no one may write a shared table, and the chat must write this one; use %s",
                   filling->opt_in == KEY_CHAT_MESSAGES ? "tenant-via" : "tenant-filter");
        filling->is_known = false;
    }
}

/* The checks that both tables share. False if there is no point in going on. */
static bool begin_table(struct filling *filling, const struct column **key_out)
{
    const struct draft *draft = filling->draft;
    const struct db_table *table = draft->table.db;
    common_keys_require_published(draft, filling->opt_in);
    if (table->is_view) {
        report_key(draft, filling->opt_in, "this is a view, which has no key; use a table");
        return false;
    }
    if (!table->can_roll_back)
        report_key(draft, filling->opt_in, CANNOT_ROLL_BACK);
    filling->uses = build_array(draft->source->build, table->column_count, sizeof(char *));
    if (filling->uses == NULL)
        return false;
    filling->is_known = true;
    *key_out = read_primary_key(filling);
    fill_scope(filling);
    return true;
}

static void check_unfilled(const struct filling *filling)
{
    const struct draft *draft = filling->draft;
    if (!filling->is_known || !draft_knows_its_fillers(draft))
        return;
    for (size_t i = 0; i < draft->table.column_count; i++) {
        const struct column *column = &draft->columns[i];
        if (filling->uses[i] != NULL || column->populate != POPULATE_NOTHING)
            continue;
        if (column_needs_value(column->db))
            report_key(draft, filling->opt_in,
                       "column \"%s\" is NOT NULL with no default, and tablechat would never fill "
                       "it; give it a default, allow NULL, or name it in a chat or scope key",
                       column->db->name);
        else if (validation_requires(column) && !column_is_computed(column->db))
            report_column(draft, column, KEY_REQUIRED,
                          "the chat never fills this column, so it could store nothing; remove "
                          "this key");
    }
}

static const struct column *map_column(struct filling *filling, enum metadata_key key)
{
    struct draft *draft = filling->draft;
    if (!draft_has(draft, key)) {
        if (!draft->lost[key])
            report_key(draft, key, "is required with chat-messages; set it to a column's name");
        filling->is_known = false;
        return NULL;
    }
    const struct column *column = column_of_key(draft, key);
    if (column != NULL)
        fill(filling, key, column);
    return column;
}

static void report_type(struct filling *filling, enum metadata_key key, const struct column *column,
                        const char *wanted)
{
    report_key(filling->draft, key, "column \"%s\" is %s; use a %s column", column->db->name,
               column_type(column->db), wanted);
    filling->is_known = false;
}

static const struct column *map_text(struct filling *filling, enum metadata_key key)
{
    const struct column *column = map_column(filling, key);
    if (column == NULL || column->db->type == DB_TEXT)
        return column;
    report_type(filling, key, column, "text");
    return NULL;
}

static const struct column *map_role(struct filling *filling)
{
    const struct column *column = map_text(filling, KEY_CHAT_ROLE);
    size_t needed = strlen(longest_role);
    if (column != NULL && !column_has_room(column->db, needed))
        report_key(filling->draft, KEY_CHAT_ROLE,
                   "column \"%s\" is too short for \"%s\"; widen it to at least %zu characters",
                   column->db->name, longest_role, needed);
    return column;
}

static const struct column *map_created_at(struct filling *filling)
{
    const struct column *column = map_column(filling, KEY_CHAT_CREATED_AT);
    if (column != NULL && !column_holds_moments(column->db))
        report_type(filling, KEY_CHAT_CREATED_AT, column, "date or timestamp");
    return column;
}

static const struct column *map_artifacts(struct filling *filling)
{
    const struct column *column = map_text(filling, KEY_CHAT_ARTIFACTS);
    if (column != NULL && !column->db->nullable)
        report_key(filling->draft, KEY_CHAT_ARTIFACTS,
                   "column \"%s\" is NOT NULL, but most messages have no artifacts; allow NULL",
                   column->db->name);
    return column;
}

static void read_conversations(struct draft *draft, struct chat_pair *chat)
{
    struct filling filling = { .draft = draft, .opt_in = KEY_CHAT_CONVERSATIONS };
    chat->conversations = &draft->table;
    if (!begin_table(&filling, &chat->conversation_id))
        return;
    if (draft_may_have(draft, KEY_CHAT_TITLE))
        chat->title = map_text(&filling, KEY_CHAT_TITLE);
    if (draft_has(draft, KEY_TENANT_VIA)) {
        report_key(
            draft, KEY_TENANT_VIA,
            "a new conversation has no parent row to take its scope from; use tenant-filter");
        filling.is_known = false;
    }
    check_unfilled(&filling);
}

static void read_messages(struct draft *draft, struct chat_pair *chat)
{
    struct filling filling = { .draft = draft, .opt_in = KEY_CHAT_MESSAGES };
    chat->messages = &draft->table;
    if (!begin_table(&filling, &chat->message_id))
        return;
    chat->role = map_role(&filling);
    chat->content = map_text(&filling, KEY_CHAT_CONTENT);
    chat->conversation_fk = map_column(&filling, KEY_CHAT_CONVERSATION_FK);
    chat->created_at = map_created_at(&filling);
    if (draft_may_have(draft, KEY_CHAT_ARTIFACTS))
        chat->artifacts = map_artifacts(&filling);

    const struct link *via = draft->table.tenant_via;
    if (via != NULL && chat->conversation_fk != NULL && via->column != chat->conversation_fk) {
        report_key(draft, KEY_TENANT_VIA,
                   "a new message has no parent but its conversation; set tenant-via to \"%s\"",
                   chat->conversation_fk->db->name);
        filling.is_known = false;
    }
    check_unfilled(&filling);
}

static void check_reference(struct build *build)
{
    const struct chat_pair *chat = &build->chat;
    if (chat->conversation_fk == NULL || chat->conversation_id == NULL)
        return;
    if (chat->conversation_fk == build->messages->parentless_column)
        return; /* reported for tenant-via */
    struct draft_column key = { build->conversations,
                                (size_t)(chat->conversation_id - chat->conversations->columns) };
    joins_find_parent(build->messages, KEY_CHAT_CONVERSATION_FK, chat->conversation_fk, &key);
}

void chat_pair_read(struct build *build)
{
    bool is_pair = find_pair(build);
    if (build->conversations != NULL &&
        !db_dialect_writes(build->conversations->source->catalog->dialect)) {
        report_key(build->conversations, KEY_CHAT_CONVERSATIONS,
                   "the %s dialect only reads; put the chat pair in a connection to SQLite, "
                   "PostgreSQL, MariaDB, MySQL or SQL Server",
                   db_dialect_name(build->conversations->source->catalog->dialect));
        return; /* such a catalog tells too little about keys and defaults to judge the tables */
    }
    if (build->conversations != NULL)
        read_conversations(build->conversations, &build->chat);
    if (build->messages != NULL)
        read_messages(build->messages, &build->chat);
    if (is_pair)
        check_reference(build);
}
