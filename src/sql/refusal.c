#include "sql/refusal.h"

#include "base/text.h"

#include <stdio.h>

void sql_set_refusal(struct error *err, const char *text, size_t at, const char *format, ...)
{
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < at; i++) {
        if (text[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    char reason[ERROR_TEXT_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    error_set(err, ERROR_INVALID_REQUEST, "Line %zu, column %zu: %s", line,
              text_chars(text + line_start, at - line_start) + 1, reason);
}
