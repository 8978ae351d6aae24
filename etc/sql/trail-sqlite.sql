-- tablechat's history and outbox tables for SQLite, version 1.
-- entity_id, before, after, changed_columns and payload hold JSON.
CREATE TABLE history_log (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    entity          TEXT NOT NULL,
    entity_id       TEXT NOT NULL,
    op              TEXT NOT NULL,
    actor           TEXT NOT NULL,
    changed_at      TIMESTAMP NOT NULL,
    "before"        TEXT,
    "after"         TEXT,
    changed_columns TEXT NOT NULL
);

CREATE TABLE outbox (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    aggregate  TEXT NOT NULL,
    op         TEXT NOT NULL,
    payload    TEXT NOT NULL,
    tenant     TEXT,
    created_at TIMESTAMP NOT NULL
);
