/* The one form in which the gate refuses. No state. */
#ifndef SQL_REFUSAL_H
#define SQL_REFUSAL_H

#include "base/error.h"

/* Sets ERROR_INVALID_REQUEST, with the line and column of byte `at` of `text` before the reason. */
void sql_set_refusal(struct error *err, const char *text, size_t at, const char *format, ...)
    PRINTF_LIKE(4, 5);

#define sql_refuse(...) (sql_set_refusal(__VA_ARGS__), error_false())

#endif
