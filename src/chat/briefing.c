#include "chat/briefing.h"

#include "chat/advice.h"
#include "connector/atlas.h"
#include "data/report.h"
#include "data/view.h"

/* In bytes. The tables may take half a byte for each token of input, about an eighth of it. */
enum { FULL_CEILING = 48 * 1024, INDEX_CEILING = 20 * 1024 };

/* In an index, metrics, synonyms and golden queries each have one of this many shares. */
enum { INDEX_SHARES = 6 };

static const char *const headings[] = {
    [ATLAS_JOINS] = "Joins",
    [ATLAS_METRICS] = "Metrics",
    [ATLAS_SYNONYMS] = "Synonyms",
    [ATLAS_GOLDENS] = "Golden queries, each verified to answer its question",
};

static void add_advice(const struct config *config, const struct atlas *atlas, struct buf *out)
{
    buf_printf(out, "\n\n# SQL\n\nYou can query the database \"%s\". Its dialect is %s.\n\n",
               atlas->connection, advice_dialect_name(atlas));
    advice_add_general(atlas->access->caller, out);
    advice_add_dialect(atlas, out);
    advice_add_last(config, out);
}

static void add_table(const struct atlas *atlas, const struct table *table, struct buf *out)
{
    buf_add(out, "\n\nTable ");
    atlas_add_table_name(atlas, table, out);
    size_t before_keys = out->size;
    buf_add(out, " (");
    size_t inside = out->size;
    atlas_add_keys(atlas, table, out);
    if (out->size == inside)
        buf_truncate(out, before_keys);
    else
        buf_add_char(out, ')');
    if (table->description != NULL || table->tool_description != NULL)
        buf_add(out, ": ");
    atlas_add_remarks(table, out);
    for (size_t i = 0; i < table->column_count; i++) {
        if (view_shows(atlas->access, &table->columns[i])) {
            buf_add(out, "\n- ");
            atlas_add_column(atlas, &table->columns[i], out);
        }
    }
}

/* Adds whole entries until `out` would pass `end`, and returns how many are left out. */
static size_t add_part(const struct atlas *atlas, enum atlas_part part, size_t end, struct buf *out)
{
    size_t count = atlas_count(atlas, part);
    if (count > 0)
        buf_printf(out, "\n\n%s:", headings[part]);
    for (size_t i = 0; i < count; i++) {
        size_t before = out->size;
        buf_add(out, "\n- ");
        atlas_add_entry(atlas, part, i, out);
        if (out->size > end) {
            buf_truncate(out, before);
            return count - i;
        }
    }
    return 0;
}

static bool add_everything(const struct atlas *atlas, size_t end, struct buf *out)
{
    for (size_t i = 0; i < atlas->glossary.table_count && out->size <= end; i++)
        add_table(atlas, atlas->glossary.tables[i], out);
    for (enum atlas_part part = 0; part < ATLAS_PART_COUNT; part++)
        if (add_part(atlas, part, end, out) > 0)
            return false;
    return out->size <= end;
}

/* As add_part(), for the names of the tables. */
static size_t list_tables(const struct atlas *atlas, bool described, size_t end, struct buf *out)
{
    size_t count = atlas->glossary.table_count;
    for (size_t i = 0; i < count; i++) {
        const struct table *table = atlas->glossary.tables[i];
        size_t before = out->size;
        buf_add_char(out, '\n');
        atlas_add_table_name(atlas, table, out);
        if (described && table->description != NULL)
            buf_printf(out, ": %s", table->description);
        if (out->size > end) {
            buf_truncate(out, before);
            return count - i;
        }
    }
    return 0;
}

static void admit_omission(size_t left_out, struct buf *out)
{
    if (left_out > 0)
        buf_printf(out, "\n(%zu more not listed: search with describe_schema.)", left_out);
}

static void add_index(const struct atlas *atlas, size_t budget, struct buf *out)
{
    size_t end = out->size + budget;
    buf_add(out, "\n\nThe schema is too large to give here, so this is an index. Before you query "
                 "a table, call describe_schema for its columns and joins; never guess them.");
    for (enum atlas_part part = ATLAS_METRICS; part < ATLAS_PART_COUNT; part++)
        admit_omission(add_part(atlas, part, out->size + budget / INDEX_SHARES, out), out);
    buf_add(out, "\n\nTables:");
    size_t start = out->size;
    if (list_tables(atlas, true, end, out) == 0)
        return;
    buf_truncate(out, start);
    admit_omission(list_tables(atlas, false, end, out), out);
}

static size_t budget_under(const struct config_model *model, size_t ceiling)
{
    int input_tokens = model->context_tokens - model->max_tokens;
    size_t budget = input_tokens > 0 ? (size_t)input_tokens / 2 : 0;
    return budget < ceiling ? budget : ceiling;
}

/* A skeleton reaches no model, but `tablechat tools` prints it. */
static const char *or_missing(const char *text)
{
    return text != NULL ? text : "(missing)";
}

/* Names only the tables: a key's columns are part of a schema, and describe_schema gives them. */
static void add_join_keys(const struct config *config, const struct data_access *access,
                          const struct stitch *stitch, struct buf *out)
{
    size_t shown = 0;
    for (size_t i = 0; i < stitch->key_count; i++) {
        const struct stitch_key *key = &stitch->keys[i];
        if (!view_shows_join_key(access, key))
            continue;
        if (shown++ == 0)
            buf_add(out, "\nThese checked join keys are the only way to join one database to "
                         "another. describe_schema gives their columns with either table.");
        buf_printf(out, "\n- %s in \"%s\" to %s in \"%s\" (%s)", key->from.table->title,
                   config->connections[key->from.connection].name, key->to.table->title,
                   config->connections[key->to.connection].name,
                   config_cardinality_name(key->cardinality));
    }
    if (shown == 0)
        buf_add(out, "\nThere is no join key, so rows of two databases cannot be joined.");
}

/* One pointer for each child that the caller may query, and none of its schema. */
static bool add_stitch(const struct config *config, const struct data_access *access,
                       struct strings connections, struct buf *out, struct error *err)
{
    const struct stitch *stitch = data_schema(access->data)->stitch;
    buf_printf(out,
               "\n\n# SQL\n\nThe databases below make up \"%s\": %s\n\n"
               "- Their schemas are not given here. Choose the databases that the question needs, "
               "and call describe_schema on each before you query it; never guess a name.\n"
               "- run_sql reads one database. To combine several, use run_stitched_sql.\n",
               or_missing(stitch->name), or_missing(stitch->description));
    advice_add_general(access->caller, out);
    advice_add_last(config, out);
    buf_add_char(out, '\n');
    for (size_t i = 0; i < stitch->child_count; i++) {
        const struct stitch_child *child = &stitch->children[i];
        struct atlas atlas;
        if (!strings_contain(connections, child->name))
            continue;
        if (!atlas_open(config, access, child->name, out->arena, &atlas, err))
            return false;
        buf_printf(out, "\nDatabase \"%s\" (%s): %s\nUse it for: %s\n", child->name,
                   advice_dialect_name(&atlas), or_missing(child->role),
                   or_missing(child->use_when));
        advice_add_dialect(&atlas, out);
    }
    add_join_keys(config, access, stitch, out);
    return true;
}

bool briefing_add(const struct config *config, const struct data_access *access, struct buf *out,
                  bool *crowded_out, struct error *err)
{
    *crowded_out = false;
    struct strings connections;
    struct atlas atlas;
    if (!report_connections(access, out->arena, &connections, err))
        return false;
    if (connections.count == 0 || (access->caller->unattended && config->sql.needs_approval))
        return true;
    if (config->stitch.is_present)
        return add_stitch(config, access, connections, out, err);
    if (!atlas_open(config, access, NULL, out->arena, &atlas, err))
        return false;
    add_advice(config, &atlas, out);
    size_t start = out->size;
    if (!add_everything(&atlas, start + budget_under(&config->model, FULL_CEILING), out)) {
        buf_truncate(out, start);
        add_index(&atlas, budget_under(&config->model, INDEX_CEILING), out);
        *crowded_out =
            config->model.in_use && budget_under(&config->model, FULL_CEILING) < FULL_CEILING;
    }
    return true;
}

bool briefing_add_dialects(const struct config *config, const struct data_access *access,
                           struct buf *out, struct error *err)
{
    struct strings connections;
    struct buf details = { .arena = out->arena };
    if (!report_connections(access, out->arena, &connections, err))
        return false;
    /* Every name comes before any advice, as a client may cut a long description short. */
    for (size_t i = 0; i < connections.count; i++) {
        struct atlas atlas;
        if (!atlas_open(config, access, connections.items[i], out->arena, &atlas, err))
            return false;
        buf_printf(out, " The dialect of \"%s\" is %s.", atlas.connection,
                   advice_dialect_name(&atlas));
        buf_printf(&details, "\nIn \"%s\":\n", atlas.connection);
        advice_add_dialect(&atlas, &details);
    }
    if (details.failed)
        return fail_memory(err);
    buf_printf(out, "\n%s", buf_text(&details));
    return true;
}
