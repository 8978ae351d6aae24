-- tablechat's chat store for SQL Server 2012 and later, version 1.
-- This file has not been run against a real server.
CREATE TABLE conversations (
    id        BIGINT IDENTITY(1, 1) PRIMARY KEY,
    tenant_id NVARCHAR(255) COLLATE Latin1_General_100_BIN2 NULL,
    owner     NVARCHAR(255) COLLATE Latin1_General_100_BIN2 NOT NULL,
    title     NVARCHAR(MAX) NULL
);
CREATE INDEX conversations_by_owner ON conversations (owner, id) INCLUDE (tenant_id);

CREATE TABLE messages (
    id              BIGINT IDENTITY(1, 1) PRIMARY KEY,
    conversation_id BIGINT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    role            NVARCHAR(16) NOT NULL,
    content         NVARCHAR(MAX) NOT NULL,
    artifacts       NVARCHAR(MAX) NULL,
    created_at      DATETIME2(6) NOT NULL
);
CREATE INDEX messages_by_conversation ON messages (conversation_id, created_at, id);
