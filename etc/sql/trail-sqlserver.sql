-- tablechat's history and outbox tables for SQL Server 2012 and later, version 1.
-- This file has not been run against a real server.
-- entity_id, before, after, changed_columns and payload hold JSON.
CREATE TABLE history_log (
    id              BIGINT IDENTITY(1, 1) PRIMARY KEY,
    entity          NVARCHAR(255) NOT NULL,
    entity_id       NVARCHAR(MAX) NOT NULL,
    op              NVARCHAR(255) NOT NULL,
    actor           NVARCHAR(255) NOT NULL,
    changed_at      DATETIME2(6) NOT NULL,
    before          NVARCHAR(MAX) NULL,
    after           NVARCHAR(MAX) NULL,
    changed_columns NVARCHAR(MAX) NOT NULL
);

CREATE TABLE outbox (
    id         BIGINT IDENTITY(1, 1) PRIMARY KEY,
    aggregate  NVARCHAR(255) NOT NULL,
    op         NVARCHAR(255) NOT NULL,
    payload    NVARCHAR(MAX) NOT NULL,
    tenant     NVARCHAR(255) NULL,
    created_at DATETIME2(6) NOT NULL
);
