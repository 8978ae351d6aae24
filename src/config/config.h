/* The configuration file, read and checked as far as that needs no database.
 * The loading arena owns every field. After loading nothing changes, so any thread may read it. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "base/log.h"
#include "base/problems.h"
#include "base/text.h"
#include "base/watch.h"
#include "config/rule.h"

struct config_model {
    const char *provider;
    bool in_use;    /* false for the golden provider, which needs none of what follows */
    bool fell_back; /* to that provider, for want of a key and a model section */
    const char *name;
    const char *base_url;     /* with no trailing slash */
    const char *api_key;      /* from the file or the environment; NULL if neither has one */
    bool api_key_missing;     /* there is no key, and base-url is the provider's own */
    const char *key_variable; /* where in the environment a key is looked for */
    const char *api_version;  /* NULL for the provider's default */
    const char *ca_file;      /* NULL for the system's certificates */
    int max_tokens;
    int context_tokens;
    int timeout;    /* seconds of silence */
    int time_limit; /* seconds for one request */

    /* For openai alone */
    const char *api_key_header;   /* "authorization" or "api-key" */
    const char *max_tokens_field; /* its name in a request */
    const char *reasoning_effort; /* or NULL */
    bool stream_usage;
};

struct config_user {
    const char *name;
    const char *tenant; /* or NULL */
    struct strings roles;
    const char *slack_id; /* or NULL; no two users share one */
};

enum auth_mode { AUTH_REMOTE_USER, AUTH_NONE, AUTH_JWT };

enum { CONFIG_ORIGINS_SIZE = 1500 }; /* bytes in all of allowed-origins, with a space for each */

/* All but the two claims may be NULL. With AUTH_JWT, exactly one of `key` and `jwks_url` is set. */
struct config_jwt {
    const char *secret, *public_key_file;
    const struct signature_key *key; /* from either of those */
    const char *jwks_url, *jwks_ca_file;
    const char *cookie;
    const char *issuer, *audience;
    const char *tenant_claim, *roles_claim; /* names or dotted paths */
};

struct config_auth {
    enum auth_mode mode;
    const struct config_user *users;
    size_t user_count;
    const char *tenant_variable, *roles_variable; /* or NULL; never HTTP_* */
    struct strings require_roles;                 /* any one of them admits */
    struct strings allowed_origins;               /* scheme://host[:port], in lower case */
    const char *login_url;                        /* or NULL */
    struct config_jwt jwt;
};

struct config_chat {
    const char *system_prompt; /* or NULL */
    int history_limit;
    int max_tool_iterations;
    int explore_row_cap;
    int explore_payload_char_cap;
    int plan_row_cap;
    int plan_confirmation_timeout; /* seconds */
    int media_vision_byte_cap;
    int max_streams;
    int max_streams_per_user;
    int heartbeat;      /* seconds */
    int client_timeout; /* seconds */
    int drain_timeout;  /* seconds */
    int daily_turn_cap; /* 0 for none */
    bool shared_conversations;
};

enum approval_mode { APPROVAL_NONE, APPROVAL_REQUIRED };

struct config_sql {
    int timeout; /* seconds, for every statement */
    int row_cap;
    int export_row_cap;
    enum approval_mode approval;
    bool needs_approval; /* approval is APPROVAL_REQUIRED */
};

enum cardinality { MANY_TO_ONE, ONE_TO_MANY, ONE_TO_ONE, MANY_TO_MANY };

/* Whether no value repeats on the `from` side of a join, and on its `to` side. */
static inline bool cardinality_is_from_one(enum cardinality cardinality)
{
    return cardinality == ONE_TO_MANY || cardinality == ONE_TO_ONE;
}

static inline bool cardinality_is_to_one(enum cardinality cardinality)
{
    return cardinality == MANY_TO_ONE || cardinality == ONE_TO_ONE;
}

struct config_join {
    const char *name;
    const char *origin;      /* for messages, such as: join "order_customer" */
    struct strings from, to; /* [schema.]table.column, as many on each side */
    enum cardinality cardinality;
};

/* In these three, a required key is NULL or empty if a fault was reported. */
struct config_metric {
    const char *name;
    const char *table;
    const char *sql;
    const char *description; /* or NULL */
};

struct config_synonym {
    const char *term;
    struct strings means;
};

struct config_golden {
    const char *question;
    const char *sql;
};

struct config_connection {
    const char *name;
    const char *odbc;        /* a secret */
    const char *description; /* this and the next three may be NULL */
    const char *dialect;
    const char *history_table;
    const char *outbox_table;
    int pool_size;
    const struct rule *rules; /* in the order to apply them: rule strings, then sections */
    size_t rule_count;
    const struct config_join *joins;
    size_t join_count;
    const struct config_metric *metrics;
    size_t metric_count;
    const struct config_synonym *synonyms;
    size_t synonym_count;
    const struct config_golden *goldens;
    size_t golden_count;
    struct strings functions; /* each a plain name, or schema.name */
    bool read_only_account;
};

struct config_key {
    const char *name;
    const char *secret_text;     /* in base64 */
    const unsigned char *secret; /* CRYPTO_KEY_SIZE bytes; NULL if a fault was reported */
};

struct config_plugin {
    const char *name;
    const char *path;
};

struct config_child {
    const char *name;
    const char *role, *use_when; /* or NULL */
};

struct config_stitch {
    bool is_present;
    const char *name, *description; /* or NULL */
    const char *keys_file;          /* which need not exist */
    int part_row_cap;
    int part_byte_cap;
    const struct config_child *children;
    size_t child_count;
};

struct config_slack {
    bool is_present;
    const char *signing_secret, *bot_token;
    struct strings channels; /* ids */
    const char *base_url;    /* with no trailing slash */
    const char *program;     /* the admin command */
};

struct config {
    const char *path;      /* absolute, as are all paths below */
    const char *folder;    /* where relative paths start */
    const char *digest;    /* changes when any file that was read changes */
    const char *state_dir; /* not yet created */
    const char *mount;     /* NULL, or a path with no trailing slash; "" for the root */
    const char *time_zone; /* a name in the system's zone database; NULL for the system's own */
    const char *log_file;  /* NULL for standard error */
    enum log_level log_level;
    struct config_model model;
    struct config_auth auth;
    struct config_chat chat;
    struct config_sql sql;
    struct config_stitch stitch;
    struct config_slack slack;
    const struct config_connection *connections;
    size_t connection_count;
    const struct config_key *keys;
    size_t key_count;
    const struct config_plugin *plugins;
    size_t plugin_count;
};

/* `named` if it is not NULL, else TABLECHAT_CONFIG, else tablechat.conf in sysconfdir. */
const char *config_locate(const char *named);

/* Adds every problem that it finds. Returns NULL if the file could not be understood. Otherwise
 * the result is complete, with defaults in place of bad values, so that the caller can look for
 * further problems; it may be served only if problems->errors is 0.
 * libconfuse keeps global state, so call this from one thread at a time. */
const struct config *config_load(struct arena *arena, const char *path, struct problems *problems);

/* The same, and adds to `watch`, unless it is NULL, each file that decides the outcome. */
const struct config *config_load_watched(struct arena *arena, const char *path, struct watch *watch,
                                         struct problems *problems);

/* Reads a file that holds only `golden` sections, by the same rules and in one thread at a time.
 * The arena owns them. False if it added an error, as it does if there are none. */
MUST_CHECK bool config_load_questions(struct arena *arena, const char *path,
                                      const struct config_golden **questions_out, size_t *count_out,
                                      struct problems *problems);

/* As the file spells it, such as "many-to-one". */
const char *config_cardinality_name(enum cardinality cardinality);
MUST_CHECK bool config_cardinality_named(const char *name, enum cardinality *cardinality_out);

/* The `user` section of exactly that name, or NULL. */
const struct config_user *config_find_user(const struct config *config, const char *name);

/* The `user` section with that slack-id, or NULL. */
const struct config_user *config_find_slack_user(const struct config *config, const char *id);

#endif
