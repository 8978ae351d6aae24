/* Shows how the parser read a text, by printing it again for the tables t (a, b, c) and u (a, d).
 * Tests that use this need BASE_TEST. */
#ifndef TESTS_SQL_FIXTURE_H
#define TESTS_SQL_FIXTURE_H

#include "sql/gate.h"
#include "sql/vocabulary.h"

#include "base_fixture.h"

/* A text with a » in it must be refused at that place, with `expected` in the message.
 *
 * Any other must print as `expected`, or as itself if that is NULL, and what is printed must be
 * read back the same. The comparison leaves out aliases, qualifiers, the quotes around names and
 * the N before strings. It writes the first CTE as cte1, and a query's first column as #0. */
struct reading {
    unsigned dialects;
    const char *text, *expected;
};

/* The frame is the statement around each text, with an @ in its place. */
void expect_readings(const char *frame, const struct reading *readings, size_t count);

#define EXPECT_STATEMENTS(readings) expect_readings("@", readings, COUNT_OF(readings))
#define EXPECT_EXPRESSIONS(readings)                                                               \
    expect_readings("SELECT @ FROM t", readings, COUNT_OF(readings))
#define EXPECT_CLAUSES(readings) expect_readings("SELECT b FROM @", readings, COUNT_OF(readings))

/* A view with no tables, of a connection that adds the functions soundex_de and stats.median. */
struct sql_view empty_view(enum sql_dialect dialect);
void add_table(struct sql_view *view, const char *schema, const char *name, struct strings columns);

/* Gates and prints the text, and fails the test unless printing that again gives the same.
 * NULL, with `err` set, if the text is refused. */
const char *print_stably(const struct sql_view *view, const char *text, struct error *err);

#endif
