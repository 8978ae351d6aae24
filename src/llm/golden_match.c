/* Finds the golden question that was asked, or else those most like it. */
#include "llm/golden.h"

#include <string.h>

struct candidate {
    struct golden_entry entry;
    struct reading reading;
    double likeness;
};

struct candidates {
    struct candidate *items;
    size_t count;
};

static bool list_candidates(const struct lexicon *lexicon, struct arena *arena,
                            struct candidates *list, struct error *err)
{
    for (size_t c = 0; c < lexicon->config->connection_count; c++) {
        const struct semantics *glossary = &lexicon->glossaries[c];
        for (size_t g = 0; g < glossary->golden_count; g++) {
            list->items = arena_extend(arena, list->items, list->count, sizeof *list->items);
            if (list->items == NULL)
                return fail_memory(err);
            struct candidate *added = &list->items[list->count++];
            added->entry = (struct golden_entry){ &glossary->goldens[g],
                                                  lexicon->config->connections[c].name };
            if (!lexicon_read(lexicon, added->entry.golden->question, arena, &added->reading, err))
                return false;
        }
    }
    return true;
}

/* Whether `plain` is the column that `meant` stands for, without its table. */
static bool is_bare_column(const struct reading_part *plain, const struct reading_part *meant)
{
    return plain->meaning == NULL && plain->doubt == NULL && plain->words.count == 1 &&
           meant->meaning != NULL && meant->meaning->column != NULL &&
           text_same_nocase(plain->words.words[0].text, meant->meaning->column->db->name);
}

static bool same_part(const struct reading_part *a, const struct reading_part *b)
{
    return phrase_same(a->words, b->words) || lexicon_same_meaning(a->meaning, b->meaning) ||
           is_bare_column(a, b) || is_bare_column(b, a);
}

static bool same_text(const struct reading *a, const struct reading *b)
{
    return strcmp(a->text, b->text) == 0;
}

static bool same_question(const struct reading *a, const struct reading *b)
{
    if (a->part_count != b->part_count)
        return false;
    for (size_t i = 0; i < a->part_count; i++)
        if (!same_part(&a->parts[i], &b->parts[i]))
            return false;
    return phrase_same_signs(a->text, b->text);
}

/* Two that both fit are a doubt, unless one is the very text, as an offered label is. */
static const struct candidate *find_same(struct candidates list, const struct reading *question)
{
    const struct candidate *same = NULL;
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (same_text(&list.items[i].reading, question))
            return &list.items[i];
        if (same_question(&list.items[i].reading, question)) {
            same = &list.items[i];
            count++;
        }
    }
    return count == 1 ? same : NULL;
}

static bool has_like(const struct reading *text, const struct reading_part *part,
                     const struct phrase_word *word)
{
    for (size_t i = 0; i < text->part_count; i++)
        if (same_part(&text->parts[i], part))
            return true;
    return phrase_find(text->words, 0, (struct phrase){ word, 1 }) < text->words.count;
}

/* The letters of a golden question's words that the question has too, so that "by" counts for less
 * than "region". Of two that share as much, the one with less besides is nearer. */
static double likeness(const struct reading *golden, const struct reading *question)
{
    size_t shared = 0;
    size_t all = 1;
    for (size_t p = 0; p < golden->part_count; p++) {
        const struct reading_part *part = &golden->parts[p];
        for (size_t w = 0; w < part->words.count; w++) {
            const struct phrase_word *word = &part->words.words[w];
            all += word->size;
            shared += has_like(question, part, word) ? word->size : 0;
        }
    }
    return (double)shared + (double)shared / (double)all;
}

static bool is_offered(const struct golden_match *match, const char *question)
{
    for (size_t i = 0; i < match->nearest_count; i++)
        if (strcmp(match->nearest[i].golden->question, question) == 0)
            return true;
    return false;
}

static void find_nearest(struct candidates list, const struct reading *question,
                         struct golden_match *match)
{
    for (size_t i = 0; i < list.count; i++)
        list.items[i].likeness = likeness(&list.items[i].reading, question);
    while (match->nearest_count < GOLDEN_MOST_OFFERED) {
        const struct candidate *best = NULL;
        for (const struct candidate *each = list.items; each < list.items + list.count; each++)
            if ((best == NULL || each->likeness > best->likeness) &&
                !is_offered(match, each->entry.golden->question))
                best = each;
        if (best == NULL)
            return;
        match->nearest[match->nearest_count++] = best->entry;
    }
}

bool golden_match(const struct llm_question *question, struct arena *arena,
                  struct golden_match *match_out, struct error *err)
{
    struct candidates list = { 0 };
    struct reading settled, typed;
    *match_out = (struct golden_match){ 0 };
    if (!list_candidates(question->lexicon, arena, &list, err) ||
        !lexicon_read(question->lexicon, question->settled, arena, &settled, err) ||
        !lexicon_read(question->lexicon, question->typed, arena, &typed, err))
        return false;
    const struct candidate *same = find_same(list, &settled);
    /* A golden question may itself use an ambiguous synonym. */
    if (same == NULL && !question->is_choice)
        same = find_same(list, &typed);
    if (same != NULL)
        match_out->same = same->entry;
    else if (list.count > 0)
        find_nearest(list, &settled, match_out);
    return true;
}
