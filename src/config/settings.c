#include "config/settings.h"

#include "config/config.h"
#include "config/values.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#define TOP(field) .places = IN_TOP, .offset = offsetof(struct config, field)
#define MODEL(field) .places = IN_MODEL, .offset = offsetof(struct config_model, field)
#define AUTH(field) .places = IN_AUTH, .offset = offsetof(struct config_auth, field)
#define USER(field) .places = IN_USER, .offset = offsetof(struct config_user, field)
#define CHAT(field) .places = IN_CHAT, .offset = offsetof(struct config_chat, field)
#define SQL(field) .places = IN_SQL, .offset = offsetof(struct config_sql, field)
#define CONNECTION(field)                                                                          \
    .places = IN_CONNECTION, .offset = offsetof(struct config_connection, field)
#define JOIN(field) .places = IN_JOIN, .offset = offsetof(struct config_join, field)
#define METRIC(field) .places = IN_METRIC, .offset = offsetof(struct config_metric, field)
#define SYNONYM(field) .places = IN_SYNONYM, .offset = offsetof(struct config_synonym, field)
#define GOLDEN(field) .places = IN_GOLDEN, .offset = offsetof(struct config_golden, field)
#define STITCH(field) .places = IN_STITCH, .offset = offsetof(struct config_stitch, field)
#define CHILD(field) .places = IN_CHILD, .offset = offsetof(struct config_child, field)
#define SLACK(field) .places = IN_SLACK, .offset = offsetof(struct config_slack, field)
#define KEY(field) .places = IN_KEY, .offset = offsetof(struct config_key, field)
#define PLUGIN(field) .places = IN_PLUGIN, .offset = offsetof(struct config_plugin, field)

#define METADATA(where) .places = (where), .kind = SETTING_METADATA
#define NUMBER(usual, low, high)                                                                   \
    .kind = SETTING_NUMBER, .fallback = #usual, .min = (low), .max = (high)
#define ENUM(names) .kind = SETTING_ENUM, .choices = (names)
#define CHOICE(names) .kind = SETTING_CHOICE, .choices = (names)
#define SECTION(inside) .kind = SETTING_SECTION, .opens = (inside)
#define TITLED(inside) SECTION(inside), .is_titled = true
#define ITEMS(type, owner, count)                                                                  \
    .item_size = sizeof(struct type), .count_offset = offsetof(struct owner, count)

static const char *const log_levels[] = { "debug", "info", "warning", "error", NULL };
static const char *const providers[] = { "anthropic", "openai", "golden", NULL };
static const char *const key_headers[] = { "authorization", "api-key", NULL };
static const char *const limit_fields[] = { "max_tokens", "max_completion_tokens", NULL };
static const char *const auth_modes[] = { "remote-user", "none", "jwt", NULL };
static const char *const approvals[] = { "none", "required", NULL };
static const char *const dialects[] = { "sqlite",    "postgresql", "mariadb", "mysql",
                                        "sqlserver", "generic",    NULL };
static const char *const cardinalities[] = { "many-to-one", "one-to-many", "one-to-one",
                                             "many-to-many", NULL };

const struct setting settings[] = {
    [KEY_VISIBILITY] = { "visibility", METADATA(IN_TABLE | IN_COLUMN) },
    [KEY_DESCRIPTION] = { "description", METADATA(IN_TABLE | IN_COLUMN), .is_prose = true },
    [KEY_CHAT_CONVERSATIONS] = { "chat-conversations", METADATA(IN_TABLE) },
    [KEY_CHAT_TITLE] = { "chat-title", METADATA(IN_TABLE) },
    [KEY_CHAT_MESSAGES] = { "chat-messages", METADATA(IN_TABLE) },
    [KEY_CHAT_ROLE] = { "chat-role", METADATA(IN_TABLE) },
    [KEY_CHAT_CONTENT] = { "chat-content", METADATA(IN_TABLE) },
    [KEY_CHAT_CONVERSATION_FK] = { "chat-conversation-fk", METADATA(IN_TABLE) },
    [KEY_CHAT_CREATED_AT] = { "chat-created-at", METADATA(IN_TABLE) },
    [KEY_CHAT_ARTIFACTS] = { "chat-artifacts", METADATA(IN_TABLE) },
    [KEY_CHAT_CONNECTOR] = { "chat-connector", METADATA(IN_TABLE), .is_list = true },
    [KEY_CHAT_TOOL_DESCRIPTION] = { "chat-tool-description", METADATA(IN_TABLE), .is_prose = true },
    [KEY_CHAT_NAME] = { "chat-name", METADATA(IN_TABLE) },
    [KEY_CHAT_MEDIA_COLUMN] = { "chat-media-column", METADATA(IN_TABLE) },
    [KEY_CHAT_MEDIA_CAPTION] = { "chat-media-caption", METADATA(IN_TABLE) },
    [KEY_CHAT_MEDIA_VISION] = { "chat-media-vision", METADATA(IN_TABLE) },
    [KEY_CHAT_PLAN_OPERATIONS] = { "chat-plan-operations", METADATA(IN_TABLE), .is_list = true },
    [KEY_TENANT_FILTER] = { "tenant-filter", METADATA(IN_TABLE) },
    [KEY_TENANT_VIA] = { "tenant-via", METADATA(IN_TABLE) },
    [KEY_TENANT_SHARED] = { "tenant-shared", METADATA(IN_TABLE) },
    [KEY_POLICY_ROW_SCOPE] = { "policy-row-scope", METADATA(IN_TABLE) },
    [KEY_POLICY_ROW_SCOPE_EXEMPT_ROLES] = { "policy-row-scope-exempt-roles", METADATA(IN_TABLE),
                                            .is_list = true },
    [KEY_POLICY_ACTIONS] = { "policy-actions", METADATA(IN_TABLE), .is_list = true },
    [KEY_POLICY_READ_DENY] = { "policy-read-deny", METADATA(IN_TABLE), .is_list = true },
    [KEY_POLICY_READ_DENY_EXEMPT_ROLES] = { "policy-read-deny-exempt-roles", METADATA(IN_TABLE),
                                            .is_list = true },
    [KEY_POLICY_WRITE_DENY] = { "policy-write-deny", METADATA(IN_TABLE), .is_list = true },
    [KEY_SOFT_DELETE] = { "soft-delete", METADATA(IN_TABLE) },
    [KEY_HISTORY] = { "history", METADATA(IN_TABLE), .is_list = true },
    [KEY_HISTORY_COLUMNS] = { "history-columns", METADATA(IN_TABLE), .is_list = true },
    [KEY_EMIT_EVENTS] = { "emit-events", METADATA(IN_TABLE), .is_list = true },
    [KEY_HISTORY_TABLE] = { "history-table", METADATA(IN_TABLE) },
    [KEY_JOIN] = { "join", METADATA(IN_COLUMN) },
    [KEY_ENCRYPT] = { "encrypt", METADATA(IN_COLUMN) },
    [KEY_KEY_REF] = { "key-ref", METADATA(IN_COLUMN) },
    [KEY_MASK] = { "mask", METADATA(IN_COLUMN) },
    [KEY_UNMASK_ROLE] = { "unmask-role", METADATA(IN_COLUMN) },
    [KEY_POPULATE] = { "populate", METADATA(IN_COLUMN) },
    [KEY_REQUIRED] = { "required", METADATA(IN_COLUMN) },
    [KEY_MIN] = { "min", METADATA(IN_COLUMN) },
    [KEY_MAX] = { "max", METADATA(IN_COLUMN) },
    [KEY_MIN_LENGTH] = { "min-length", METADATA(IN_COLUMN) },
    [KEY_MAX_LENGTH] = { "max-length", METADATA(IN_COLUMN) },
    [KEY_PATTERN] = { "pattern", METADATA(IN_COLUMN) },

    [KEY_COUNT] = { "include", .places = ~0U, .kind = SETTING_INCLUDE },

    { "state-dir", TOP(state_dir), .kind = SETTING_PATH,
      .fallback = LOCALSTATEDIR "/lib/tablechat" },
    { "mount", TOP(mount), .check = value_check_mount },
    { "log-file", TOP(log_file), .kind = SETTING_PATH },
    { "log-level", TOP(log_level), ENUM(log_levels), .fallback = "info" },
    { "time-zone", TOP(time_zone), .check = value_check_zone },

    { "model", TOP(model), SECTION(IN_MODEL) },
    { "provider", MODEL(provider), CHOICE(providers), .fallback = "anthropic" },
    { "name", MODEL(name), .fallback = "claude-opus-5-6" },
    { "base-url", MODEL(base_url), .check = value_check_url, .fallback = ANTHROPIC_URL },
    { "api-key", MODEL(api_key), .kind = SETTING_SECRET, .check = value_check_header },
    { "api-version", MODEL(api_version), .check = value_check_word },
    { "ca-file", MODEL(ca_file), .kind = SETTING_PATH, .check = value_check_readable },
    { "max-tokens", MODEL(max_tokens), NUMBER(16000, 1, 1000000) },
    { "context-tokens", MODEL(context_tokens), NUMBER(200000, 100, 100000000) },
    { "timeout", MODEL(timeout), NUMBER(120, 1, 3600) },
    { "time-limit", MODEL(time_limit), NUMBER(3600, 1, 86400) },
    { "api-key-header", MODEL(api_key_header), CHOICE(key_headers), .fallback = "authorization" },
    { "max-tokens-field", MODEL(max_tokens_field), CHOICE(limit_fields) },
    { "reasoning-effort", MODEL(reasoning_effort), .check = value_check_word },
    { "stream-usage", MODEL(stream_usage), .kind = SETTING_FLAG, .fallback = "true" },

    { "auth", TOP(auth), SECTION(IN_AUTH) },
    { "mode", AUTH(mode), ENUM(auth_modes), .required = "auth { mode = remote-user }" },
    { "tenant-variable", AUTH(tenant_variable), .check = value_check_variable },
    { "roles-variable", AUTH(roles_variable), .check = value_check_variable },
    { "require-roles", AUTH(require_roles), .is_list = true },
    { "allowed-origins", AUTH(allowed_origins), .is_list = true, .check = value_check_origin },
    { "login-url", AUTH(login_url), .check = value_check_link },
    { "jwt-secret", AUTH(jwt.secret), .kind = SETTING_SECRET },
    { "jwt-public-key-file", AUTH(jwt.public_key_file), .kind = SETTING_PATH },
    { "jwks-url", AUTH(jwt.jwks_url), .check = value_check_secure_url },
    { "jwks-ca-file", AUTH(jwt.jwks_ca_file), .kind = SETTING_PATH, .check = value_check_readable },
    { "jwt-cookie", AUTH(jwt.cookie), .check = value_check_word },
    { "issuer", AUTH(jwt.issuer) },
    { "audience", AUTH(jwt.audience) },
    { "tenant-claim", AUTH(jwt.tenant_claim), .fallback = "tenant_id" },
    { "roles-claim", AUTH(jwt.roles_claim), .fallback = "roles" },

    { "user", AUTH(users), TITLED(IN_USER), ITEMS(config_user, config_auth, user_count),
      .title_keeps_case = true },
    { "tenant", USER(tenant) },
    { "roles", USER(roles), .is_list = true },
    { "slack-id", USER(slack_id), .check = value_check_slack_user },

    { "chat", TOP(chat), SECTION(IN_CHAT) },
    { "system-prompt", CHAT(system_prompt), .is_prose = true },
    { "history-limit", CHAT(history_limit), NUMBER(50, 1, 10000) },
    { "max-tool-iterations", CHAT(max_tool_iterations), NUMBER(8, 1, 100) },
    { "explore-row-cap", CHAT(explore_row_cap), NUMBER(50, 1, 10000) },
    { "explore-payload-char-cap", CHAT(explore_payload_char_cap), NUMBER(20000, 100, 10000000) },
    { "plan-row-cap", CHAT(plan_row_cap), NUMBER(20, 1, 1000) },
    { "plan-confirmation-timeout", CHAT(plan_confirmation_timeout), NUMBER(300, 1, 86400) },
    { "media-vision-byte-cap", CHAT(media_vision_byte_cap), NUMBER(3500000, 1, 20000000) },
    { "max-streams", CHAT(max_streams), NUMBER(32, 1, 10000) },
    { "max-streams-per-user", CHAT(max_streams_per_user), NUMBER(8, 1, 10000) },
    { "heartbeat", CHAT(heartbeat), NUMBER(10, 1, 3600) },
    { "client-timeout", CHAT(client_timeout), NUMBER(120, 1, 3600) },
    { "drain-timeout", CHAT(drain_timeout), NUMBER(30, 0, 86400) },
    { "daily-turn-cap", CHAT(daily_turn_cap), NUMBER(0, 0, 1000000000) },
    { "shared-conversations", CHAT(shared_conversations), .kind = SETTING_FLAG },

    { "sql", TOP(sql), SECTION(IN_SQL) },
    { "approval", SQL(approval), ENUM(approvals), .fallback = "none" },
    { "row-cap", SQL(row_cap), NUMBER(1000, 1, 100000) },
    { "export-row-cap", SQL(export_row_cap), NUMBER(100000, 1, 10000000) },
    { "timeout", SQL(timeout), NUMBER(30, 1, 3600) },

    { "connection", TOP(connections), TITLED(IN_CONNECTION),
      ITEMS(config_connection, config, connection_count),
      .required = "connection \"shop\" { odbc = \"DSN=shop\" }" },
    { "odbc", CONNECTION(odbc), .kind = SETTING_SECRET, .required = "odbc = \"DSN=shop\"" },
    { "description", CONNECTION(description), .is_prose = true },
    { "dialect", CONNECTION(dialect), CHOICE(dialects) },
    { "history-table", CONNECTION(history_table) },
    { "outbox-table", CONNECTION(outbox_table) },
    { "pool-size", CONNECTION(pool_size), NUMBER(8, 1, 1000) },
    { "functions", CONNECTION(functions), .is_list = true, .check = value_check_function },
    { "read-only-account", CONNECTION(read_only_account), .kind = SETTING_FLAG },
    { "metadata", METADATA(IN_CONNECTION), .is_list = true, .is_prose = true },
    { "table", .places = IN_CONNECTION, TITLED(IN_TABLE) },
    { "column", .places = IN_TABLE, TITLED(IN_COLUMN) },

    { "join", CONNECTION(joins), TITLED(IN_JOIN),
      ITEMS(config_join, config_connection, join_count) },
    { "from", JOIN(from), .is_list = true, .check = value_check_column,
      .required = "from = orders.customer_id" },
    { "to", JOIN(to), .is_list = true, .check = value_check_column,
      .required = "to = customers.id" },
    { "cardinality", JOIN(cardinality), ENUM(cardinalities), .fallback = "many-to-one" },

    { "metric", CONNECTION(metrics), TITLED(IN_METRIC),
      ITEMS(config_metric, config_connection, metric_count) },
    { "table", METRIC(table), .required = "table = orders" },
    { "sql", METRIC(sql), .is_prose = true, .required = "sql = 'SUM(orders.total)'" },
    { "description", METRIC(description), .is_prose = true },

    { "synonym", CONNECTION(synonyms), TITLED(IN_SYNONYM),
      ITEMS(config_synonym, config_connection, synonym_count) },
    { "means", SYNONYM(means), .is_list = true, .required = "means = {net_revenue}" },

    { "golden", CONNECTION(goldens), TITLED(IN_GOLDEN),
      ITEMS(config_golden, config_connection, golden_count) },
    { "sql", GOLDEN(sql), .is_prose = true, .required = "sql = 'SELECT COUNT(*) FROM orders'" },

    { "stitch", TOP(stitch), SECTION(IN_STITCH) },
    { "name", STITCH(name) },
    { "description", STITCH(description), .is_prose = true },
    { "keys-file", STITCH(keys_file), .kind = SETTING_PATH },
    { "part-row-cap", STITCH(part_row_cap), NUMBER(100000, 1, 10000000) },
    { "part-byte-cap", STITCH(part_byte_cap), NUMBER(33554432, 1000, 1073741824) },

    { "child", STITCH(children), TITLED(IN_CHILD),
      ITEMS(config_child, config_stitch, child_count) },
    { "role", CHILD(role), .is_prose = true },
    { "use-when", CHILD(use_when), .is_prose = true },

    { "slack", TOP(slack), SECTION(IN_SLACK) },
    { "signing-secret", SLACK(signing_secret), .kind = SETTING_SECRET,
      .check = value_check_header },
    { "bot-token", SLACK(bot_token), .kind = SETTING_SECRET, .check = value_check_header },
    { "channels", SLACK(channels), .is_list = true, .check = value_check_slack_channel },
    { "base-url", SLACK(base_url), .check = value_check_url, .fallback = "https://slack.com/api" },
    { "program", SLACK(program), .kind = SETTING_PATH },

    { "key", TOP(keys), TITLED(IN_KEY), ITEMS(config_key, config, key_count) },
    { "secret", KEY(secret_text), .kind = SETTING_SECRET,
      .required =
          "secret-file = \"pii.key\", for a file that holds the output of tablechat keygen" },

    { "plugin", TOP(plugins), TITLED(IN_PLUGIN), ITEMS(config_plugin, config, plugin_count) },
    { "path", PLUGIN(path), .kind = SETTING_PATH, .required = "path = \"weather.so\"" },
};
const size_t setting_count = COUNT_OF(settings);

static_assert(COUNT_OF(settings) <= SETTINGS_MAX, "raise SETTINGS_MAX");
static_assert(sizeof(enum auth_mode) == sizeof(int), "SETTING_ENUM stores an int");

const char *metadata_key_name(enum metadata_key key)
{
    return settings[key].name;
}

const char *config_cardinality_name(enum cardinality cardinality)
{
    return cardinalities[cardinality];
}

bool config_cardinality_named(const char *name, enum cardinality *cardinality_out)
{
    for (*cardinality_out = 0; cardinalities[*cardinality_out] != NULL; ++*cardinality_out)
        if (text_same_nocase(cardinalities[*cardinality_out], name))
            return true;
    return false;
}

static bool is_file_form(const struct setting *setting, const char *name)
{
    size_t size = strlen(setting->name);
    return strncasecmp(name, setting->name, size) == 0 && text_same_nocase(name + size, "-file");
}

const struct setting *setting_find(unsigned places, const char *name)
{
    for (const struct setting *row = settings; row < settings + setting_count; row++) {
        if ((row->places & places) == 0)
            continue;
        if (text_same_nocase(row->name, name) ||
            (row->kind == SETTING_SECRET && is_file_form(row, name)))
            return row;
    }
    return NULL;
}

static const char *nearest_name(struct arena *arena, enum place place, const char *name)
{
    struct text_nearest nearest = { .typed = name };
    for (const struct setting *row = settings; row < settings + setting_count; row++) {
        if ((row->places & place) == 0)
            continue;
        text_nearest_offer(&nearest, row->name);
        const char *file_form =
            row->kind == SETTING_SECRET ? arena_printf(arena, "%s-file", row->name) : NULL;
        if (file_form != NULL)
            text_nearest_offer(&nearest, file_form);
    }
    return nearest.best;
}

const struct setting *setting_meant(struct arena *arena, enum place place, const char *name)
{
    bool is_known = setting_find(~0U, name) != NULL;
    const char *nearest = is_known ? NULL : nearest_name(arena, place, name);
    return nearest != NULL ? setting_find(place, nearest) : NULL;
}

static const char *explain_misplaced(struct arena *arena, const struct setting *setting)
{
    bool is_section = setting->kind == SETTING_SECTION;
    for (const struct setting *row = settings; row < settings + setting_count; row++)
        if ((row->opens & setting->places) != 0)
            return arena_printf(arena, "%s is a %s of %s { }; move it there%s", setting->name,
                                is_section ? "section" : "key", row->name,
                                is_section ? ", or add the } that is missing above it" : "");
    return arena_printf(arena,
                        "%s does not belong here; move it out of every section, or add the } "
                        "that is missing above it",
                        setting->name);
}

const char *setting_explain_absence(struct arena *arena, enum place place, const char *name)
{
    const struct setting *elsewhere = setting_find(~0U, name);
    if (elsewhere != NULL)
        return explain_misplaced(arena, elsewhere);
    const char *nearest = nearest_name(arena, place, name);
    if (nearest != NULL)
        return arena_printf(arena, "unknown key %s; did you mean %s?", name, nearest);
    return arena_printf(arena, "unknown key %s; remove it, or find its name in %s", name,
                        (place & (IN_TABLE | IN_COLUMN)) != 0 ? "tables.md" : "configuration.md");
}
