/* Catalogs, as read from an engine and as kept in a file. */
#include "db_fixture.h"

#include "base/crypto.h"
#include "base/file.h"
#include "db/catalog_cache.h"

#include <string.h>
#include <time.h>
#include <utime.h>

static void create_shop(void)
{
    run("CREATE TABLE clubs (id %s, name VARCHAR(40) NOT NULL UNIQUE, town VARCHAR(9) DEFAULT 'x',"
        " fee DECIMAL(8,2), twice INTEGER GENERATED ALWAYS AS (fee * 2) STORED)",
        key_type());
    run("CREATE TABLE seats (a INTEGER NOT NULL, b INTEGER NOT NULL, club INTEGER,"
        " PRIMARY KEY (b, a), UNIQUE (club, a),"
        " FOREIGN KEY (club) REFERENCES %s ON DELETE CASCADE)",
        by_engine("CLUBS", "clubs", "clubs (id)"));
    run("CREATE TABLE a_b (x INTEGER, y INTEGER, FOREIGN KEY (y, x) REFERENCES seats (b, a))");
    run("CREATE TABLE axb (z INTEGER)");
    run("CREATE VIEW towns AS SELECT town FROM clubs");
}

static const char *names(const struct db_table *of, struct db_key key)
{
    struct buf text = { .arena = fx.arena };
    for (size_t i = 0; i < key.count; i++)
        buf_printf(&text, "%s%s", i > 0 ? "," : "", of->columns[key.columns[i]].name);
    return buf_text(&text);
}

static const char *links(const struct db_table *of)
{
    struct buf text = { .arena = fx.arena };
    for (size_t i = 0; i < of->foreign_key_count; i++) {
        const struct db_foreign_key *key = &of->foreign_keys[i];
        buf_printf(&text, "%s>%s(%s)%s", names(of, key->key), key->parent->name,
                   names(key->parent, key->parent_key), key->cascades ? " cascades" : "");
    }
    return buf_text(&text);
}

static const char *table_names(void)
{
    struct buf text = { .arena = fx.arena };
    for (size_t i = 0; i < catalog()->table_count; i++)
        buf_printf(&text, "%s%s", i > 0 ? " " : "", catalog()->tables[i].name);
    return buf_text(&text);
}

static void lists_tables_and_keys(void **state)
{
    (void)state;
    create_shop();
    assert_string_equal(table_names(), "a_b axb clubs seats towns");
    const struct db_table *clubs = table("clubs");
    assert_string_equal(clubs->schema, catalog()->default_schema);
    assert_true(table("towns")->is_view && !clubs->is_view);
    assert_int_equal(table("a_b")->column_count, 2);
    assert_int_equal(column(table("towns"), "town")->type, DB_TEXT);
    assert_string_equal(clubs->columns[1].name, "name");
    assert_int_equal(clubs->columns[1].max_chars, 40);
    assert_true(!clubs->columns[1].nullable && !clubs->columns[1].has_default);
    assert_true(clubs->columns[2].nullable && clubs->columns[2].has_default);
    if (!(fx.generic && on_mysql())) { /* there MariaDB's driver lists none */
        assert_string_equal(names(clubs, clubs->primary_key), "id");
        assert_int_equal(table("seats")->primary_key.count, 2);
    }
    assert_string_equal(links(table("seats")), "club>clubs(id) cascades");
    assert_string_equal(links(table("a_b")), "y,x>seats(b,a)");
    assert_string_equal(links(table("axb")), "");
}

static void knows_what_writes_need(void **state)
{
    (void)state;
    create_shop();
    if (fx.engine == MARIADB) {
        run("CREATE UNIQUE INDEX some_towns ON clubs (town(3))");
        run("CREATE TABLE old (id INTEGER) ENGINE = MyISAM");
        assert_false(table("old")->can_roll_back);
    } else {
        run("CREATE UNIQUE INDEX some_towns ON clubs (town) WHERE fee > 0");
        run("CREATE UNIQUE INDEX folded ON clubs (fee, lower(town))");
        assert_string_equal(db_dialect_name(catalog()->dialect),
                            by_engine("sqlite", "postgresql", ""));
    }
    const struct db_table *clubs = table("clubs");
    const struct db_table *seats = table("seats");
    assert_true(clubs->can_roll_back);
    assert_true(column(clubs, "id")->identity && !column(clubs, "id")->nullable);
    assert_false(column(seats, "b")->identity);
    assert_true(column(clubs, "twice")->generated && !column(clubs, "town")->generated);
    assert_false(column(clubs, "fee")->has_default);
    assert_int_equal(column(clubs, "fee")->precision, 8);
    assert_int_equal(column(clubs, "fee")->scale, 2);
    assert_string_equal(names(seats, seats->primary_key), "b,a");
    assert_int_equal(clubs->unique_key_count, 1);
    assert_string_equal(names(clubs, clubs->unique_keys[0]), "name");
    assert_int_equal(seats->unique_key_count, 1);
    assert_string_equal(names(seats, seats->unique_keys[0]), "club,a");
}

static void only_a_rowid_is_numbered(void **state)
{
    (void)state;
    run("CREATE TABLE a (id INT PRIMARY KEY)");
    run("CREATE TABLE b (id INTEGER PRIMARY KEY) WITHOUT ROWID");
    run("CREATE TABLE c (id integer PRIMARY KEY AUTOINCREMENT, gone REFERENCES nowhere)");
    assert_string_equal(table_names(), "a b c");
    assert_false(table("a")->columns->identity || table("b")->columns->identity);
    assert_true(table("c")->columns->identity);
    assert_string_equal(links(table("c")), "");
}

static void survives_a_broken_view(void **state)
{
    (void)state;
    run("CREATE TABLE gone (id INTEGER)");
    run("CREATE TABLE kept (id INTEGER)");
    run("CREATE VIEW broken AS SELECT id FROM gone");
    run("CREATE VIEW sound AS SELECT id FROM kept");
    run("DROP TABLE gone %s", fx.engine == POSTGRESQL ? "CASCADE" : "");
    assert_string_equal(table_names(), "kept sound");
}

static void tells_schemas_apart(void **state)
{
    (void)state;
    run("CREATE SCHEMA archive");
    run("CREATE TABLE archive.t (id INTEGER PRIMARY KEY)");
    run("CREATE TABLE t (old INTEGER REFERENCES archive.t)");
    const struct db_catalog *all = catalog();
    run("DROP SCHEMA archive CASCADE");
    assert_int_equal(all->table_count, 2);
    assert_string_equal(all->default_schema, "public");
    assert_string_equal(all->tables[0].schema, "archive");
    assert_int_equal(all->tables[1].foreign_key_count, 1);
    assert_ptr_equal(all->tables[1].foreign_keys->parent, &all->tables[0]);
}

static const char *cache_path(void)
{
    return format("%s/catalog", fx.folder);
}

static struct buf saved(const struct db_catalog *what)
{
    struct buf bytes = { .arena = fx.arena };
    assert_true(db_catalog_save(what, cache_path(), "stamp"));
    assert_ok(file_read(cache_path(), MIB, &bytes));
    return bytes;
}

static void cache_keeps_everything(void **state)
{
    (void)state;
    create_shop();
    if (fx.engine == MARIADB)
        run("ALTER TABLE clubs MODIFY town CHAR(9) COLLATE latin1_bin");
    const struct db_table *clubs = table("clubs");
    struct buf first = saved(catalog());
    fx.catalog = db_catalog_load(fx.arena, cache_path(), "stamp", 60);
    assert_ok(fx.catalog != NULL);
    assert_ptr_equal(catalog()->dialect, fx.admin_dialect);
    assert_string_equal(links(table("seats")), "club>clubs(id) cascades");
    for (size_t i = 0; i < clubs->column_count; i++) {
        const struct db_column *a = &clubs->columns[i];
        const struct db_column *b = column(table("clubs"), a->name);
        assert_true(a->type == b->type && a->max_chars == b->max_chars && a->bits == b->bits);
        assert_true(a->nullable == b->nullable && a->has_default == b->has_default);
        assert_true(a->identity == b->identity && a->generated == b->generated);
        assert_true(a->traits == b->traits && a->precision == b->precision && a->scale == b->scale);
        assert_string_equal(a->collation ? a->collation : "", b->collation ? b->collation : "");
    }
    struct buf second = saved(catalog());
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.bytes, second.bytes, first.size);
}

static void cache_goes_stale(void **state)
{
    (void)state;
    assert_null(db_catalog_load(fx.arena, cache_path(), "stamp", 60));
    saved(catalog());
    assert_non_null(db_catalog_load(fx.arena, cache_path(), "stamp", 60));
    assert_null(db_catalog_load(fx.arena, cache_path(), "other", 60));
    for (time_t shift = -600; shift <= 600; shift += 1200) {
        assert_int_equal(utime(cache_path(), &(struct utimbuf){ 0, time(NULL) + shift }), 0);
        assert_null(db_catalog_load(fx.arena, cache_path(), "stamp", 60));
    }
}

static const struct db_catalog *load_bytes(const char *bytes, size_t size)
{
    assert_true(file_replace(cache_path(), bytes, size));
    return db_catalog_load(fx.arena, cache_path(), "stamp", 60);
}

static void cache_refuses_damage(void **state)
{
    (void)state;
    create_shop();
    struct buf good = saved(catalog());
    size_t digest = strcspn(good.bytes, "\n") + 1;
    size_t body = digest + CRYPTO_DIGEST_TEXT_SIZE;
    for (size_t at = 0; at < good.size; at++) {
        char *bad = arena_copy(fx.arena, good.bytes, good.size);
        bad[at] ^= 0x45;
        assert_null(load_bytes(bad, good.size));
        assert_null(load_bytes(good.bytes, at));
        if (at < body)
            continue;
        /* With a digest to match, only the bounds checks stand between this and a wild index. */
        assert_true(crypto_digest(bad + body, good.size - body, bad + digest));
        const struct db_catalog *loaded = load_bytes(bad, good.size);
        for (size_t i = 0; loaded != NULL && i < loaded->table_count; i++) {
            assert_non_null(names(&loaded->tables[i], loaded->tables[i].primary_key));
            assert_non_null(links(&loaded->tables[i]));
        }
        assert_true(crypto_digest(bad + body, at - body, bad + digest));
        assert_null(load_bytes(bad, at));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ALL(lists_tables_and_keys),
        ON_ENGINES(knows_what_writes_need),
        ON_SQLITE(only_a_rowid_is_numbered),
        ON_ALL(survives_a_broken_view),
        ON_POSTGRESQL(tells_schemas_apart),
        TEST_ON(tells_schemas_apart, "generic postgresql", 1, POSTGRESQL),
        ON_ENGINES(cache_keeps_everything),
        ON_SQLITE(cache_goes_stale),
        ON_SQLITE(cache_refuses_damage),
    };
    return run_engine_tests(tests);
}
