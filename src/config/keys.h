/* The metadata keys of tables and columns, declared once for sections and rule strings alike. */
#ifndef CONFIG_KEYS_H
#define CONFIG_KEYS_H

#include "base/first.h"

enum metadata_key {
    /* Tables and columns */
    KEY_VISIBILITY,
    KEY_DESCRIPTION,
    /* Tables */
    KEY_CHAT_CONVERSATIONS,
    KEY_CHAT_TITLE,
    KEY_CHAT_MESSAGES,
    KEY_CHAT_ROLE,
    KEY_CHAT_CONTENT,
    KEY_CHAT_CONVERSATION_FK,
    KEY_CHAT_CREATED_AT,
    KEY_CHAT_ARTIFACTS,
    KEY_CHAT_CONNECTOR, /* a list */
    KEY_CHAT_TOOL_DESCRIPTION,
    KEY_CHAT_NAME,
    KEY_CHAT_MEDIA_COLUMN,
    KEY_CHAT_MEDIA_CAPTION,
    KEY_CHAT_MEDIA_VISION,
    KEY_CHAT_PLAN_OPERATIONS, /* a list */
    KEY_TENANT_FILTER,
    KEY_TENANT_VIA,
    KEY_TENANT_SHARED,
    KEY_POLICY_ROW_SCOPE,
    KEY_POLICY_ROW_SCOPE_EXEMPT_ROLES, /* a list */
    KEY_POLICY_ACTIONS,                /* a list */
    KEY_POLICY_READ_DENY,              /* a list */
    KEY_POLICY_READ_DENY_EXEMPT_ROLES, /* a list */
    KEY_POLICY_WRITE_DENY,             /* a list */
    KEY_SOFT_DELETE,
    KEY_HISTORY,         /* a list */
    KEY_HISTORY_COLUMNS, /* a list */
    KEY_EMIT_EVENTS,     /* a list */
    KEY_HISTORY_TABLE,
    /* Columns */
    KEY_JOIN,
    KEY_ENCRYPT,
    KEY_KEY_REF,
    KEY_MASK,
    KEY_UNMASK_ROLE,
    KEY_POPULATE,
    KEY_REQUIRED,
    KEY_MIN,
    KEY_MAX,
    KEY_MIN_LENGTH,
    KEY_MAX_LENGTH,
    KEY_PATTERN,
    KEY_COUNT
};

/* The key as people write it, such as "chat-role". */
const char *metadata_key_name(enum metadata_key key);

#endif
