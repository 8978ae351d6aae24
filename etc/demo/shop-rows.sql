-- Fills the shop for the two years that end today.
--
-- draw(N, KEY...) comes from tablechat. It gives a number from 0 to N - 1 that depends only on a
-- fixed seed and the keys, so the rows are the same in whatever order SQLite works them out.
-- Money stays in whole cents until it is stored.

INSERT INTO products (id, tenant_id, name, category, price, cost)
SELECT s.id, t.name, s.name, s.category, s.price / 100.0, s.cost / 100.0
FROM stock s JOIN tenants t ON t.id = s.tenant;

CREATE TEMP TABLE days (n INTEGER PRIMARY KEY, day, month, weekend);
WITH RECURSIVE calendar (n, day) AS (
    SELECT 0, date('now', 'localtime', '-730 days')
    UNION ALL
    SELECT n + 1, date(day, '+1 day') FROM calendar WHERE n < 730
)
INSERT INTO days
SELECT n, day, CAST(strftime('%m', day) AS INTEGER), strftime('%w', day) IN ('0', '6')
FROM calendar;

-- Each tenant has 48 customers, numbered as they join: one every 25 days, 20 before day 0.
INSERT INTO customers (tenant_id, name, kind, region_id, joined_on)
SELECT t.name, p.name || ' ' || k.name, lower(k.name), 1 + draw(5, 'region', p.id), ''
FROM tenants t JOIN kinds k ON k.tenant = t.id, places p
ORDER BY t.id, draw(1000000, 'joining', p.id, k.id), p.id, k.id;
UPDATE customers
SET joined_on = date((SELECT day FROM days WHERE n = 0), (((id - 1) % 48 - 19) * 25) || ' days');

-- A tenant has 24 chances of an order each day. Season, growth and weekends set the odds.
-- Today has none, since its hours may be yet to come.
-- The lesser of two draws favours the customers of longest standing.
CREATE TEMP TABLE visits (id INTEGER PRIMARY KEY, tenant, n, month, customer, placed_at);
WITH RECURSIVE chances (c) AS (SELECT 0 UNION ALL SELECT c + 1 FROM chances WHERE c < 23)
INSERT INTO visits (tenant, n, month, customer, placed_at)
SELECT t.id, d.n, d.month,
       1 + 48 * t.id + min(draw(min(48, 20 + d.n / 25), 'customer', t.id, d.n, c),
                           draw(min(48, 20 + d.n / 25), 'other customer', t.id, d.n, c)),
       datetime(d.day, (7 * 3600 + c * 1800 + draw(1800, 'second', t.id, d.n, c)) || ' seconds')
FROM days d, chances, tenants t
JOIN seasons s ON s.months = (d.month - t.peak_month + 12) % 12
WHERE d.n < 730
  AND draw(CASE WHEN d.weekend THEN 240000 ELSE 80000 END, 'visit', t.id, d.n, c)
      < s.tenant_demand * (100 + t.growth * d.n / 730)
ORDER BY d.n, c, t.id;

-- Prices were 5% lower in the first year. Tax is rounded on each line, half up.
CREATE TEMP TABLE lines (id INTEGER PRIMARY KEY, visit, product, quantity, price, tax);
INSERT INTO lines (visit, product, quantity, price)
SELECT v.id, p.id, 1 + draw(p.most, 'quantity', v.id, p.id),
       CASE WHEN v.n < 365 THEN p.price * 95 / 100 ELSE p.price END
FROM visits v
JOIN stock p ON p.tenant = v.tenant
LEFT JOIN seasons s ON s.months = (v.month - p.peak_month + 12) % 12
WHERE draw(10000, 'basket', v.id, p.id) < p.appeal * coalesce(s.product_demand, 100)
ORDER BY v.id, p.id;
UPDATE lines
SET tax = (quantity * price * (SELECT r.tax_percent
                               FROM visits v
                               JOIN customers c ON c.id = v.customer
                               JOIN regions r ON r.id = c.region_id
                               WHERE v.id = lines.visit) + 50) / 100;

-- A visit that picked nothing is no order, and leaves a gap in the order numbers.
INSERT INTO orders (id, tenant_id, customer_id, placed_at, status, subtotal, tax, total)
SELECT v.id, t.name, v.customer, v.placed_at,
       CASE WHEN draw(100, 'cancelled', v.id) < 3 THEN 'cancelled'
            WHEN v.n > 728 THEN 'processing'
            WHEN v.n > 724 THEN 'shipped'
            ELSE 'delivered' END,
       sum(l.quantity * l.price) / 100.0, sum(l.tax) / 100.0,
       sum(l.quantity * l.price + l.tax) / 100.0
FROM visits v JOIN tenants t ON t.id = v.tenant JOIN lines l ON l.visit = v.id
GROUP BY v.id;

INSERT INTO order_lines (id, order_id, product_id, quantity, unit_price, amount, tax)
SELECT id, visit, product, quantity, price / 100.0, quantity * price / 100.0, tax / 100.0
FROM lines;

-- A refund returns one whole line. One that would fall after today has not happened.
INSERT INTO refunds (order_line_id, refunded_on, reason, amount, tax)
SELECT l.id, d.day,
       CASE WHEN draw(p.faults + 2, 'cause', l.id) > 2
            THEN CASE WHEN p.price > 8000 THEN 'faulty' ELSE 'damaged in transit' END
            ELSE CASE draw(3, 'reason', l.id) WHEN 0 THEN 'wrong item'
                                              WHEN 1 THEN 'arrived late'
                                              ELSE 'not needed' END END,
       l.quantity * l.price / 100.0, l.tax / 100.0
FROM lines l
JOIN stock p ON p.id = l.product
JOIN visits v ON v.id = l.visit
JOIN orders o ON o.id = v.id AND o.status = 'delivered'
JOIN days d ON d.n = v.n + 6 + draw(20, 'delay', l.id)
WHERE draw(100, 'refund', l.id) < p.faults
ORDER BY d.n, l.id;

UPDATE orders
SET status = CASE WHEN EXISTS (SELECT 1 FROM order_lines l
                               WHERE l.order_id = orders.id
                                 AND l.id NOT IN (SELECT order_line_id FROM refunds))
                  THEN 'part-refunded' ELSE 'refunded' END
WHERE id IN (SELECT l.order_id FROM refunds r JOIN order_lines l ON l.id = r.order_line_id);

INSERT INTO monthly_sales (tenant_id, month_start, order_count, sales, tax, refunded)
SELECT o.tenant_id, date(o.placed_at, 'start of month'), count(DISTINCT o.id),
       sum(l.quantity * l.price) / 100.0, sum(l.tax) / 100.0,
       sum(CASE WHEN r.id IS NULL THEN 0 ELSE l.quantity * l.price END) / 100.0
FROM orders o JOIN lines l ON l.visit = o.id LEFT JOIN refunds r ON r.order_line_id = l.id
WHERE o.status <> 'cancelled'
GROUP BY 1, 2;

WITH requests (product, quantity, age, notice, status, note) AS (VALUES
    ('House blend, 1 kg',     120, 12,  7, 'received', NULL),
    ('Oat milk, case of 12',   60,  5, 10, 'ordered',  'Ask for the longest date.'),
    ('Paper cups, 1,000',      25,  2, 14, 'open',     'Down to the last pallet.'),
    ('Milk frother',           10,  1, 30, 'open',     'To replace faulty ones.'),
    ('Potting compost, 50 l', 400,  9,  7, 'received', NULL),
    ('Work gloves, 12 pairs',  30,  4, 14, 'ordered',  'Mostly large.'),
    ('Terracotta pot, 40 cm',  80,  1, 21, 'open',     'To replace those broken in transit.'))
INSERT INTO restock_requests (tenant_id, product_id, quantity, needed_by, status, note, created_at,
                              created_by)
SELECT p.tenant_id, p.id, r.quantity, date(d.day, r.notice || ' days'), r.status, r.note,
       datetime(d.day, '9 hours'), CASE p.tenant_id WHEN 'coffee' THEN 'local' ELSE 'gardener' END
FROM requests r JOIN products p ON p.name = r.product JOIN days d ON d.n = 730 - r.age
ORDER BY p.id;
