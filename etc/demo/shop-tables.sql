-- The demo shop: two wholesalers, "coffee" and "garden", that share one set of tables.
PRAGMA user_version = 1;

CREATE TABLE regions (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    tax_percent INTEGER NOT NULL
);

CREATE TABLE customers (
    id        INTEGER PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    name      TEXT NOT NULL,
    kind      TEXT NOT NULL,
    region_id INTEGER NOT NULL REFERENCES regions (id),
    joined_on DATE NOT NULL,
    UNIQUE (tenant_id, name)
);

CREATE TABLE products (
    id        INTEGER PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    name      TEXT NOT NULL,
    category  TEXT NOT NULL,
    price     DECIMAL(10, 2) NOT NULL,
    cost      DECIMAL(10, 2) NOT NULL,
    picture   BLOB,
    UNIQUE (tenant_id, name)
);

CREATE TABLE orders (
    id          INTEGER PRIMARY KEY,
    tenant_id   TEXT NOT NULL,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    placed_at   TIMESTAMP NOT NULL,
    status      TEXT NOT NULL,
    subtotal    DECIMAL(10, 2) NOT NULL,
    tax         DECIMAL(10, 2) NOT NULL,
    total       DECIMAL(10, 2) NOT NULL
);
CREATE INDEX orders_by_time ON orders (tenant_id, placed_at);
CREATE INDEX orders_by_customer ON orders (customer_id);

CREATE TABLE order_lines (
    id         INTEGER PRIMARY KEY,
    order_id   INTEGER NOT NULL REFERENCES orders (id),
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity   INTEGER NOT NULL,
    unit_price DECIMAL(10, 2) NOT NULL,
    amount     DECIMAL(10, 2) NOT NULL,
    tax        DECIMAL(10, 2) NOT NULL
);
CREATE INDEX order_lines_by_order ON order_lines (order_id);
CREATE INDEX order_lines_by_product ON order_lines (product_id);

CREATE TABLE refunds (
    id            INTEGER PRIMARY KEY,
    order_line_id INTEGER NOT NULL UNIQUE REFERENCES order_lines (id),
    refunded_on   DATE NOT NULL,
    reason        TEXT NOT NULL,
    amount        DECIMAL(10, 2) NOT NULL,
    tax           DECIMAL(10, 2) NOT NULL
);

CREATE TABLE monthly_sales (
    tenant_id   TEXT NOT NULL,
    month_start DATE NOT NULL,
    order_count INTEGER NOT NULL,
    sales       DECIMAL(12, 2) NOT NULL,
    tax         DECIMAL(12, 2) NOT NULL,
    refunded    DECIMAL(12, 2) NOT NULL,
    PRIMARY KEY (tenant_id, month_start)
);

-- The one table that the model may propose changes to.
CREATE TABLE restock_requests (
    id         INTEGER PRIMARY KEY,
    tenant_id  TEXT NOT NULL,
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity   INTEGER NOT NULL,
    needed_by  DATE,
    status     TEXT NOT NULL DEFAULT 'open',
    note       TEXT,
    created_at TIMESTAMP NOT NULL,
    created_by TEXT NOT NULL,
    updated_at TIMESTAMP,
    updated_by TEXT,
    deleted_at TIMESTAMP
);
