/* Reads one SELECT as the dialect's own engine would. No I/O and no state. */
#ifndef SQL_PARSER_H
#define SQL_PARSER_H

#include "base/error.h"
#include "sql/tree.h"

/* The arena owns the tree, which borrows `text`. Whatever tree.h cannot hold is refused, with
 * ERROR_INVALID_REQUEST and a message that says where, why, and what to write instead. */
MUST_CHECK bool sql_parse(const struct sql_language *language, const char *text,
                          struct arena *arena, struct sql_query **query_out, struct error *err);

#endif
