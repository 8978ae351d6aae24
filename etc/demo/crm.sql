-- The demo's second database: a sales team's own records, kept apart from the shop.
-- It knows a shop customer by the id as text, lacks some of them, and has prospects who are none.
-- draw() is described in shop-rows.sql.
PRAGMA user_version = 1;

CREATE TABLE accounts (
    id            INTEGER PRIMARY KEY,
    tenant_id     TEXT NOT NULL,
    shop_customer TEXT,
    manager       TEXT NOT NULL,
    tier          TEXT NOT NULL,
    UNIQUE (tenant_id, shop_customer)
);

CREATE TABLE tickets (
    id         INTEGER PRIMARY KEY,
    account_id INTEGER NOT NULL REFERENCES accounts (id),
    opened_on  DATE NOT NULL,
    topic      TEXT NOT NULL
);
CREATE INDEX tickets_by_account ON tickets (account_id);

-- The shop's customers are 1 to 48 in one tenant and 49 to 96 in the other. The rest are prospects.
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 104)
INSERT INTO accounts (id, tenant_id, shop_customer, manager, tier)
SELECT 500 + n,
       CASE WHEN n <= 48 OR n > 100 THEN 'coffee' ELSE 'garden' END,
       CASE WHEN n <= 96 THEN CAST(n AS TEXT) END,
       CASE draw(4, 'manager', n)
           WHEN 0 THEN 'Amara' WHEN 1 THEN 'Bruno' WHEN 2 THEN 'Chen' ELSE 'Dagny' END,
       CASE WHEN n > 96 THEN 'prospect' ELSE
           CASE draw(5, 'tier', n) WHEN 0 THEN 'gold' WHEN 1 THEN 'silver' ELSE 'standard' END END
FROM numbers
WHERE n % 16 <> 0;

WITH RECURSIVE chances (c) AS (SELECT 1 UNION ALL SELECT c + 1 FROM chances WHERE c < 8)
INSERT INTO tickets (account_id, opened_on, topic)
SELECT a.id, date('now', 'localtime', (-1 - draw(180, 'day', a.id, c)) || ' days'),
       CASE draw(4, 'topic', a.id, c)
           WHEN 0 THEN 'delivery' WHEN 1 THEN 'invoice' WHEN 2 THEN 'quality' ELSE 'pricing' END
FROM accounts a, chances
WHERE draw(3, 'ticket', a.id, c) = 0
ORDER BY 2, 1, c;
