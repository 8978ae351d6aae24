-- tablechat's chat store for SQLite, version 1.
-- AUTOINCREMENT keeps the id of a deleted conversation from naming a new one.
-- Write-ahead logging lets one process read while another writes.
PRAGMA journal_mode = WAL;

CREATE TABLE conversations (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant_id TEXT,
    owner     TEXT NOT NULL,
    title     TEXT
);
CREATE INDEX conversations_by_owner ON conversations (owner, tenant_id, id);

CREATE TABLE messages (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id INTEGER NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    role            TEXT NOT NULL,
    content         TEXT NOT NULL,
    artifacts       TEXT,
    created_at      TIMESTAMP NOT NULL
);
CREATE INDEX messages_by_conversation ON messages (conversation_id, created_at, id);
