/* Letter case beyond ASCII, from the C library's UTF-8 locale, for engines whose own idea of it
 * depends on how they were built or set up. Safe in any thread. */
#ifndef DB_LETTER_CASE_H
#define DB_LETTER_CASE_H

#include "base/buf.h"

#include <locale.h>

/* False if the system lacks a UTF-8 locale, and so knows the case of ASCII letters only. */
bool db_case_is_known(void);

/* Enters that locale, if there is one. Returns the previous, for uselocale() to put back. */
locale_t db_enter_utf8(void);

/* Whether `text` holds `part`, ignoring case. Bytes that are not UTF-8 match nothing. */
bool db_case_contains(const char *text, const char *part);

/* Appends an extended regular expression that matches well-formed `text` in any case. */
void db_case_pattern(struct buf *out, const char *text);

#endif
