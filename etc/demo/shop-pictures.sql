-- Paints a picture of each product.
--
-- picture(DRAWING) comes from tablechat, and gives a PNG. A drawing is a background colour and then
-- shapes, back to front, on a grid of 100 by 100 that starts at the top left:
--
--   oval X Y HALF-WIDTH HALF-HEIGHT #RRGGBB
--   slab X TOP BOTTOM HALF-WIDTH-AT-TOP HALF-WIDTH-AT-BOTTOM #RRGGBB
--   line X Y X Y WIDTH #RRGGBB
--
-- Below, TINT stands for a product's own colour. An emblem fits the label of any package.

CREATE TEMP TABLE drawings (name TEXT PRIMARY KEY, shapes);
INSERT INTO drawings VALUES
    ('pouch', 'slab 50 20 87 20 25 TINT; slab 50 13 21 22 22 #33261f; oval 50 56 16 16 #fdf8ee'),
    ('sack', 'line 27 24 23 17 6 TINT; line 73 24 77 17 6 TINT; slab 50 20 84 25 29 TINT;
        line 25 83 75 83 9 TINT; line 30 27 70 27 1 #fdf8ee; oval 50 56 17 17 #fdf8ee'),
    ('can', 'slab 35 16 28 5 5 #33261f; line 50 30 54 19 5 TINT; line 54 19 68 19 5 TINT;
        line 68 19 72 34 5 TINT; slab 50 27 35 20 25 TINT; slab 50 35 87 25 25 TINT;
        oval 50 56 16 16 #fdf8ee'),
    ('tin', 'oval 50 82 24 6 TINT; slab 50 30 82 24 24 TINT; oval 50 32 25 5 #a98a45;
        slab 50 26 32 25 25 #a98a45; oval 50 26 25 5 #dcc07c; oval 50 56 16 16 #fdf8ee'),
    ('carton', 'slab 50 12 18 15 15 #d8d0bd; slab 50 18 32 15 19 #fdf8ee; oval 57 25 4 3 TINT;
        slab 50 32 87 19 19 TINT; oval 50 56 16 16 #fdf8ee'),
    ('bottle', 'slab 50 11 20 7 7 #fdf8ee; slab 50 20 27 5 5 TINT; slab 50 27 38 5 18 TINT;
        slab 50 38 87 18 18 TINT; slab 50 42 72 18 18 #fdf8ee'),
    ('packet', 'slab 50 15 87 25 25 #fdf8ee; slab 50 15 30 25 25 TINT; slab 50 80 87 25 25 TINT;
        oval 50 21 3 2 #fdf8ee'),

    ('bean', 'oval 50 56 8 11 #5a3620; line 51 47 48 53 1 #fdf8ee; line 48 53 52 59 1 #fdf8ee;
        line 52 59 49 65 1 #fdf8ee'),
    ('mug', 'oval 58 58 5 5 TINT; oval 58 58 3 3 #fdf8ee; slab 48 53 66 9 7 TINT;
        line 45 45 44 50 2 #b9a58f; line 51 45 50 50 2 #b9a58f'),
    ('hills', 'oval 58 49 3 3 #e8a628; slab 46 47 65 0 10 #44695a; slab 55 54 65 0 7 #7fa08d'),
    ('moon', 'oval 49 56 10 10 #e8a628; oval 54 53 8 8 #fdf8ee'),
    ('snowflake', 'line 50 45 50 67 2 #4a8fc4; line 40 50 60 62 2 #4a8fc4;
        line 40 62 60 50 2 #4a8fc4; oval 50 56 4 4 #4a8fc4; oval 50 56 2 2 #fdf8ee'),
    ('drop', 'slab 50 45 56 0 7 TINT; oval 50 60 8 8 TINT; oval 47 61 2 2 #fdf8ee'),
    ('sprout', 'oval 44 53 6 3 #4f9a4a; oval 56 49 6 3 #6db85c; line 50 50 50 65 2 #3c7a3a;
        oval 50 66 9 2 #5a3620'),
    ('oats', 'line 50 48 50 68 1 #a98a45; oval 50 47 2 4 #d4a73c; line 45 51 48 54 3 #d4a73c;
        line 55 51 52 54 3 #d4a73c; line 45 58 48 61 3 #d4a73c; line 55 58 52 61 3 #d4a73c'),
    ('chips', 'line 42 52 49 48 5 #8a5430; line 55 51 59 57 5 #5a3620; line 41 60 48 59 5 #5a3620;
        line 50 66 56 63 5 #b0763f'),
    ('grass', 'slab 38 52 72 0 3 #6db85c; slab 44 42 72 0 3 #3c7a3a; slab 50 48 72 0 3 #6db85c;
        slab 56 38 72 0 3 #4f9a4a; slab 62 50 72 0 3 #3c7a3a'),
    ('flowers', 'line 50 74 40 50 1 #3c7a3a; line 50 74 51 42 1 #3c7a3a; line 50 74 61 55 1 #3c7a3a;
        oval 39 51 6 6 #d8402f; oval 39 51 2 2 #33261f; oval 51 41 6 6 #f0c030;
        oval 51 41 2 2 #8a5430; oval 61 54 6 6 #4a6fc4; oval 61 54 2 2 #fdf8ee'),

    ('paper cup', 'slab 50 26 87 22 15 #ffffff; slab 50 44 68 21 18 TINT; oval 50 56 7 7 #fdf8ee;
        slab 50 16 24 17 20 #33261f; line 27 25 73 25 4 #33261f'),
    ('filters', 'slab 44 24 76 30 8 #c9a878; oval 44 24 30 6 #c9a878; slab 54 35 87 32 9 TINT;
        oval 54 35 32 7 TINT; oval 54 35 29 5 #d9c7a4; line 42 45 49 83 1 #d9c7a4;
        line 54 46 54 83 1 #d9c7a4; line 66 45 59 83 1 #d9c7a4'),
    ('carafe', 'line 60 33 79 33 4 #33261f; line 79 33 82 58 4 #33261f; slab 47 17 32 19 13 TINT;
        slab 47 36 60 13 21 TINT; slab 47 60 87 21 29 TINT; slab 47 56 84 18 26 #5a3620;
        slab 47 30 37 14 14 #33261f; line 37 44 29 76 2 #ffffff'),
    ('frother', 'line 62 32 79 34 4 #33261f; line 79 34 76 62 4 #33261f; oval 38 22 9 7 #ffffff;
        oval 48 18 10 8 #ffffff; oval 58 22 8 6 #ffffff; slab 47 24 76 20 18 TINT;
        line 35 31 36 68 2 #e8edf0; slab 47 76 87 20 23 #33261f; oval 47 81 2 2 #6db85c'),
    ('grinder', 'slab 50 12 36 20 8 #ffffff; slab 50 19 36 15 7 #5a3620; slab 50 9 13 21 21 #33261f;
        slab 50 36 82 17 19 TINT; oval 50 46 5 5 #e8edf0; slab 50 56 82 11 11 #33261f;
        slab 50 56 63 4 3 #aab4ba; slab 50 70 82 7 5 #ffffff; slab 50 82 87 23 23 #33261f'),
    ('gift', 'slab 50 44 87 27 27 TINT; slab 50 34 46 31 31 #8f2530; slab 50 34 87 4 4 #f0c030;
        line 50 32 37 22 8 #f0c030; line 50 32 63 22 8 #f0c030; oval 50 31 5 4 #c99a1c'),
    ('tulips', 'line 50 80 30 42 2 #3c7a3a; line 50 80 50 30 2 #3c7a3a; line 50 80 70 42 2 #3c7a3a;
        oval 50 27 8 9 TINT; slab 45 14 26 0 3 TINT; slab 50 13 26 0 5 TINT; slab 55 14 26 0 3 TINT;
        oval 29 40 7 9 #f0c030; slab 25 28 40 0 3 #f0c030; slab 33 28 40 0 3 #f0c030;
        oval 71 40 7 9 #e88bb0; slab 67 28 40 0 3 #e88bb0; slab 75 28 40 0 3 #e88bb0;
        slab 50 66 76 1 9 #b0763f; oval 50 80 10 8 #b0763f'),
    ('lavender', 'line 30 74 20 40 1 #6f9471; line 32 74 34 34 1 #6f9471; line 50 74 48 28 1 #6f9471;
        line 66 74 63 34 1 #6f9471; line 70 74 79 40 1 #6f9471; line 18 32 22 47 6 TINT;
        line 35 24 34 42 6 #9c82d4; line 48 16 49 36 6 TINT; line 62 24 64 42 6 #9c82d4;
        line 81 32 77 47 6 TINT; oval 30 68 10 6 #6f9471; oval 50 67 11 7 #86a888;
        oval 70 68 10 6 #6f9471; slab 50 71 87 34 30 #3a3f42'),
    ('hedge', 'slab 30 66 87 2 2 #5a3620; slab 50 66 87 2 2 #5a3620; slab 70 66 87 2 2 #5a3620;
        line 28 46 72 46 28 TINT; line 28 62 72 62 28 TINT; slab 50 46 62 36 36 TINT;
        oval 28 46 4 2 #6db85c; oval 48 41 4 2 #6db85c; oval 68 48 4 2 #6db85c;
        oval 38 60 4 2 #6db85c; oval 58 58 4 2 #6db85c; oval 73 65 4 2 #6db85c'),
    ('tree', 'slab 50 46 87 2 4 #6b4426; oval 34 42 16 14 #3c7a3a; oval 66 42 16 14 #3c7a3a;
        oval 50 30 22 19 #4f9a4a; oval 40 25 4 4 TINT; oval 59 22 4 4 TINT; oval 52 39 4 4 TINT;
        oval 29 45 4 4 TINT; oval 71 44 4 4 TINT'),
    ('pot', 'slab 50 38 87 27 18 TINT; slab 50 39 43 27 26 #9c4a26; slab 50 27 39 31 31 #d47c4e;
        oval 50 27 31 5 #d47c4e; oval 50 27 27 3 #6e3218'),
    ('planter', 'oval 36 38 13 10 #3c7a3a; oval 64 38 13 10 #3c7a3a; oval 50 32 13 13 #4f9a4a;
        oval 37 33 3 3 #e88bb0; oval 52 25 3 3 #ffffff; oval 65 34 3 3 #e88bb0;
        slab 50 42 84 30 30 TINT; slab 50 55 56 30 30 #6b4426; slab 50 69 70 30 30 #6b4426;
        slab 21 40 87 3 3 #8a5c2e; slab 79 40 87 3 3 #8a5c2e'),
    ('pruner', 'slab 44 12 46 0 6 #aab4ba; line 53 44 61 32 6 #6c767c; line 61 32 60 21 4 #6c767c;
        line 46 48 33 82 8 TINT; line 52 48 66 82 8 TINT; line 44 64 55 64 2 #6c767c;
        oval 49 46 8 8 #6c767c; oval 49 46 3 3 #e8edf0'),
    ('glove', 'line 37 46 33 24 8 TINT; line 46 44 45 16 8 TINT; line 55 44 57 19 8 TINT;
        line 63 48 68 29 8 TINT; line 38 62 22 48 9 TINT; slab 50 42 72 17 15 TINT;
        oval 51 56 9 8 #c99a1c; slab 50 72 87 15 18 #3c7a3a'),
    ('hose', 'oval 42 56 30 30 TINT; oval 42 56 25 25 #1f4d33; oval 42 56 24 24 TINT;
        oval 42 56 19 19 #1f4d33; oval 42 56 18 18 TINT; oval 42 56 13 13 #e4efdc;
        line 42 28 70 24 5 TINT; line 70 24 82 24 7 #e8862a; slab 84 33 39 0 3 #4a8fc4;
        oval 84 40 3 3 #4a8fc4; slab 84 50 56 0 3 #4a8fc4; oval 84 57 3 3 #4a8fc4'),
    ('roll', 'slab 54 66 87 26 30 #f1f5f8; oval 80 54 8 18 #ffffff; slab 52 36 72 28 28 #ffffff;
        slab 50 36 72 15 15 TINT; oval 50 56 13 13 #fdf8ee; oval 24 54 8 18 #c5d0d8;
        oval 24 54 5 12 #f1f5f8; oval 24 54 2 5 #8a5c2e');

CREATE TEMP TABLE looks (product TEXT PRIMARY KEY, body, emblem, tint);
INSERT INTO looks VALUES
    ('House blend, 1 kg',          'pouch',     'bean',      '#b5834a'),
    ('Espresso roast, 1 kg',       'pouch',     'mug',       '#4a3a34'),
    ('Highland single origin',     'pouch',     'hills',     '#2f7566'),
    ('Decaf, 1 kg',                'pouch',     'moon',      '#3d5a96'),
    ('Winter spice blend',         'pouch',     'snowflake', '#b0323c'),
    ('Cold brew concentrate, 5 l', 'can',       'bean',      '#6b4426'),
    ('Drinking chocolate, 2 kg',   'tin',       'mug',       '#6a3a6e'),
    ('Breakfast tea, 500 bags',    'tin',       'sprout',    '#2d6a45'),
    ('Oat milk, case of 12',       'carton',    'oats',      '#6fa8c9'),
    ('Paper cups, 1,000',          'paper cup', NULL,        '#b5834a'),
    ('Filter papers, 500',         'filters',   NULL,        '#fffdf7'),
    ('Descaler, 1 l',              'bottle',    'drop',      '#2a9bb5'),
    ('Glass carafe',               'carafe',    NULL,        '#b9d6df'),
    ('Milk frother',               'frother',   NULL,        '#9aa6ad'),
    ('Burr grinder',               'grinder',   NULL,        '#c43d32'),
    ('Tasting gift box',           'gift',      NULL,        '#b0323c'),
    ('Potting compost, 50 l',      'sack',      'sprout',    '#4a3a34'),
    ('Bark mulch, 70 l',           'sack',      'chips',     '#c4702e'),
    ('Slow-release feed, 10 kg',   'tin',       'drop',      '#3d5a96'),
    ('Lawn seed, 5 kg',            'packet',    'grass',     '#3c7a3a'),
    ('Wildflower mix, 1 kg',       'packet',    'flowers',   '#c9508a'),
    ('Tulip bulbs, 100',           'tulips',    NULL,        '#d8402f'),
    ('Lavender, tray of 12',       'lavender',  NULL,        '#7a5cb8'),
    ('Box hedging, 10',            'hedge',     NULL,        '#2f6b36'),
    ('Young apple tree',           'tree',      NULL,        '#d8402f'),
    ('Terracotta pot, 40 cm',      'pot',       NULL,        '#c4663a'),
    ('Oak planter',                'planter',   NULL,        '#b98a4e'),
    ('Bypass pruner',              'pruner',    NULL,        '#d8402f'),
    ('Work gloves, 12 pairs',      'glove',     NULL,        '#e8b838'),
    ('Drip watering kit',          'hose',      NULL,        '#3a8a58'),
    ('Frost fleece, 50 m',         'roll',      'snowflake', '#4a8fc4'),
    ('Path grit, 25 kg',           'sack',      'snowflake', '#e0a820');

UPDATE products
SET picture = (
    SELECT picture(CASE products.tenant_id WHEN 'coffee' THEN '#f0e4d2; oval 50 87 34 4 #dfcfb6; '
                                           ELSE '#e4efdc; oval 50 87 36 4 #cbdcc0; ' END
                   || replace(b.shapes || '; ' || coalesce(e.shapes, ''), 'TINT', l.tint))
    FROM looks l JOIN drawings b ON b.name = l.body LEFT JOIN drawings e ON e.name = l.emblem
    WHERE l.product = products.name);
