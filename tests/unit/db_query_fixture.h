/* Sends text straight to db_run_query(), on the fixture's pool. In the text, #0 stands for
 * tablechat_0, and so on up to #9; the highest gives the number of columns. */
#ifndef TESTS_DB_QUERY_FIXTURE_H
#define TESTS_DB_QUERY_FIXTURE_H

#include "db/query.h"

#include "db_fixture.h"

/* With no origins, 100 rows and a megabyte. */
struct db_fenced_query fenced(const char *text);

/* "SELECT name AS #0, ... FROM table", with origins. The names have spaces between them. */
struct db_fenced_query copy_of(const char *table_name, const char *names);

struct db_answer answer_to(struct db_fenced_query query);

/* The rows of a query that must succeed, as spelled() gives them. */
const char *answered(const char *text);

/* The message of a query that must fail. */
const char *refusal_of(struct db_fenced_query query);

/* The names of an answer's types, with | between them. */
const char *types_of(struct db_answer answer);

/* Creates d (n), holding 0 to 9. */
void create_digits(void);

#endif
