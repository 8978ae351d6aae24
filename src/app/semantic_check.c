#include "app/semantic_check.h"

#include "base/phrase.h"
#include "data/query.h"
#include "sql/parser.h"

#include <string.h>

#define CHECK_MEMORY_LIMIT (256 * MIB)

#define NAMES_HINT "SQL sees only tables with query in chat-connector, and no hidden column"

struct checker {
    const char *connection;
    const struct semantics *semantics;
    struct sql_view view;
    struct arena *arena;
    struct problems *problems;
};

/* A comma, an alias, DISTINCT or a clause would pass the gate as part of the metric's query. None
 * of them leaves a lone select item that can also stand in parentheses. */
static bool is_one_expression(const struct checker *checker, const struct metric *metric,
                              const struct sql_query *query, struct arena *scratch,
                              struct error *err)
{
    size_t table_at = strlen(METRIC_BEFORE METRIC_AFTER) + strlen(metric->expression);
    if (query->kind != QUERY_SELECT || query->outputs.count != 1 || query->from == NULL ||
        query->from->kind != SOURCE_TABLE || query->from->at != table_at)
        return fail(err, ERROR_INVALID_REQUEST, "This is not one expression.");
    const char *enclosed = arena_printf(scratch, "SELECT (%s\n)", metric->expression);
    struct sql_query *unused;
    if (enclosed == NULL)
        return fail_memory(err);
    return sql_parse(&checker->view.language, enclosed, scratch, &unused, err);
}

static void check_metric(const struct checker *checker, const struct metric *metric,
                         struct arena *scratch)
{
    const struct sql_statement *statement;
    struct error err;
    if (!sql_gate(&checker->view, metric->query, scratch, &statement, &err))
        problems_add(checker->problems,
                     "connection \"%s\": metric \"%s\": sql: refused as SELECT ... FROM %s: %s "
                     "(Write one expression over that table; " NAMES_HINT ".)",
                     checker->connection, metric->name, metric->table->title, err.message);
    else if (is_one_expression(checker, metric, statement->query, scratch, &err))
        return;
    else if (err.code != ERROR_INVALID_REQUEST)
        problems_add_no_memory(checker->problems);
    else
        problems_add(checker->problems,
                     "connection \"%s\": metric \"%s\": sql: this is not exactly one expression; "
                     "write one such as SUM(total), with no alias, list or clause, or make it a "
                     "golden query",
                     checker->connection, metric->name);
}

static void check_golden(const struct checker *checker, const struct golden *golden,
                         struct arena *scratch)
{
    const struct sql_statement *statement;
    struct error err;
    if (!sql_gate(&checker->view, golden->sql, scratch, &statement, &err))
        problems_add(checker->problems,
                     "connection \"%s\": golden \"%s\": sql: %s (Write one SELECT; " NAMES_HINT
                     ".)",
                     checker->connection, golden->question, err.message);
}

static bool check_sql(const struct checker *checker)
{
    const struct semantics *semantics = checker->semantics;
    for (size_t i = 0; i < semantics->metric_count + semantics->golden_count; i++) {
        struct arena *scratch = arena_new(CHECK_MEMORY_LIMIT);
        if (scratch == NULL)
            return false;
        if (i < semantics->metric_count)
            check_metric(checker, &semantics->metrics[i], scratch);
        else
            check_golden(checker, &semantics->goldens[i - semantics->metric_count], scratch);
        arena_free(scratch);
    }
    return true;
}

/* The titles of one kind of section, as a question would be searched for them. */
struct titles {
    const char *kind;
    bool minds_signs;
    struct title {
        const char *text;
        struct phrase phrase;
    } * items;
    size_t count;
};

static bool check_title(const struct checker *checker, struct titles *titles, const char *text)
{
    struct phrase phrase;
    titles->items =
        arena_extend(checker->arena, titles->items, titles->count, sizeof *titles->items);
    if (titles->items == NULL || !phrase_split(checker->arena, text, &phrase))
        return false;
    if (phrase.count == 0)
        problems_add(checker->problems,
                     "connection \"%s\": %s \"%s\": no question could match this title; put a "
                     "word in it",
                     checker->connection, titles->kind, text);
    for (size_t i = 0; phrase.count > 0 && i < titles->count; i++) {
        if (!phrase_same(phrase, titles->items[i].phrase) ||
            (titles->minds_signs && !phrase_same_signs(text, titles->items[i].text)))
            continue;
        problems_add(checker->problems,
                     "connection \"%s\": %s \"%s\": this is a duplicate of %s \"%s\", as case, "
                     "punctuation and plurals are ignored; merge the two, or reword one",
                     checker->connection, titles->kind, text, titles->kind, titles->items[i].text);
        break;
    }
    titles->items[titles->count++] = (struct title){ text, phrase };
    return true;
}

static bool check_titles(const struct checker *checker)
{
    const struct semantics *semantics = checker->semantics;
    struct titles metrics = { .kind = "metric" }, synonyms = { .kind = "synonym" },
                  goldens = { .kind = "golden", .minds_signs = true };
    bool ok = true;
    for (size_t i = 0; ok && i < semantics->metric_count; i++)
        ok = check_title(checker, &metrics, semantics->metrics[i].name);
    for (size_t i = 0; ok && i < semantics->synonym_count; i++)
        ok = check_title(checker, &synonyms, semantics->synonyms[i].term);
    for (size_t i = 0; ok && i < semantics->golden_count; i++)
        ok = check_title(checker, &goldens, semantics->goldens[i].question);
    return ok;
}

void semantic_check(const struct config *config, const struct data *data, struct problems *problems)
{
    for (size_t i = 0; i < config->connection_count; i++) {
        struct checker checker = { .connection = config->connections[i].name,
                                   .semantics = &data_schema(data)->semantics[i],
                                   .arena = arena_new(CHECK_MEMORY_LIMIT),
                                   .problems = problems };
        struct error err;
        if (checker.arena == NULL ||
            !query_widest_view(data, i, checker.arena, &checker.view, &err) ||
            !check_sql(&checker) || !check_titles(&checker))
            problems_add_no_memory(problems);
        arena_free(checker.arena);
    }
}
