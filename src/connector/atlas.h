/* The `query` tables and their meanings as one caller may know them, and the words that tell the
 * model of each. The prompt and describe_schema share these. An atlas belongs to one thread. */
#ifndef CONNECTOR_ATLAS_H
#define CONNECTOR_ATLAS_H

#include "base/buf.h"
#include "data/data.h"
#include "sql/gate.h"

struct atlas {
    const struct data_access *access;
    const char *connection; /* its name */
    struct sql_view view;
    struct semantics glossary;
};

/* What there is to tell beside the tables. */
enum atlas_part { ATLAS_JOINS, ATLAS_METRICS, ATLAS_SYNONYMS, ATLAS_GOLDENS, ATLAS_PART_COUNT };

/* Finds `connection`, and fails, as report_find_connection() does. The arena owns the atlas, which
 * borrows `access`. */
MUST_CHECK bool atlas_open(const struct config *config, const struct data_access *access,
                           const char *connection, struct arena *arena, struct atlas *atlas_out,
                           struct error *err);

size_t atlas_count(const struct atlas *atlas, enum atlas_part part);

/* Each of these adds text with no line break at its end, and with names as they must be typed.
 * The keys and the remarks may be nothing. */
void atlas_add_table_name(const struct atlas *atlas, const struct table *table, struct buf *out);
void atlas_add_keys(const struct atlas *atlas, const struct table *table, struct buf *out);
void atlas_add_remarks(const struct table *table, struct buf *out);
void atlas_add_column(const struct atlas *atlas, const struct column *column, struct buf *out);
void atlas_add_entry(const struct atlas *atlas, enum atlas_part part, size_t index,
                     struct buf *out);

#endif
