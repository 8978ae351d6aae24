/* A result as a spreadsheet opens it: RFC 4180, in UTF-8. No state. */
#ifndef DATA_CSV_H
#define DATA_CSV_H

#include "base/buf.h"
#include "data/query.h"

/* Appends a line of names, and one for each row. Text that a spreadsheet would run as a formula
 * gains an apostrophe in front, also after a semicolon, tab or line break within a value. NULL is
 * an empty field, and a binary value shows as its size. */
void csv_add(struct buf *out, const struct query_result *result);

#endif
