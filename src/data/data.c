#include "data/data.h"

#include "base/crypto.h"
#include "data/source.h"
#include "db/catalog_cache.h"
#include "db/dialect.h"
#include "db/query.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum { CATALOG_MAX_AGE = 60 };

struct data {
    const struct config *config;
    const struct schema *schema;
    struct source *sources;
    size_t source_count;
};

struct opening {
    struct arena *arena;
    struct job *job;
    const struct config *config;
    bool cached, bears_outage;
    struct problems *problems;
};

static void drop_pool(void *pool)
{
    db_pool_free(pool);
}

static bool open_source(const struct opening *opening, const struct config_connection *connection,
                        struct source *source)
{
    source->options = (struct db_options){
        .name = connection->name,
        .odbc = connection->odbc,
        .folder = opening->config->folder,
        .dialect = connection->dialect != NULL ? db_dialect_named(connection->dialect) : NULL,
        .size = connection->pool_size,
        .timeout = opening->config->sql.timeout,
    };
    source->pool = arena_own(opening->arena, db_pool_new(&source->options), drop_pool);
    if (source->pool == NULL)
        problems_add_no_memory(opening->problems);
    return source->pool != NULL;
}

/* Configurations may share a state folder, so the name depends on the file too. */
static const char *cache_path(const struct opening *opening, const struct source *source)
{
    const char *identity[] = { opening->config->path, source->options.name };
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    if (!crypto_digest_list(identity, COUNT_OF(identity), digest))
        return NULL;
    return arena_printf(opening->arena, "%s/catalog-%.16s", opening->config->state_dir, digest);
}

static bool is_child(const struct config *config, const char *connection)
{
    for (size_t i = 0; i < config->stitch.child_count; i++)
        if (text_same_nocase(config->stitch.children[i].name, connection))
            return true;
    return false;
}

/* The last catalog of a child that is down, so that the others can still be asked; or NULL. */
static const struct db_catalog *recall_catalog(const struct opening *opening, struct source *source,
                                               const char *path, const struct error *err)
{
    if (!opening->bears_outage || err->code != ERROR_UNAVAILABLE ||
        !is_child(opening->config, source->options.name))
        return NULL;
    const struct db_catalog *catalog =
        db_catalog_load(opening->arena, path, opening->config->digest, INT_MAX);
    source->was_down = catalog != NULL;
    if (source->was_down)
        problems_warn_of_news(
            opening->problems,
            "connection \"%s\": its cached catalog serves, and questions that need it "
            "will fail until it answers: %s (%s)",
            source->options.name, err->message, err->detail);
    return catalog;
}

static const struct db_catalog *read_catalog(const struct opening *opening, struct source *source)
{
    const char *path = cache_path(opening, source);
    const char *stamp = opening->config->digest;
    if (path == NULL) {
        problems_add_no_memory(opening->problems);
        return NULL;
    }
    const struct db_catalog *catalog =
        opening->cached ? db_catalog_load(opening->arena, path, stamp, CATALOG_MAX_AGE) : NULL;
    if (catalog != NULL)
        return catalog;

    struct error err;
    if (!db_read_catalog(source->pool, opening->job, opening->arena, &catalog, &err))
        catalog = recall_catalog(opening, source, path, &err);
    if (catalog == NULL) {
        problems_add(opening->problems, "connection \"%s\": odbc: %s (%s)", source->options.name,
                     err.message, err.detail);
        opening->problems->outages += err.code == ERROR_UNAVAILABLE;
        return NULL;
    }
    /* A recalled one is saved too, so that plain CGI waits for a silent host only once a minute.
     * A missing state folder is a problem of its own, and is reported as one. */
    if (!db_catalog_save(catalog, path, stamp) && errno != ENOENT)
        problems_warn(opening->problems, "state-dir: could not save %s: %s", path, strerror(errno));
    return catalog;
}

static void check_fence(const struct opening *opening, const struct source *source)
{
    const char *name = source->options.name;
    bool knows_zone = true;
    struct error err;
    if (!db_check_fence(source->pool, opening->job, &knows_zone, &err)) {
        problems_add(opening->problems,
                     "connection \"%s\": its query tables cannot be served: %s%s%s", name,
                     err.message, err.detail[0] != '\0' ? " " : "", err.detail);
        opening->problems->outages += err.code == ERROR_UNAVAILABLE;
    } else if (!knows_zone) {
        problems_warn(
            opening->problems,
            "connection \"%s\": time-zone: the server could not be given the zone by name, "
            "so a query can put a timestamp in the wrong hour, day or month; set time-zone "
            "to a name that the server knows (on MariaDB and MySQL, load its zone tables "
            "with mysql_tzinfo_to_sql)",
            name);
    }
}

/* Plain CGI loads for every request, so it leaves this to the first query. */
static void check_fences(const struct opening *opening, const struct data *data)
{
    const struct semantics *semantics = data->schema->semantics;
    for (size_t i = 0; !opening->cached && semantics != NULL && i < data->source_count; i++)
        if (semantics[i].table_count > 0 && data->sources[i].dialect != NULL &&
            !data->sources[i].was_down)
            check_fence(opening, &data->sources[i]);
}

const struct data *data_open(struct arena *arena, struct job *job, const struct config *config,
                             unsigned cache_uses, struct problems *problems)
{
    const struct opening opening = { .arena = arena,
                                     .job = job,
                                     .config = config,
                                     .cached = (cache_uses & CACHE_IF_RECENT) != 0,
                                     .bears_outage = (cache_uses & CACHE_IF_CHILD_DOWN) != 0,
                                     .problems = problems };
    size_t count = config->connection_count;
    struct data *data = arena_alloc(arena, sizeof *data);
    struct source *sources = arena_array(arena, count, sizeof *sources);
    const struct db_catalog **catalogs = arena_array(arena, count, sizeof(struct db_catalog *));
    if (data == NULL || sources == NULL || catalogs == NULL) {
        problems_add_no_memory(problems);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const struct config_connection *connection = &config->connections[i];
        if (connection->odbc != NULL && open_source(&opening, connection, &sources[i]))
            catalogs[i] = read_catalog(&opening, &sources[i]);
        if (catalogs[i] != NULL) {
            sources[i].dialect = catalogs[i]->dialect;
            sources[i].default_schema = catalogs[i]->default_schema;
        }
    }
    *data =
        (struct data){ config, schema_build(arena, config, catalogs, problems), sources, count };
    if (data->schema == NULL)
        return NULL;
    check_fences(&opening, data);
    return data;
}

const struct schema *data_schema(const struct data *data)
{
    return data->schema;
}

const struct config *data_config(const struct data *data)
{
    return data->config;
}

const struct source *source_at(const struct data *data, size_t connection)
{
    return &data->sources[connection];
}

const struct source *source_of(const struct data *data, const struct table *table)
{
    return source_at(data, table->connection);
}

static bool can_do_without(const struct data *data, size_t connection)
{
    const struct chat_pair *chat = &data->schema->chat;
    return is_child(data->config, data->sources[connection].options.name) &&
           (chat->messages == NULL || chat->messages->connection != connection);
}

bool data_ping(const struct data *data, struct job *job, bool *all_answer_out, struct error *err)
{
    size_t down = 0;
    for (size_t i = 0; i < data->source_count; i++)
        if (!db_ping(data->sources[i].pool, job, err) &&
            (!can_do_without(data, i) || ++down == data->config->stitch.child_count))
            return false;
    *all_answer_out = down == 0;
    return true;
}
