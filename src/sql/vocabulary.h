/* The words that each dialect knows, for the parser alone. Constant, so any thread may use it.
 * A list of words is one string in upper case, with a space between neighbours. */
#ifndef SQL_VOCABULARY_H
#define SQL_VOCABULARY_H

#include "sql/function.h"

/* Sets of dialects. */
enum {
    ON_SQLITE = 1 << DIALECT_SQLITE,
    ON_POSTGRESQL = 1 << DIALECT_POSTGRESQL,
    ON_MARIADB = 1 << DIALECT_MARIADB,
    ON_MYSQL = 1 << DIALECT_MYSQL,
    ON_SQLSERVER = 1 << DIALECT_SQLSERVER,
    ON_GENERIC = 1 << DIALECT_GENERIC,
    ON_MYSQLS = ON_MARIADB | ON_MYSQL,
    ON_STANDARD = ON_POSTGRESQL | ON_GENERIC,
    ON_ALL = ON_SQLITE | ON_STANDARD | ON_MYSQLS | ON_SQLSERVER,
};

/* A row of a vocabulary, which ends with a row that has no words. */
struct sql_words {
    unsigned dialects;
    const char *words;
    enum sql_function_kind kind; /* of functions, as is the next */
    const char *columns;
};

extern const struct sql_words sql_reserved_words[]; /* never a name without quotes */
extern const struct sql_words sql_clause_words[];   /* a name, but an alias only after AS */
extern const struct sql_words sql_session_words[];  /* read a fact of the session */
extern const struct sql_words sql_clock_words[];    /* read the clock, with no parentheses */
extern const struct sql_words sql_types[];
extern const struct sql_words sql_character_sets[];
extern const struct sql_words sql_date_parts[]; /* of EXTRACT, DATEADD and their kin */
extern const struct sql_words sql_interval_units[];
extern const struct sql_words sql_functions[];

bool sql_words_contain(const char *words, const char *word);

/* The first row that gives `word` to one of `dialects`, or NULL. */
const struct sql_words *sql_words_find(const struct sql_words *vocabulary, unsigned dialects,
                                       const char *word);

/* Offers each word of `dialects`. The arena owns the best. False when memory runs out. */
MUST_CHECK bool sql_words_offer(const struct sql_words *vocabulary, unsigned dialects,
                                struct arena *arena, struct text_nearest *nearest);

#endif
