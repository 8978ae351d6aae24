#include "connector/atlas_search.h"

#include "data/view.h"
#include "sql/walk.h"

#include <stdlib.h>
#include <string.h>

#define SCRATCH_LIMIT (64 * MIB)

/* A shorter word counts only where it stands alone, and not inside a name like InvoiceLine. */
enum { SHORTEST_PART = 4 };

/* What one word is worth, by the best place in which a table has it. */
enum { IN_COLUMN = 1, IN_DESCRIPTION = 3, IN_NAME = 6 };

static bool has_inside(const struct phrase_word *word, const struct phrase_word *wanted)
{
    size_t size = wanted->size - (wanted->text[wanted->size - 1] == 's');
    for (size_t at = 0; size >= SHORTEST_PART && at + size <= word->size; at++)
        if (memcmp(word->text + at, wanted->text, size) == 0)
            return true;
    return false;
}

/* A bit for each of the search's words that `text`, which may be NULL, has. */
static uint32_t words_in(struct search *search, const char *text)
{
    if (text == NULL || search->words.count == 0)
        return 0;
    struct arena *scratch = arena_new(SCRATCH_LIMIT);
    struct phrase phrase = { 0 };
    search->failed |= scratch == NULL || !phrase_split(scratch, text, &phrase);
    uint32_t found = 0;
    for (size_t i = 0; i < search->words.count; i++)
        for (size_t j = 0; j < phrase.count; j++)
            if (phrase_same_word(&phrase.words[j], &search->words.words[i]) ||
                has_inside(&phrase.words[j], &search->words.words[i]))
                found |= UINT32_C(1) << i;
    arena_free(scratch);
    return found;
}

static uint32_t words_in_column(struct search *search, const struct column *column)
{
    return words_in(search, column->db->name) | words_in(search, column->description);
}

bool search_finds_column(struct search *search, const struct column *column)
{
    return search->words.count == 0 || words_in_column(search, column) != 0;
}

static const struct table *table_meant(const struct meaning *meaning)
{
    return meaning->metric != NULL ? meaning->metric->table : meaning->table;
}

/* The words in the table's own name, and in those of its metrics and synonyms. */
static uint32_t words_in_names(struct search *search, const struct table *table)
{
    const struct semantics *glossary = &search->atlas->glossary;
    uint32_t found = words_in(search, table->title);
    for (size_t i = 0; i < glossary->metric_count; i++)
        if (glossary->metrics[i].table == table)
            found |= words_in(search, glossary->metrics[i].name);
    for (size_t i = 0; i < glossary->synonym_count; i++)
        for (size_t j = 0; j < glossary->synonyms[i].meaning_count; j++)
            if (table_meant(&glossary->synonyms[i].meanings[j]) == table)
                found |= words_in(search, glossary->synonyms[i].term);
    return found;
}

static unsigned score_table(struct search *search, const struct table *table)
{
    uint32_t named = words_in_names(search, table), in_columns = 0;
    uint32_t described =
        words_in(search, table->description) | words_in(search, table->tool_description);
    for (size_t i = 0; i < table->column_count; i++)
        if (view_shows(search->atlas->access, &table->columns[i]))
            in_columns |= words_in_column(search, &table->columns[i]);
    unsigned score = 0;
    for (size_t i = 0; i < search->words.count; i++) {
        uint32_t bit = UINT32_C(1) << i;
        if ((named & bit) != 0)
            score += IN_NAME;
        else if ((described & bit) != 0)
            score += IN_DESCRIPTION;
        else if ((in_columns & bit) != 0)
            score += IN_COLUMN;
    }
    return score;
}

struct match {
    size_t index;
    unsigned score;
};

static int compare_matches(const void *left, const void *right)
{
    const struct match *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

struct table_list search_tables(struct search *search, struct arena *arena)
{
    const struct semantics *glossary = &search->atlas->glossary;
    struct match *matches = arena_array(arena, glossary->table_count, sizeof *matches);
    struct table_list list = { arena_array(arena, glossary->table_count, sizeof(struct table *)),
                               0 };
    if (matches == NULL || list.items == NULL) {
        search->failed = true;
        return list;
    }
    for (size_t i = 0; i < glossary->table_count; i++) {
        unsigned score = score_table(search, glossary->tables[i]);
        if (score > 0 || search->words.count == 0)
            matches[list.count++] = (struct match){ i, score };
    }
    qsort(matches, list.count, sizeof *matches, compare_matches);
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = glossary->tables[matches[i].index];
    return list;
}

static bool is_listed(struct table_list tables, const struct table *table)
{
    for (size_t i = 0; i < tables.count; i++)
        if (tables.items[i] == table)
            return true;
    return false;
}

struct reading {
    struct table_list tables;
    bool reads_one;
};

static bool note_source(void *context, const struct sql_source *source)
{
    struct reading *reading = context;
    reading->reads_one |= is_listed(reading->tables, source->table);
    return true;
}

/* The glossary's SQL has passed the same gate, so only memory can fail it. */
static bool reads_any(struct search *search, const char *sql, struct table_list tables)
{
    struct reading reading = { tables, false };
    struct arena *scratch = arena_new(SCRATCH_LIMIT);
    const struct sql_statement *statement;
    struct error err;
    if (scratch != NULL && sql_gate(&search->atlas->view, sql, scratch, &statement, &err))
        sql_walk_query(&(struct sql_visitor){ .source = note_source, .context = &reading },
                       statement->query);
    else
        search->failed = true;
    arena_free(scratch);
    return reading.reads_one;
}

static bool means_any(const struct synonym *synonym, struct table_list tables)
{
    for (size_t i = 0; i < synonym->meaning_count; i++)
        if (is_listed(tables, table_meant(&synonym->meanings[i])))
            return true;
    return false;
}

bool search_finds_entry(struct search *search, struct table_list tables, enum atlas_part part,
                        size_t index)
{
    const struct semantics *glossary = &search->atlas->glossary;
    if (part == ATLAS_JOINS)
        return is_listed(tables, glossary->joins[index].from) ||
               is_listed(tables, glossary->joins[index].to);
    if (part == ATLAS_METRICS)
        return is_listed(tables, glossary->metrics[index].table) ||
               words_in(search, glossary->metrics[index].name) != 0 ||
               words_in(search, glossary->metrics[index].description) != 0;
    if (part == ATLAS_SYNONYMS)
        return means_any(&glossary->synonyms[index], tables) ||
               words_in(search, glossary->synonyms[index].term) != 0;
    return words_in(search, glossary->goldens[index].question) != 0 ||
           reads_any(search, glossary->goldens[index].sql, tables);
}
