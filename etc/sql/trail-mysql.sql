-- tablechat's history and outbox tables for MariaDB 10.2.4 and MySQL 8.0 and later, version 1.
-- entity_id, before, after, changed_columns and payload hold JSON.
CREATE TABLE history_log (
    id              BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    entity          VARCHAR(255) NOT NULL,
    entity_id       LONGTEXT NOT NULL,
    op              VARCHAR(255) NOT NULL,
    actor           VARCHAR(255) NOT NULL,
    changed_at      DATETIME(6) NOT NULL,
    `before`        LONGTEXT,
    `after`         LONGTEXT,
    changed_columns LONGTEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE outbox (
    id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    aggregate  VARCHAR(255) NOT NULL,
    op         VARCHAR(255) NOT NULL,
    payload    LONGTEXT NOT NULL,
    tenant     VARCHAR(255),
    created_at DATETIME(6) NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
