/* The configuration that `init --odbc` proposes for a database, from names and types alone.
 * The steps run in the order below. The arena owns everything. One thread. */
#ifndef CLI_STARTER_H
#define CLI_STARTER_H

#include "base/buf.h"
#include "data/survey.h"

struct starter_table;

/* What one column points at. */
struct starter_link {
    struct starter_table *parent; /* NULL for nothing */
    size_t parent_column;
    bool is_guess;
    bool is_declared; /* the column is in a foreign key, though `parent` may be NULL */
};

struct starter_column {
    const struct db_column *db;
    const char *words; /* see starter_words() */
    bool is_secret;
    bool is_nameable; /* a `column` section can name it */
    struct starter_link link;
};

struct starter_table {
    const struct survey_table *found;
    const char *title;
    const char *words;
    struct starter_column *columns;
    size_t column_count;
    bool is_wanted;       /* by --tables */
    bool is_nameable;     /* a `table` section can name it, and hide its secrets */
    const char *left_out; /* the reason, or NULL */

    const char *tenant_key; /* tenant-filter or tenant-via; NULL for a shared table */
    const struct starter_column *tenant_column;
};

struct starter {
    struct arena *arena;
    const struct survey *survey;
    struct starter_table *tables; /* in the catalog's order */
    size_t table_count;
    const char *tenant_column; /* the name of one that seems to tell tenants apart, or NULL */
};

/* `wanted` is the value of --tables, or NULL for all. */
MUST_CHECK bool starter_choose_tables(struct starter *starter, const char *wanted,
                                      struct error *err);

/* False without memory. */
MUST_CHECK bool starter_find_links(struct starter *starter);

void starter_suggest_tenants(struct starter *starter);

/* The text of the file, or NULL without memory. */
const char *starter_print(const struct starter *starter);

static inline bool starter_publishes(const struct starter_table *table)
{
    return table->is_wanted && table->left_out == NULL;
}

/* False where `query` needs the admin's word that the account cannot write. */
bool starter_can_query(const struct starter *starter);

/* Names, in starter_names.c. */

/* The name in lower case with a space around each word: " user api key " for userAPIKey, and for
 * user_api_key. NULL without memory. */
const char *starter_words(struct arena *arena, const char *name);

/* Each takes words as above, and `phrases` such as "api key|token". A plural in s counts too. */
bool starter_has_phrase(const char *words, const char *phrases);
bool starter_ends_in_phrase(const char *words, const char *phrases);

/* Whether the file can hold the text exactly, and show a reader all of it. */
bool starter_is_plain(const char *text);

/* Adds outside text on one line, with a space for each run of what is not plain. */
void starter_add_line(struct buf *out, const char *text);

/* What the names give away, in starter_secrets.c. */

bool starter_looks_secret(const struct starter_column *column);

/* Why the table's rows could hold secrets that no column's name shows, or NULL. */
const char *starter_table_risk(const struct starter_table *table);

#endif
