#include "data/csv.h"

#include "db/number.h"

#include <string.h>

static bool looks_like_formula(const char *text)
{
    /* With their full-width forms, which East Asian versions of Excel take for the same. */
    static const char *const signs[] = { "=",        "+",        "-",        "@",
                                         u8"\uFF1D", u8"\uFF0B", u8"\uFF0D", u8"\uFF20" };
    if (text[0] == '-' && db_number_is_valid(text))
        return false;
    if (text[0] == '\t' || text[0] == '\r' || text[0] == '\n')
        return true;
    /* An import may trim white space first. */
    text += strspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_starts_with(text, signs[i]))
            return true;
    return false;
}

static void add_text(struct buf *out, const char *text)
{
    /* Some imports also split at a semicolon, a tab or a space. */
    bool guarded = looks_like_formula(text);
    if (!guarded && text[0] != '\0' && strpbrk(text, "\",;\t \r\n") == NULL) {
        buf_add(out, text);
        return;
    }
    buf_add(out, guarded ? "\"'" : "\"");
    for (const char *quote; (quote = strchr(text, '"')) != NULL; text = quote + 1) {
        buf_add_bytes(out, text, (size_t)(quote - text));
        buf_add(out, "\"\"");
    }
    buf_add(out, text);
    buf_add_char(out, '"');
}

static void add_value(struct buf *out, const struct db_value *value, bool alone)
{
    if (value->type == DB_BINARY)
        buf_printf(out, "\"%zu byte%s\"", value->size, text_plural(value->size));
    else if (value->type != DB_NULL)
        add_text(out, value->data);
    else if (alone)
        add_text(out, ""); /* readers skip a blank line */
}

void csv_add(struct buf *out, const struct query_result *result)
{
    size_t width = result->rows.column_count;
    for (size_t i = 0; i < width; i++) {
        add_text(out, result->columns[i].name);
        buf_add(out, i + 1 < width ? "," : "\r\n");
    }
    for (size_t i = 0; i < result->rows.count * width; i++) {
        add_value(out, &result->rows.values[i], width == 1);
        buf_add(out, (i + 1) % width != 0 ? "," : "\r\n");
    }
}
