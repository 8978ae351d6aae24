#include "sql/vocabulary.h"

#include <string.h>

bool sql_words_contain(const char *words, const char *word)
{
    size_t size = strlen(word);
    if (size == 0 || strchr(word, ' ') != NULL)
        return false;
    for (const char *hit = words; (hit = strstr(hit, word)) != NULL; hit += size)
        if ((hit == words || hit[-1] == ' ') && (hit[size] == ' ' || hit[size] == '\0'))
            return true;
    return false;
}

const struct sql_words *sql_words_find(const struct sql_words *vocabulary, unsigned dialects,
                                       const char *word)
{
    for (const struct sql_words *row = vocabulary; row->words != NULL; row++)
        if ((row->dialects & dialects) != 0 && sql_words_contain(row->words, word))
            return row;
    return NULL;
}

bool sql_words_offer(const struct sql_words *vocabulary, unsigned dialects, struct arena *arena,
                     struct text_nearest *nearest)
{
    for (const struct sql_words *row = vocabulary; row->words != NULL; row++) {
        struct strings words = { 0 };
        if ((row->dialects & dialects) != 0 && !text_split(arena, row->words, ' ', &words))
            return false;
        for (size_t i = 0; i < words.count; i++)
            text_nearest_offer(nearest, words.items[i]);
    }
    return true;
}
