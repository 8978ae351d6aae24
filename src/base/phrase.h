/* Finds names in prose: whole words, in any case, singular or simply plural. A word is a run of
 * letters and digits, so "net_revenue" is found in "Net revenues?". No state, and no locale. */
#ifndef BASE_PHRASE_H
#define BASE_PHRASE_H

#include "base/arena.h"

struct phrase_word {
    const char *text; /* in lower case, for Latin, Greek and Cyrillic letters */
    size_t size;      /* in bytes, which is the same in the text that it came from */
    size_t at;        /* its offset there */
};

/* Any run of another phrase's words is a phrase too. */
struct phrase {
    const struct phrase_word *words;
    size_t count;
};

/* The arena owns the result. False when memory runs out. */
MUST_CHECK bool phrase_split(struct arena *arena, const char *text, struct phrase *phrase_out);

/* Whether the words are equal, or one is the other's regular English plural. */
bool phrase_same_word(const struct phrase_word *a, const struct phrase_word *b);

bool phrase_same(struct phrase a, struct phrase b);

/* Whether `wanted` starts at word `index` of `text`. An empty phrase is nowhere. */
bool phrase_is_at(struct phrase text, size_t index, struct phrase wanted);

/* The first such index that is not before `from`, or `text.count` if there is none. */
size_t phrase_find(struct phrase text, size_t from, struct phrase wanted);

/* Whether two texts agree in the marks that are no mere punctuation, which their phrases leave out:
 * "> 100" is not "< 100", nor is "-5" "5". */
bool phrase_same_signs(const char *a, const char *b);

#endif
