/* Metrics, synonyms and golden queries, with their names resolved. Their SQL is judged later, by
 * the gate, which needs the finished schema. */
#include "schema/steps.h"

#include "base/buf.h"
#include "db/dialect.h"
#include "schema/columns.h"
#include "schema/names.h"

#include <string.h>

static const char *section(const struct source *source, const char *kind, const char *title)
{
    return build_text(source->build, "%s \"%s\"", kind, title);
}

/* Reports a table that the model cannot write SQL over. */
static bool require_query(const struct draft *draft, const char *origin, const char *key)
{
    if (query_tables_include(&draft->table))
        return true;
    if (!draft->lost[KEY_CHAT_CONNECTOR] && (draft->table.connectors & CONNECTOR_QUERY) == 0)
        report_at(draft->source, origin,
                  "%s: table \"%s\" is not open to SQL; add query to its chat-connector", key,
                  draft_title(draft));
    return false;
}

static const char *metric_query(const struct draft *draft, const char *expression)
{
    const struct source *source = draft->source;
    const struct db_table *table = draft->table.db;
    struct buf sql = { .arena = source->build->arena };
    buf_printf(&sql, METRIC_BEFORE "%s" METRIC_AFTER, expression);
    if (strcmp(draft->table.title, table->name) != 0) {
        db_dialect_quote(source->catalog->dialect, table->schema, &sql);
        buf_add_char(&sql, '.');
    }
    db_dialect_quote(source->catalog->dialect, table->name, &sql);
    source->build->out_of_memory |= sql.failed;
    return buf_text(&sql);
}

static bool read_metric(const struct source *source, const struct config_metric *written,
                        struct metric *metric_out)
{
    if (written->table == NULL)
        return false;
    const char *origin = section(source, "metric", written->name);
    struct draft *draft = table_find(source, written->table);
    if (draft == NULL) {
        report_at(source, origin, "table: %s", table_explain(source, written->table, &draft));
        return false;
    }
    if (!require_query(draft, origin, "table") || written->sql == NULL)
        return false;
    *metric_out = (struct metric){ written->name, written->description, &draft->table, written->sql,
                                   metric_query(draft, written->sql) };
    return true;
}

static void read_metrics(const struct source *source, struct semantics *semantics)
{
    const struct config_connection *connection = source->connection;
    struct metric *metrics = build_array(source->build, connection->metric_count, sizeof *metrics);
    semantics->metrics = metrics;
    for (size_t i = 0; metrics != NULL && i < connection->metric_count; i++)
        if (read_metric(source, &connection->metrics[i], &metrics[semantics->metric_count]))
            semantics->metric_count++;
}

/* All that one name in `means` could be. */
struct readings {
    const struct config_metric *metric;
    struct draft *table;
    struct draft_column column;
    const char *why_no_column; /* NULL if it names one */
};

static struct readings find_readings(const struct source *source, const char *name)
{
    struct readings readings = { .table = table_find(source, name) };
    for (size_t i = 0; i < source->connection->metric_count; i++)
        if (text_same_nocase(source->connection->metrics[i].name, name))
            readings.metric = &source->connection->metrics[i];
    readings.why_no_column = column_path_resolve(source, name, &readings.column);
    /* A table that the model cannot query is no rival to a metric or a column. */
    if (readings.table != NULL && !query_tables_include(&readings.table->table) &&
        (readings.metric != NULL || readings.why_no_column == NULL))
        readings.table = NULL;
    return readings;
}

static void report_unknown(const struct source *source, const struct semantics *semantics,
                           const char *origin, const char *name, const struct readings *readings)
{
    if (strchr(name, '.') != NULL) {
        report_at(source, origin, "means: %s", readings->why_no_column);
        return;
    }
    struct text_nearest nearest = { .typed = name };
    for (size_t i = 0; i < source->connection->metric_count; i++)
        text_nearest_offer(&nearest, source->connection->metrics[i].name);
    for (size_t i = 0; i < semantics->table_count; i++)
        text_nearest_offer(&nearest, semantics->tables[i]->title);
    report_at(source, origin, "means: there is no metric or table \"%s\"; %s", name,
              name_suggest(source->build, &nearest, "name a metric, a table or table.column"));
}

/* False if the metric had a fault, which has been reported. */
static bool mean_metric(const struct semantics *semantics, const struct config_metric *written,
                        struct meaning *meaning_out)
{
    for (size_t i = 0; i < semantics->metric_count; i++) {
        if (semantics->metrics[i].name == written->name) {
            *meaning_out =
                (struct meaning){ .name = written->name, .metric = &semantics->metrics[i] };
            return true;
        }
    }
    return false;
}

static bool mean_column(struct draft_column named, const char *origin, struct meaning *meaning_out)
{
    const struct draft *draft = named.draft;
    if (!require_query(draft, origin, "means"))
        return false;
    const struct column *column = &draft->columns[named.index];
    const char *name =
        build_text(draft->source->build, "%s.%s", draft->table.title, column->db->name);
    if (column_withheld_by(column) != NULL) {
        report_at(draft->source, origin,
                  "means: %s keeps %s from everyone; take it off this list, or show the column",
                  column_withheld_by(column), name);
        return false;
    }
    *meaning_out = (struct meaning){ .name = name, .table = &draft->table, .column = column };
    return true;
}

static bool read_meaning(const struct source *source, const struct semantics *semantics,
                         const char *origin, const char *name, struct meaning *meaning_out)
{
    struct readings readings = find_readings(source, name);
    bool is_column = readings.why_no_column == NULL;
    if (readings.metric != NULL && (readings.table != NULL || is_column))
        report_at(source, origin, "means: \"%s\" is both a metric and a %s; rename the metric",
                  name, is_column ? "column" : "table");
    else if (readings.table != NULL && is_column)
        report_at(source, origin,
                  "means: \"%s\" is both a table and a column; put a schema before the column's "
                  "table, or take it off this list",
                  name);
    else if (readings.metric != NULL)
        return mean_metric(semantics, readings.metric, meaning_out);
    else if (is_column)
        return mean_column(readings.column, origin, meaning_out);
    else if (readings.table == NULL)
        report_unknown(source, semantics, origin, name, &readings);
    else if (require_query(readings.table, origin, "means")) {
        const struct table *table = &readings.table->table;
        *meaning_out = (struct meaning){ .name = table->title, .table = table };
        return true;
    }
    return false;
}

static bool has_meaning(const struct synonym *synonym, const struct meaning *meaning)
{
    for (size_t i = 0; i < synonym->meaning_count; i++) {
        const struct meaning *other = &synonym->meanings[i];
        if (other->metric == meaning->metric && other->table == meaning->table &&
            other->column == meaning->column)
            return true;
    }
    return false;
}

static struct synonym read_synonym(const struct source *source, const struct semantics *semantics,
                                   const struct config_synonym *written)
{
    const char *origin = section(source, "synonym", written->term);
    struct meaning *meanings = build_array(source->build, written->means.count, sizeof *meanings);
    struct synonym synonym = { written->term, meanings, 0 };
    for (size_t i = 0; meanings != NULL && i < written->means.count; i++) {
        struct meaning meaning;
        if (!read_meaning(source, semantics, origin, written->means.items[i], &meaning))
            continue;
        if (has_meaning(&synonym, &meaning))
            report_at(source, origin, "means: %s is listed twice; keep one", meaning.name);
        else
            meanings[synonym.meaning_count++] = meaning;
    }
    return synonym;
}

static void read_synonyms(const struct source *source, struct semantics *semantics)
{
    const struct config_connection *connection = source->connection;
    struct synonym *synonyms =
        build_array(source->build, connection->synonym_count, sizeof *synonyms);
    semantics->synonyms = synonyms;
    for (size_t i = 0; synonyms != NULL && i < connection->synonym_count; i++) {
        struct synonym synonym = read_synonym(source, semantics, &connection->synonyms[i]);
        if (synonym.meaning_count > 0)
            synonyms[semantics->synonym_count++] = synonym;
    }
}

static void read_goldens(const struct source *source, struct semantics *semantics)
{
    const struct config_connection *connection = source->connection;
    struct golden *goldens = build_array(source->build, connection->golden_count, sizeof *goldens);
    semantics->goldens = goldens;
    for (size_t i = 0; goldens != NULL && i < connection->golden_count; i++) {
        const struct config_golden *written = &connection->goldens[i];
        if (written->sql != NULL)
            goldens[semantics->golden_count++] = (struct golden){ written->question, written->sql };
    }
}

void semantics_read(const struct source *source, struct semantics *semantics)
{
    read_metrics(source, semantics);
    read_synonyms(source, semantics);
    read_goldens(source, semantics);
}
