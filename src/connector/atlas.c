#include "connector/atlas.h"

#include "data/glossary.h"
#include "data/report.h"
#include "data/view.h"
#include "sql/spell.h"

#include <string.h>

bool atlas_open(const struct config *config, const struct data_access *access,
                const char *connection, struct arena *arena, struct atlas *atlas_out,
                struct error *err)
{
    size_t index = 0;
    if (!report_find_connection(access, connection, arena, &index, err))
        return false;
    *atlas_out = (struct atlas){ .access = access, .connection = config->connections[index].name };
    return query_view(access, index, arena, &atlas_out->view, err) &&
           glossary_for(access, index, arena, &atlas_out->glossary, err);
}

size_t atlas_count(const struct atlas *atlas, enum atlas_part part)
{
    const struct semantics *glossary = &atlas->glossary;
    const size_t counts[] = { [ATLAS_JOINS] = glossary->join_count,
                              [ATLAS_METRICS] = glossary->metric_count,
                              [ATLAS_SYNONYMS] = glossary->synonym_count,
                              [ATLAS_GOLDENS] = glossary->golden_count };
    return counts[part];
}

static void add_name(const struct atlas *atlas, const char *name, struct buf *out)
{
    sql_spell_name(&atlas->view.language, name, out);
}

void atlas_add_table_name(const struct atlas *atlas, const struct table *table, struct buf *out)
{
    if (strcmp(table->title, table->db->name) != 0) {
        add_name(atlas, table->db->schema, out);
        buf_add_char(out, '.');
    }
    add_name(atlas, table->db->name, out);
}

static void add_path(const struct atlas *atlas, const struct table *table,
                     const struct column *column, struct buf *out)
{
    atlas_add_table_name(atlas, table, out);
    buf_add_char(out, '.');
    add_name(atlas, column->db->name, out);
}

/* Within one tenant's rows, a key is still a key without its hidden tenant column. */
static bool shows_key(const struct atlas *atlas, const struct table *table, struct db_key key)
{
    size_t shown = 0;
    for (size_t i = 0; i < key.count; i++) {
        const struct column *column = &table->columns[key.columns[i]];
        if (view_shows(atlas->access, column))
            shown++;
        else if (column != table->tenant_column)
            return false;
    }
    return shown > 0;
}

void atlas_add_keys(const struct atlas *atlas, const struct table *table, struct buf *out)
{
    size_t start = out->size;
    for (size_t i = 0; i <= table->db->unique_key_count; i++) {
        struct db_key key = i == 0 ? table->db->primary_key : table->db->unique_keys[i - 1];
        if (!shows_key(atlas, table, key))
            continue;
        buf_printf(out, "%s%s", out->size > start ? "; " : "", i == 0 ? "primary key" : "unique");
        const char *separator = " ";
        for (size_t j = 0; j < key.count; j++) {
            const struct column *column = &table->columns[key.columns[j]];
            if (!view_shows(atlas->access, column))
                continue;
            buf_add(out, separator);
            add_name(atlas, column->db->name, out);
            separator = ", ";
        }
    }
}

void atlas_add_remarks(const struct table *table, struct buf *out)
{
    if (table->description != NULL)
        buf_add(out, table->description);
    if (table->tool_description != NULL)
        buf_printf(out, "%s%s", table->description != NULL ? " " : "", table->tool_description);
}

void atlas_add_column(const struct atlas *atlas, const struct column *column, struct buf *out)
{
    const struct db_column *db = column->db;
    add_name(atlas, db->name, out);
    if (db->type_name != NULL && db->type_name[0] != '\0')
        buf_printf(out, " %s", db->type_name);
    if (!db->nullable)
        buf_add(out, ", not null");
    if (column->encryption != NULL)
        buf_add(out, view_masks(atlas->access, column) ? ", encrypted and masked" : ", encrypted");
    if (column->description != NULL)
        buf_printf(out, ": %s", column->description);
}

static void add_join(const struct atlas *atlas, const struct join *join, struct buf *out)
{
    for (size_t i = 0; i < join->from_key.count; i++) {
        buf_add(out, i > 0 ? " AND " : "");
        add_path(atlas, join->from, &join->from->columns[join->from_key.columns[i]], out);
        buf_add(out, " = ");
        add_path(atlas, join->to, &join->to->columns[join->to_key.columns[i]], out);
    }
    buf_printf(out, " (%s)", config_cardinality_name(join->cardinality));
}

static void add_metric(const struct atlas *atlas, const struct metric *metric, struct buf *out)
{
    add_name(atlas, metric->name, out);
    buf_add(out, " over ");
    atlas_add_table_name(atlas, metric->table, out);
    if (metric->description != NULL)
        buf_printf(out, " (%s)", metric->description);
    buf_printf(out, ": %s", metric->expression);
}

static void add_meaning(const struct atlas *atlas, const struct meaning *meaning, struct buf *out)
{
    if (meaning->metric != NULL) {
        buf_add(out, "the metric ");
        add_name(atlas, meaning->metric->name, out);
    } else if (meaning->column != NULL) {
        buf_add(out, "the column ");
        add_path(atlas, meaning->table, meaning->column, out);
    } else {
        buf_add(out, "the table ");
        atlas_add_table_name(atlas, meaning->table, out);
    }
}

static void add_synonym(const struct atlas *atlas, const struct synonym *synonym, struct buf *out)
{
    buf_printf(out, "\"%s\" %s ", synonym->term,
               synonym->meaning_count > 1 ? "is ambiguous:" : "means");
    for (size_t i = 0; i < synonym->meaning_count; i++) {
        buf_add(out, i > 0 ? " or " : "");
        add_meaning(atlas, &synonym->meanings[i], out);
    }
}

void atlas_add_entry(const struct atlas *atlas, enum atlas_part part, size_t index, struct buf *out)
{
    const struct semantics *glossary = &atlas->glossary;
    if (part == ATLAS_JOINS)
        add_join(atlas, &glossary->joins[index], out);
    else if (part == ATLAS_METRICS)
        add_metric(atlas, &glossary->metrics[index], out);
    else if (part == ATLAS_SYNONYMS)
        add_synonym(atlas, &glossary->synonyms[index], out);
    else
        buf_printf(out, "%s\n  %s", glossary->goldens[index].question,
                   glossary->goldens[index].sql);
}
