-- What shop-rows.sql makes the shop from. Every name and figure is invented. Money is in cents.

INSERT INTO regions (id, name, tax_percent)
VALUES (1, 'North', 8), (2, 'East', 12), (3, 'South', 5), (4, 'West', 20), (5, 'Islands', 0);

-- `growth` is the percentage by which trade rises over the two years.
CREATE TEMP TABLE tenants (id INTEGER PRIMARY KEY, name, peak_month, growth);
INSERT INTO tenants VALUES (0, 'coffee', 12, 60), (1, 'garden', 5, 20);

-- `appeal` and `faults` are chances in 100: of being in an order, and of being sent back.
-- A product with no peak month sells evenly through the year.
CREATE TEMP TABLE stock (
    id INTEGER PRIMARY KEY, tenant, name, category, price, cost, most, appeal, peak_month, faults
);
INSERT INTO stock (tenant, name, category, price, cost, most, appeal, peak_month, faults) VALUES
    (0, 'House blend, 1 kg',          'Beans',      1890,  1040, 12, 50, NULL,  1),
    (0, 'Espresso roast, 1 kg',       'Beans',      2150,  1190, 12, 42, NULL,  1),
    (0, 'Highland single origin',     'Beans',      3275,  2080,  6, 18, NULL,  2),
    (0, 'Decaf, 1 kg',                'Beans',      2325,  1460,  4, 14, NULL,  2),
    (0, 'Winter spice blend',         'Beans',      2499,  1210, 10, 18,   12,  2),
    (0, 'Cold brew concentrate, 5 l', 'Drinks',     3840,  1730,  6, 18,    7,  4),
    (0, 'Drinking chocolate, 2 kg',   'Drinks',     2760,  1380,  5, 14,    1,  1),
    (0, 'Breakfast tea, 500 bags',    'Drinks',     1995,   870,  4, 15, NULL,  1),
    (0, 'Oat milk, case of 12',       'Drinks',     2148,  1690, 10, 28, NULL,  3),
    (0, 'Paper cups, 1,000',          'Supplies',   5400,  3650,  4, 20, NULL,  2),
    (0, 'Filter papers, 500',         'Supplies',    849,   310,  8, 16, NULL,  1),
    (0, 'Descaler, 1 l',              'Supplies',   1125,   420,  3,  8, NULL,  1),
    (0, 'Glass carafe',               'Equipment',  2950,  1500,  4,  6, NULL, 12),
    (0, 'Milk frother',               'Equipment',  8900,  6100,  2,  5, NULL, 30),
    (0, 'Burr grinder',               'Equipment', 42900, 30500,  1,  3, NULL,  6),
    (0, 'Tasting gift box',           'Gifts',      3500,  1650, 15,  8,   12,  3),
    (1, 'Potting compost, 50 l',      'Soil',        795,   390, 30, 45,    4,  1),
    (1, 'Bark mulch, 70 l',           'Soil',        949,   480, 25, 28, NULL,  1),
    (1, 'Slow-release feed, 10 kg',   'Soil',       3420,  2010,  5, 22,    5,  1),
    (1, 'Lawn seed, 5 kg',            'Seeds',      4650,  2700,  5, 22,    4,  3),
    (1, 'Wildflower mix, 1 kg',       'Seeds',      5875,  2950,  3, 12,    3,  3),
    (1, 'Tulip bulbs, 100',           'Plants',     2800,  1250, 10, 16,   10,  4),
    (1, 'Lavender, tray of 12',       'Plants',     3960,  2100,  8, 20,    6,  8),
    (1, 'Box hedging, 10',            'Plants',     6450,  3900,  8, 14, NULL,  7),
    (1, 'Young apple tree',           'Plants',     3495,  1800,  6,  9,   11,  6),
    (1, 'Terracotta pot, 40 cm',      'Pots',       1875,   760, 12, 20, NULL, 14),
    (1, 'Oak planter',                'Pots',       8400,  5200,  4,  7, NULL,  3),
    (1, 'Bypass pruner',              'Tools',      2690,  1430,  4, 14,    2,  2),
    (1, 'Work gloves, 12 pairs',      'Tools',      2388,  1100,  3, 20, NULL,  2),
    (1, 'Drip watering kit',          'Tools',     11900,  7900,  3,  9,    7, 26),
    (1, 'Frost fleece, 50 m',         'Winter',     4225,  2300,  4, 10,   11,  1),
    (1, 'Path grit, 25 kg',           'Winter',      675,   290, 30, 12,    1,  1);

-- A customer is named for a place and a kind of business.
CREATE TEMP TABLE places (id INTEGER PRIMARY KEY, name);
INSERT INTO places (name) VALUES
    ('Amber Quay'), ('Bramble Lock'), ('Cinder Bridge'), ('Dapple Green'), ('Eider Point'),
    ('Fennel Yard'), ('Gannet Rock'), ('Hazel Ford'), ('Inkwell Row'), ('Juniper Gate'),
    ('Kestrel Mill'), ('Lantern Wharf');

CREATE TEMP TABLE kinds (id INTEGER PRIMARY KEY, tenant, name);
INSERT INTO kinds (tenant, name) VALUES
    (0, 'Café'), (0, 'Bakery'), (0, 'Hotel'), (0, 'Canteen'),
    (1, 'Landscaper'), (1, 'Florist'), (1, 'Park'), (1, 'Nursery');

-- Demand in percent, by the months since the peak.
CREATE TEMP TABLE seasons (months INTEGER PRIMARY KEY, tenant_demand, product_demand);
INSERT INTO seasons VALUES
    (0, 160, 200), (1, 115, 160), (2, 100, 100), (3, 90, 55), (4, 80, 30), (5, 75, 15),
    (6, 65, 10), (7, 65, 15), (8, 75, 30), (9, 95, 70), (10, 115, 130), (11, 145, 190);
