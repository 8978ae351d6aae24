#include "site.h"

#include "db/sqlite_meter.h"
#include "schema/stitch_key.h"
#include "token.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char shop_rows[] =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
    "CREATE TABLE people (id INTEGER PRIMARY KEY, tenant TEXT NOT NULL, name TEXT NOT NULL,"
    "  card TEXT, mail TEXT, secret TEXT, photo BLOB, born DATE, UNIQUE (tenant, name));"
    "CREATE TABLE orders (id INTEGER PRIMARY KEY, tenant TEXT NOT NULL,"
    "  person INTEGER NOT NULL REFERENCES people, placed TIMESTAMP, status TEXT, paid BOOLEAN,"
    "  total DECIMAL(10, 2), gone TIMESTAMP);"
    "CREATE TABLE lines (id INTEGER PRIMARY KEY, sale INTEGER NOT NULL REFERENCES orders,"
    "  amount DECIMAL(10, 2), weight REAL);"
    "CREATE TABLE vault (id INTEGER PRIMARY KEY, secret TEXT);"
    "CREATE TABLE chats (id INTEGER PRIMARY KEY, tenant TEXT, owner TEXT NOT NULL, title TEXT);"
    "CREATE TABLE posts (id INTEGER PRIMARY KEY, chat INTEGER NOT NULL REFERENCES chats"
    "  ON DELETE CASCADE, role TEXT NOT NULL, body TEXT NOT NULL, kept TEXT, sent TIMESTAMP);"
    "INSERT INTO people (id, tenant, name, secret, photo) VALUES"
    "  (1, 'north', 'Ada', '" SITE_FORBIDDEN "', x'474946383961'),"
    "  (2, 'south', '" SITE_FORBIDDEN "', NULL, CAST('" SITE_FORBIDDEN "' AS BLOB));"
    "INSERT INTO orders VALUES (1, 'north', 1, '2025-03-30 02:30:00', 'open', 1, 12.5, NULL),"
    "  (2, 'south', 2, NULL, '" SITE_FORBIDDEN "', 0, 1, NULL),"
    "  (3, 'north', 1, NULL, '" SITE_FORBIDDEN "', 0, 1, '2025-04-01 00:00:00');"
    "INSERT INTO lines VALUES (1, 1, 10, 0.5), (2, 1, 2.5, NULL), (3, 2, 1, 1);"
    "INSERT INTO vault VALUES (1, '" SITE_FORBIDDEN "');";

static const char first_chats[] =
    "BEGIN; DELETE FROM posts; DELETE FROM chats;"
    "INSERT INTO chats VALUES (1, 'north', 'ann', 'Sales'),"
    "  (2, 'north', 'bob', '" SITE_FORBIDDEN "');"
    "INSERT INTO posts VALUES (1, 1, 'user', 'Sales?', NULL, '2025-01-01 00:00:00'),"
    "  (2, 1, 'assistant', 'Here.', '{\"version\":1,\"events\":["
    "{\"event\":\"sql\",\"data\":{\"resultId\":\"r1_1\",\"connection\":\"shop\","
    "\"sql\":\"SELECT * FROM orders\"}},"
    "{\"event\":\"result\",\"data\":{\"resultId\":\"r1_1\",\"rows\":[],\"warnings\":[],"
    "\"columns\":[{\"name\":\"id\",\"type\":\"integer\"}]}}]}', '2025-01-01 00:00:01'),"
    "  (3, 2, 'user', '" SITE_FORBIDDEN "', NULL, '2025-01-01 00:00:00');"
    "COMMIT";

static const char desk_rows[] =
    "CREATE TABLE tickets (id INTEGER PRIMARY KEY, person INTEGER, cost DECIMAL(8, 3), topic TEXT);"
    "INSERT INTO tickets VALUES (1, 1, 0.125, 'late'), (2, 1, 2, NULL), (3, NULL, NULL, 'lost');";

static const char configuration[] =
    "state-dir = state  log-file = '/dev/null'  mount = '/chat'\n"
    "model { provider = golden }\n"
    "sql { timeout = 1 }\n"
    "auth { mode = jwt  jwt-secret = '" TOKEN_SECRET "'  jwt-cookie = token\n"
    "  allowed-origins = {'" SITE_ORIGIN "'} }\n"
    "key 'a' { secret = 'AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAE=' }\n"
    "key 'a:b' { secret = 'AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAI=' }\n"
    "connection 'shop' {\n"
    "  odbc = 'Driver=SQLite3;Database=shop.db;SyncPragma=OFF'\n"
    "  metadata = {'\n"
    "    main.*|has(tenant) { tenant-filter: tenant }\n"
    "    main.people { chat-connector: explore, query, media; chat-media-column: photo }\n"
    "    main.people.secret { visibility: hidden }\n"
    "    main.people.card { encrypt: aes-256-gcm; key-ref: a; mask: last4; unmask-role: boss }\n"
    "    main.people.mail { encrypt: aes-256-gcm; key-ref: a:b; mask: email; unmask-role: boss }\n"
    "    main.orders { chat-connector: explore, query; soft-delete: gone }\n"
    "    main.lines { chat-connector: query; tenant-via: sale }\n"
    "    main.chats { chat-conversations: enabled; chat-title: title;\n"
    "      policy-row-scope: owner = {user_id} }\n"
    "    main.posts { chat-messages: enabled; chat-role: role; chat-content: body;\n"
    "      chat-conversation-fk: chat; chat-created-at: sent; chat-artifacts: kept;\n"
    "      tenant-via: chat }'}\n"
    "  metric 'revenue' { table = orders  sql = 'SUM(CASE WHEN paid THEN total ELSE 0 END)' }\n"
    "  metric 'sales' { table = lines  sql = 'SUM(amount)' }\n"
    "  synonym 'income' { means = {revenue, sales} }\n"
    "  golden 'Sales by status' { sql = 'SELECT status, SUM(total) FROM orders GROUP BY 1' }\n"
    "}\n"
    "connection 'desk' {\n"
    "  odbc = 'Driver=SQLite3;Database=desk.db'\n"
    "  table 'tickets' { chat-connector = {query}  tenant-shared = enabled }\n"
    "}\n"
    "stitch { name = both  description = 'Both.'  keys-file = 'keys.json'\n"
    "  child 'shop' { role = 'Sales.'  use-when = 'Money.' }\n"
    "  child 'desk' { role = 'Support.'  use-when = 'Tickets.' } }\n";

static struct site site;
static struct job job;

static void run_script(sqlite3 *db, const char *script)
{
    if (sqlite3_exec(db, script, NULL, NULL, NULL) != SQLITE_OK)
        fuzz_abort(__FILE__, __LINE__, sqlite3_errmsg(db));
}

static sqlite3 *make_database(struct arena *arena, const char *name, const char *script)
{
    sqlite3 *db;
    require(sqlite3_open(fuzz_file(arena, name, NULL), &db) == SQLITE_OK);
    run_script(db, script);
    return db;
}

static const struct app *load(struct arena *arena)
{
    struct problems problems = { .arena = arena };
    const struct app *app = app_load(arena, &job, NULL, APP_USES_LOG, &problems);
    for (const struct problem *at = problems.first; app == NULL && at != NULL; at = at->next)
        fprintf(stderr, "%s\n", at->text);
    require(app != NULL);
    return app;
}

static void save_join_key(struct arena *arena, const struct app *app)
{
    const struct stitch_context context = { arena, app->config, data_schema(app->chat.data) };
    struct stitch_key key;
    struct claim claim;
    struct error err;
    require(stitch_key_parse(&context, "desk.tickets.person", "shop.people.id", MANY_TO_ONE, &key,
                             &err));
    require(stitch_key_to_claim(&context, &key, &claim, &err));
    claim.checked_by = "ann";
    claim.checked_at = "2025-01-01T00:00:00Z";
    claim.digest = claim_digest(arena, &claim);
    require(keys_file_put(arena, app->config->stitch.keys_file, &claim, &err));
}

const struct site *site_open(void)
{
    static const struct caller ann = { .user = "ann", .tenant = "north" };
    if (site.app != NULL)
        return &site;
    struct arena *arena = fuzz_lasting_arena();
    struct error err;
    db_meter_install();
    require(job_init(&job, &err));
    require(setenv("TABLECHAT_CONFIG", fuzz_file(arena, "site.conf", configuration), 1) == 0);
    sqlite3_close(make_database(arena, "desk.db", desk_rows));
    site.shop = make_database(arena, "shop.db", shop_rows);
    site_reset();
    save_join_key(arena, load(arena));
    site.app = load(arena);
    site.access = (struct data_access){ site.app->chat.data, &ann, &job, FOR_MODEL };
    return &site;
}

void site_reset(void)
{
    run_script(site.shop, first_chats);
}

const struct table *site_table(const char *name)
{
    const struct schema *schema = data_schema(site_open()->access.data);
    for (size_t i = 0; i < schema->table_count; i++)
        if (strcmp(schema->tables[i]->db->name, name) == 0)
            return schema->tables[i];
    fuzz_abort(__FILE__, __LINE__, "the site has that table");
}
