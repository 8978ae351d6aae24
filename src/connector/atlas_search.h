/* Finds the parts of an atlas that a few words are about. No state. */
#ifndef CONNECTOR_ATLAS_SEARCH_H
#define CONNECTOR_ATLAS_SEARCH_H

#include "base/phrase.h"
#include "connector/atlas.h"

enum { SEARCH_MAX_WORDS = 32 };

/* Start one with its atlas and words. With no words, everything matches. */
struct search {
    const struct atlas *atlas;
    struct phrase words;
    bool failed; /* memory ran out, so no answer since then holds */
};

struct table_list {
    const struct table **items;
    size_t count;
};

/* The tables that match, best first. The arena owns the list. */
struct table_list search_tables(struct search *search, struct arena *arena);

bool search_finds_column(struct search *search, const struct column *column);

/* Whether the entry is about one of `tables`, or else has one of the words in its title. */
bool search_finds_entry(struct search *search, struct table_list tables, enum atlas_part part,
                        size_t index);

#endif
