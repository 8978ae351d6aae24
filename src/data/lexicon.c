#include "data/lexicon.h"

#include "data/glossary.h"
#include "data/source.h"

#include <string.h>

struct lexicon_name {
    struct phrase words;
    const struct meaning *meaning; /* NULL if it is no synonym's meaning, or names two */
};

bool lexicon_same_meaning(const struct meaning *a, const struct meaning *b)
{
    return a != NULL && b != NULL && strcmp(a->name, b->name) == 0;
}

static bool add_name(struct lexicon *lexicon, struct arena *arena, struct phrase words,
                     const struct meaning *meaning)
{
    for (size_t i = 0; meaning != NULL && i < lexicon->name_count; i++) {
        struct lexicon_name *known = &lexicon->names[i];
        if (phrase_same(known->words, words)) {
            if (!lexicon_same_meaning(known->meaning, meaning))
                known->meaning = NULL;
            return true;
        }
    }
    lexicon->names =
        arena_extend(arena, lexicon->names, lexicon->name_count, sizeof *lexicon->names);
    if (lexicon->names == NULL)
        return false;
    lexicon->names[lexicon->name_count++] = (struct lexicon_name){ words, meaning };
    return true;
}

/* "ship date" names a column without its table. One word, such as "total", could be anything. */
static bool add_names_of(struct lexicon *lexicon, struct arena *arena,
                         const struct meaning *meaning)
{
    struct phrase words;
    if (!phrase_split(arena, meaning->name, &words) || !add_name(lexicon, arena, words, meaning))
        return false;
    if (meaning->column == NULL)
        return true;
    return phrase_split(arena, meaning->column->db->name, &words) &&
           (words.count < 2 || add_name(lexicon, arena, words, meaning));
}

static struct term *term_for(struct lexicon *lexicon, struct arena *arena, const char *text)
{
    struct phrase words;
    if (!phrase_split(arena, text, &words))
        return NULL;
    for (size_t i = 0; i < lexicon->term_count; i++)
        if (phrase_same(lexicon->terms[i].words, words))
            return &lexicon->terms[i];
    lexicon->terms =
        arena_extend(arena, lexicon->terms, lexicon->term_count, sizeof *lexicon->terms);
    if (lexicon->terms == NULL)
        return NULL;
    lexicon->terms[lexicon->term_count] = (struct term){ .text = text, .words = words };
    return &lexicon->terms[lexicon->term_count++];
}

static bool add_meaning(struct term *term, struct arena *arena, const struct meaning *meaning)
{
    for (size_t i = 0; i < term->meaning_count; i++)
        if (lexicon_same_meaning(term->meanings[i], meaning))
            return true;
    term->meanings =
        arena_extend(arena, term->meanings, term->meaning_count, sizeof(const struct meaning *));
    if (term->meanings == NULL)
        return false;
    term->meanings[term->meaning_count++] = meaning;
    return true;
}

static bool add_synonyms(struct lexicon *lexicon, struct arena *arena,
                         const struct semantics *glossary)
{
    for (size_t s = 0; s < glossary->synonym_count; s++) {
        const struct synonym *synonym = &glossary->synonyms[s];
        struct term *term = term_for(lexicon, arena, synonym->term);
        if (term == NULL)
            return false;
        for (size_t m = 0; m < synonym->meaning_count; m++)
            if (!add_meaning(term, arena, &synonym->meanings[m]) ||
                !add_names_of(lexicon, arena, &synonym->meanings[m]))
                return false;
    }
    return true;
}

/* So that "revenue per order", as the name of a metric, is no use of the synonym "revenue". */
static bool add_other_names(struct lexicon *lexicon, struct arena *arena,
                            const struct semantics *glossary)
{
    for (size_t i = 0; i < glossary->metric_count + glossary->table_count; i++) {
        const char *name = i < glossary->metric_count
                               ? glossary->metrics[i].name
                               : glossary->tables[i - glossary->metric_count]->db->name;
        struct phrase words;
        if (!phrase_split(arena, name, &words) ||
            (words.count > 1 && !add_name(lexicon, arena, words, NULL)))
            return false;
    }
    return true;
}

bool lexicon_for(const struct data_access *access, struct arena *arena, struct lexicon *lexicon_out,
                 struct error *err)
{
    const struct config *config = data_config(access->data);
    struct semantics *glossaries = arena_array(arena, config->connection_count, sizeof *glossaries);
    if (glossaries == NULL)
        return fail_memory(err);
    *lexicon_out = (struct lexicon){ .config = config, .glossaries = glossaries };
    for (size_t i = 0; i < config->connection_count; i++) {
        if (!glossary_for(access, i, arena, &glossaries[i], err))
            return false;
        if (!add_synonyms(lexicon_out, arena, &glossaries[i]))
            return fail_memory(err);
    }
    for (size_t i = 0; lexicon_out->term_count > 0 && i < config->connection_count; i++)
        if (!add_other_names(lexicon_out, arena, &glossaries[i]))
            return fail_memory(err);
    return true;
}

/* Of two that are as long, the first wins: a synonym, then a meaning, then any other name. */
static struct reading_part part_at(const struct lexicon *lexicon, struct phrase text, size_t index)
{
    struct reading_part part = { .words = { &text.words[index], 0 } };
    for (size_t i = 0; i < lexicon->term_count; i++) {
        const struct term *term = &lexicon->terms[i];
        if (term->words.count > part.words.count && phrase_is_at(text, index, term->words)) {
            part.words.count = term->words.count;
            part.doubt = term->meaning_count > 1 ? term : NULL;
            part.meaning = term->meaning_count == 1 ? term->meanings[0] : NULL;
        }
    }
    for (size_t i = 0; i < lexicon->name_count; i++) {
        const struct lexicon_name *name = &lexicon->names[i];
        if (name->words.count > part.words.count && phrase_is_at(text, index, name->words))
            part = (struct reading_part){ { part.words.words, name->words.count },
                                          NULL,
                                          name->meaning };
    }
    part.words.count += part.words.count == 0;
    return part;
}

bool lexicon_read(const struct lexicon *lexicon, const char *text, struct arena *arena,
                  struct reading *reading_out, struct error *err)
{
    struct phrase words;
    if (!phrase_split(arena, text, &words))
        return fail_memory(err);
    struct reading_part *parts = arena_array(arena, words.count, sizeof *parts);
    if (parts == NULL)
        return fail_memory(err);
    size_t count = 0;
    for (size_t index = 0; index < words.count; index += parts[count++].words.count)
        parts[count] = part_at(lexicon, words, index);
    *reading_out = (struct reading){ text, words, parts, count };
    return true;
}
