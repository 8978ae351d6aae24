#include "data/csv.h"

#include "db/number.h"

#include <string.h>

/* Where commas are decimal points, a spreadsheet splits at semicolons. It then misreads our quotes,
 * so that what follows any of these may begin a cell. */
#define CELL_BREAKS ";\t\r\n"

static bool starts_with_sign(const char *text)
{
    /* With their full-width forms, which East Asian versions of Excel take for the same. */
    static const char *const signs[] = { "=",        "+",        "-",        "@",
                                         u8"\uFF1D", u8"\uFF0B", u8"\uFF0D", u8"\uFF20" };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_starts_with(text, signs[i]))
            return true;
    return false;
}

static bool looks_like_formula(const char *text)
{
    if (text[0] == '-' && db_number_is_valid(text))
        return false;
    /* An import may trim white space first. */
    return text[0] == '\t' || text[0] == '\r' || starts_with_sign(text + strspn(text, " \t\r\n"));
}

/* As in "- milk": with no operator or call, it can do nothing. */
static bool is_list_item(const char *text)
{
    if (text[0] != '-')
        return false;
    size_t size = strcspn(text + 1, CELL_BREAKS "=+-*/^&<>(|!\"");
    return size > strspn(text + 1, " ") && strchr(CELL_BREAKS, text[1 + size]) != NULL;
}

static void add_text(struct buf *out, const char *text)
{
    bool guarded = looks_like_formula(text);
    if (!guarded && text[0] != '\0' && strpbrk(text, CELL_BREAKS "\", ") == NULL) {
        buf_add(out, text);
        return;
    }
    buf_add(out, guarded ? "\"'" : "\"");
    for (bool after_break = false; *text != '\0'; text++) {
        if (after_break && starts_with_sign(text) && !is_list_item(text))
            buf_add_char(out, '\'');
        if (*text == '"')
            buf_add_char(out, '"');
        buf_add_char(out, *text);
        if (*text != ' ' && *text != '"')
            after_break = strchr(CELL_BREAKS, *text) != NULL;
    }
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
