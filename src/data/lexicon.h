/* Reads a question by the synonyms and names that one caller may know, in every connection.
 * Safe in any thread, and touches no database. */
#ifndef DATA_LEXICON_H
#define DATA_LEXICON_H

#include "base/phrase.h"
#include "data/data.h"

/* A synonym, with the meanings that all connections give it. Meanings of one name count as one. */
struct term {
    const char *text;
    struct phrase words;
    const struct meaning **meanings;
    size_t meaning_count;
};

struct lexicon {
    const struct config *config;
    const struct semantics *glossaries; /* one for each of its connections */
    struct term *terms;
    size_t term_count;
    struct lexicon_name *names; /* of meanings, metrics and tables */
    size_t name_count;
};

/* The longest synonym or name that starts at some word, or else that word alone. */
struct reading_part {
    struct phrase words;
    const struct term *doubt;      /* a synonym with several meanings, or NULL */
    const struct meaning *meaning; /* the one thing that the words stand for, or NULL */
};

struct reading {
    const char *text;
    struct phrase words;
    const struct reading_part *parts;
    size_t part_count;
};

/* The arena owns the lexicon, which borrows from the configuration and the schema. */
MUST_CHECK bool lexicon_for(const struct data_access *access, struct arena *arena,
                            struct lexicon *lexicon_out, struct error *err);

/* The arena owns the reading, which borrows `text`. */
MUST_CHECK bool lexicon_read(const struct lexicon *lexicon, const char *text, struct arena *arena,
                             struct reading *reading_out, struct error *err);

/* False if either is NULL. */
bool lexicon_same_meaning(const struct meaning *a, const struct meaning *b);

#endif
