#include "schema/stitch_key.h"

#include "db/identity.h"
#include "schema/columns.h"

#include <string.h>
#include <strings.h>

#define LONGEST_SIDE (4 * KIB)

#define refuse(err, ...) fail(err, ERROR_INVALID_REQUEST, __VA_ARGS__)

const struct table *stitch_tenant_table(const struct table *table)
{
    while (table->tenant_via != NULL)
        table = table->tenant_via->parent;
    return table->tenant_column != NULL ? table : NULL;
}

bool stitch_side_is_unique(const struct stitch_key *key, const struct stitch_side *side)
{
    return side == &key->from ? cardinality_is_from_one(key->cardinality)
                              : cardinality_is_to_one(key->cardinality);
}

/* Looks for a name among several. Case matters only where ignoring it would be ambiguous. */
struct finder {
    struct text_nearest nearest;
    const void *exact, *loose;
    size_t loose_count;
};

static void offer(struct finder *finder, const char *name, const void *item)
{
    if (strcmp(name, finder->nearest.typed) == 0)
        finder->exact = item;
    if (text_same_nocase(name, finder->nearest.typed)) {
        finder->loose = item;
        finder->loose_count++;
    }
    text_nearest_offer(&finder->nearest, name);
}

static const void *found(const struct finder *finder)
{
    return finder->exact != NULL ? finder->exact : finder->loose_count == 1 ? finder->loose : NULL;
}

static bool suggest(const struct finder *finder, const char *otherwise, struct error *err)
{
    if (finder->nearest.best != NULL)
        return refuse(err, "%s; did you mean \"%s\"?", err->message, finder->nearest.best);
    return refuse(err, "%s; %s", err->message, otherwise);
}

static bool find_child(const struct stitch_context *context, const char *name,
                       struct stitch_side *side, struct error *err)
{
    const struct stitch *stitch = context->schema->stitch;
    struct finder finder = { .nearest.typed = name };
    for (size_t i = 0; i < stitch->child_count; i++)
        offer(&finder, stitch->children[i].name, &stitch->children[i]);
    const struct stitch_child *child = found(&finder);
    if (child == NULL) {
        error_set(err, ERROR_INVALID_REQUEST, "the stitch has no child \"%.80s\"", name);
        return suggest(&finder, "a side of a key starts with the name of one", err);
    }
    side->connection = child->connection;
    return true;
}

static bool find_table(const struct stitch_context *context, const char *title,
                       struct stitch_side *side, struct error *err)
{
    const struct semantics *semantics = &context->schema->semantics[side->connection];
    struct finder finder = { .nearest.typed = title };
    for (size_t i = 0; i < semantics->table_count; i++) {
        const struct table *table = semantics->tables[i];
        size_t size = strlen(table->db->schema);
        offer(&finder, table->title, table);
        if (strcmp(table->title, table->db->name) == 0 &&
            strncmp(title, table->db->schema, size) == 0 && title[size] == '.' &&
            strcmp(title + size + 1, table->db->name) == 0)
            finder.exact = table;
    }
    side->table = found(&finder);
    if (side->table != NULL)
        return true;
    error_set(err, ERROR_INVALID_REQUEST, "connection \"%s\" has no query table \"%.80s\"",
              context->config->connections[side->connection].name, title);
    return suggest(&finder, "it must exist, have chat-connector = query and not be hidden", err);
}

/* The kinds of value that can identify something. Text compares with each of the others. */
enum family { FAMILY_NONE, FAMILY_TEXT, FAMILY_WHOLE, FAMILY_UUID, FAMILY_DATE };

static enum family family_of(const struct db_column *column)
{
    if ((column->traits & (DB_ENUM | DB_UNTYPED)) != 0)
        return FAMILY_TEXT;
    switch (column->type) {
    case DB_TEXT:
        return FAMILY_TEXT;
    case DB_INTEGER:
        return FAMILY_WHOLE;
    case DB_DECIMAL:
        return column->scale == 0 ? FAMILY_WHOLE : FAMILY_NONE;
    case DB_UUID:
        return FAMILY_UUID;
    case DB_DATE:
        return FAMILY_DATE;
    default:
        return FAMILY_NONE;
    }
}

static bool check_usable(const struct table *table, const struct column *column, struct error *err)
{
    const char *name = column->db->name;
    if (column->hidden)
        return refuse(err, "%s.%s is hidden, so no query could join on it%s", table->title, name,
                      column == table->tenant_column ? "; leave it out, as the tenant is implied"
                                                     : "");
    if (column_withheld_by(column) != NULL)
        return refuse(err, "%s.%s is under policy-read-deny, so no query could join on it",
                      table->title, name);
    if (column->encryption != NULL)
        return refuse(err, "%s.%s is encrypted, so its values cannot be compared", table->title,
                      name);
    if (family_of(column->db) == FAMILY_NONE)
        return refuse(err,
                      "%s.%s is of type %s, and a key takes only whole numbers, text, UUIDs and "
                      "dates",
                      table->title, name, column->db->type_name);
    return true;
}

static bool find_columns(const struct stitch_context *context, struct strings names,
                         struct stitch_side *side, struct error *err)
{
    const struct table *table = side->table;
    if ((table->actions & ACTION_READ) == 0)
        return refuse(err, "policy-actions lets nobody read %s", table->title);
    if (names.count > STITCH_MAX_KEY_COLUMNS)
        return refuse(err, "a key has at most %d columns on a side", STITCH_MAX_KEY_COLUMNS);
    const struct column **columns =
        arena_array(context->arena, names.count, sizeof(struct column *));
    if (columns == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < names.count; i++) {
        struct finder finder = { .nearest.typed = names.items[i] };
        for (size_t j = 0; j < table->column_count; j++)
            offer(&finder, table->columns[j].db->name, &table->columns[j]);
        columns[i] = found(&finder);
        if (columns[i] == NULL) {
            error_set(err, ERROR_INVALID_REQUEST, "%s has no column \"%.80s\"", table->title,
                      names.items[i]);
            return suggest(&finder, "check it against the database", err);
        }
        for (size_t j = 0; j < i; j++)
            if (columns[j] == columns[i])
                return refuse(err, "%s.%s is listed twice", table->title, columns[i]->db->name);
        if (!check_usable(table, columns[i], err))
            return false;
    }
    side->columns = columns;
    return true;
}

static bool resolve(const struct stitch_context *context, struct strings from, struct strings to,
                    struct stitch_key *key, struct error *err)
{
    if (key->from.connection == key->to.connection)
        return refuse(err, "both sides are in one connection; declare that with a join section");
    if (from.count != to.count)
        return refuse(err, "one side has %zu column%s and the other %zu; list as many on each",
                      from.count, text_plural(from.count), to.count);
    if (!find_columns(context, from, &key->from, err) || !find_columns(context, to, &key->to, err))
        return false;
    key->column_count = from.count;
    for (size_t i = 0; i < key->column_count; i++) {
        const struct db_column *a = key->from.columns[i]->db, *b = key->to.columns[i]->db;
        if (family_of(a) != family_of(b) && family_of(a) != FAMILY_TEXT &&
            family_of(b) != FAMILY_TEXT)
            return refuse(err, "%s.%s (%s) and %s.%s (%s) have types that do not compare",
                          key->from.table->title, a->name, a->type_name, key->to.table->title,
                          b->name, b->type_name);
    }
    return true;
}

typedef bool name_finder(const struct stitch_context *context, const char *name,
                         struct stitch_side *side, struct error *err);

/* Steps past the longest name that `find` knows and a dot follows, as a name may hold dots. */
static bool take_name(const struct stitch_context *context, const char **rest, name_finder *find,
                      struct stitch_side *side, struct error *err)
{
    error_set(err, ERROR_INVALID_REQUEST, "write each side as CONNECTION.TABLE.COLUMN");
    for (size_t size = strlen(*rest); size-- > 0;) {
        if ((*rest)[size] != '.')
            continue;
        const char *name = arena_copy(context->arena, *rest, size);
        if (name == NULL)
            return fail_memory(err);
        if (find(context, name, side, err)) {
            *rest += size + 1;
            return true;
        }
    }
    return false;
}

static bool parse_side(const struct stitch_context *context, const char *text,
                       struct stitch_side *side, struct strings *names_out, struct error *err)
{
    struct strings pieces;
    if (!text_is_clean(text, strlen(text)) || strlen(text) > LONGEST_SIDE)
        return refuse(err, "a side of a key is UTF-8 text of at most 4 KiB");
    if (!text_split(context->arena, text, ',', &pieces))
        return fail_memory(err);
    const char **names = arena_array(context->arena, pieces.count, sizeof *names);
    if (names == NULL)
        return fail_memory(err);
    const char *first = pieces.count > 0 ? pieces.items[0] : "", *rest = first;
    if (!take_name(context, &rest, find_child, side, err) ||
        !take_name(context, &rest, find_table, side, err))
        return false;
    /* Later columns may repeat the connection and the table. */
    size_t prefix = (size_t)(rest - first);
    for (size_t i = 0; i < pieces.count; i++)
        names[i] =
            pieces.items[i] + (strncasecmp(pieces.items[i], first, prefix) == 0 ? prefix : 0);
    *names_out = (struct strings){ names, pieces.count };
    return true;
}

bool stitch_key_parse(const struct stitch_context *context, const char *from, const char *to,
                      enum cardinality cardinality, struct stitch_key *key_out, struct error *err)
{
    struct strings from_names, to_names;
    *key_out = (struct stitch_key){ .cardinality = cardinality };
    return parse_side(context, from, &key_out->from, &from_names, err) &&
           parse_side(context, to, &key_out->to, &to_names, err) &&
           resolve(context, from_names, to_names, key_out, err);
}

static bool identify(const struct stitch_context *context, const struct stitch_side *side,
                     const char **database_out, struct error *err)
{
    const struct config_connection *connection = &context->config->connections[side->connection];
    char *digest = arena_alloc(context->arena, CRYPTO_DIGEST_TEXT_SIZE);
    *database_out = digest;
    return digest != NULL
               ? db_identity(context->arena, connection->name, connection->odbc, digest, err)
               : fail_memory(err);
}

static bool side_to_claim(const struct stitch_context *context, const struct stitch_side *side,
                          size_t count, struct claim_side *claim_out, struct error *err)
{
    const char **names = arena_array(context->arena, count, sizeof *names);
    if (names == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        names[i] = side->columns[i]->db->name;
    *claim_out =
        (struct claim_side){ .connection = context->config->connections[side->connection].name,
                             .table = side->table->title,
                             .columns = { names, count },
                             .per_tenant = stitch_tenant_table(side->table) != NULL };
    return identify(context, side, &claim_out->database, err);
}

bool stitch_key_to_claim(const struct stitch_context *context, const struct stitch_key *key,
                         struct claim *claim_out, struct error *err)
{
    *claim_out = (struct claim){ .cardinality = config_cardinality_name(key->cardinality) };
    return side_to_claim(context, &key->from, key->column_count, &claim_out->from, err) &&
           side_to_claim(context, &key->to, key->column_count, &claim_out->to, err);
}

static bool side_from_claim(const struct stitch_context *context, const struct claim_side *claim,
                            const struct stitch_key *key, struct stitch_side *side,
                            struct error *err)
{
    const char *database = NULL;
    if (!find_child(context, claim->connection, side, err) ||
        !identify(context, side, &database, err))
        return false;
    if (claim->database == NULL || strcmp(claim->database, database) != 0)
        return refuse(err, "connection \"%s\" now points at another database than was checked",
                      claim->connection);
    if (!find_table(context, claim->table, side, err))
        return false;
    if (claim->per_tenant && stitch_side_is_unique(key, side) &&
        stitch_tenant_table(side->table) == NULL)
        return refuse(err, "%s was checked within each tenant, and has no tenant now",
                      side->table->title);
    return true;
}

bool stitch_key_from_claim(const struct stitch_context *context, const struct claim *claim,
                           struct stitch_key *key_out, struct error *err)
{
    const char *digest = claim_digest(context->arena, claim);
    *key_out = (struct stitch_key){ 0 };
    if (digest == NULL)
        return fail_memory(err);
    if (claim->digest == NULL || strcmp(claim->digest, digest) != 0 || claim->cardinality == NULL ||
        !config_cardinality_named(claim->cardinality, &key_out->cardinality))
        return refuse(err, "it was typed or edited by hand, so it has not been checked");
    return side_from_claim(context, &claim->from, key_out, &key_out->from, err) &&
           side_from_claim(context, &claim->to, key_out, &key_out->to, err) &&
           resolve(context, claim->from.columns, claim->to.columns, key_out, err);
}
