-- tablechat's chat store for MariaDB 10.2.4 and MySQL 8.0 and later, version 1.
-- Earlier servers forget the AUTO_INCREMENT counter on restart, and so can reuse an id.
CREATE TABLE conversations (
    id        BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    tenant_id VARCHAR(255),
    owner     VARCHAR(255) NOT NULL,
    title     TEXT,
    INDEX conversations_by_owner (owner, tenant_id, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE messages (
    id              BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    conversation_id BIGINT NOT NULL,
    role            VARCHAR(16) NOT NULL,
    content         LONGTEXT NOT NULL,
    artifacts       LONGTEXT,
    created_at      DATETIME(6) NOT NULL,
    INDEX messages_by_conversation (conversation_id, created_at, id),
    FOREIGN KEY (conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
