#include "slack/evidence.h"

#include "base/text.h"
#include "data/report.h"

#include <string.h>

enum { SHOWN_ROWS = 10, SHOWN_COLUMNS = 8, CELL_CHARS = 40 };

struct table_text {
    const char *cells[1 + SHOWN_ROWS][SHOWN_COLUMNS]; /* the names, and then each row */
    size_t widths[SHOWN_COLUMNS];
    size_t rows, columns;
};

void evidence_add_sql(struct rich *rich, struct json_object *statement)
{
    struct json_object *parts = js_member(statement, "parts", json_type_array);
    for (size_t i = 0; i < js_count(parts); i++) {
        struct json_object *part = js_item(parts, i);
        rich_paragraph(rich, RICH_ITALIC,
                       arena_printf(rich->arena, "Part %s, on %s:", js_member_text(part, "name"),
                                    js_member_text(part, "connection")));
        rich_paragraph(rich, RICH_PREFORMATTED, js_member_text(part, "sql"));
    }
    if (js_count(parts) > 0)
        rich_paragraph(rich, RICH_ITALIC, "Over those parts:");
    rich_paragraph(rich, RICH_PREFORMATTED, js_member_text(statement, "sql"));
}

static size_t width_of(const char *text)
{
    return text_chars(text, strlen(text));
}

static bool fill_table(struct table_text *table, struct json_object *result, struct arena *arena)
{
    struct json_object *columns = js_member(result, "columns", json_type_array);
    struct json_object *rows = js_member(result, "rows", json_type_array);
    table->rows = js_count(rows) < SHOWN_ROWS ? js_count(rows) : SHOWN_ROWS;
    table->columns = js_count(columns) < SHOWN_COLUMNS ? js_count(columns) : SHOWN_COLUMNS;
    for (size_t line = 0; line <= table->rows; line++) {
        for (size_t i = 0; i < table->columns; i++) {
            struct json_object *value =
                line == 0 ? js_member(js_item(columns, i), "name", json_type_string)
                          : js_item(js_item(rows, line - 1), i);
            const char *text = table->cells[line][i] = report_spell_value(arena, value, CELL_CHARS);
            if (text == NULL)
                return false;
            if (width_of(text) > table->widths[i])
                table->widths[i] = width_of(text);
        }
    }
    return true;
}

static const char *lay_out(const struct table_text *table, struct json_object *columns,
                           struct arena *arena)
{
    struct buf out = { .arena = arena };
    for (size_t line = 0; line <= table->rows; line++) {
        for (size_t i = 0; i < table->columns; i++) {
            const char *text = table->cells[line][i];
            int padding = (int)(table->widths[i] - width_of(text));
            bool is_number = report_type_is_number(js_member_text(js_item(columns, i), "type"));
            buf_printf(&out, "%*s%s", is_number ? padding : 0, "", text);
            if (i + 1 < table->columns)
                buf_printf(&out, "%*s  ", is_number ? 0 : padding, "");
        }
        if (line < table->rows)
            buf_add_char(&out, '\n');
    }
    return buf_text(&out);
}

static const char *caption(const struct table_text *table, struct json_object *result,
                           struct arena *arena)
{
    struct buf out = { .arena = arena };
    size_t rows = (size_t)js_member_int(result, "rowCount");
    size_t columns = js_count(js_member(result, "columns", json_type_array));
    if (table->rows < rows)
        buf_printf(&out, "The first %zu of ", table->rows);
    buf_printf(&out, "%zu row%s", rows, text_plural(rows));
    if (table->columns < columns)
        buf_printf(&out, ", and the first %zu of %zu columns", table->columns, columns);
    buf_printf(&out, ".%s%s",
               js_is_true(result, "truncated") ? " The result was cut: there are more rows." : "",
               js_is_true(result, "verified") ? " From a verified query." : "");
    return buf_text(&out);
}

void evidence_add_result(struct rich *rich, struct json_object *result)
{
    struct table_text table = { .rows = 0 };
    if (!fill_table(&table, result, rich->arena)) {
        rich->failed = true;
        return;
    }
    rich_paragraph(rich, RICH_PREFORMATTED,
                   lay_out(&table, js_member(result, "columns", json_type_array), rich->arena));
    rich_paragraph(rich, RICH_ITALIC, caption(&table, result, rich->arena));
    evidence_add_warnings(rich, result);
}

void evidence_add_warnings(struct rich *rich, struct json_object *data)
{
    struct json_object *warnings = js_member(data, "warnings", json_type_array);
    for (size_t i = 0; i < js_count(warnings); i++) {
        rich_end_block(rich);
        rich_add(rich, RICH_BOLD, "Warning: ");
        rich_add(rich, RICH_PLAIN, js_member_text(js_item(warnings, i), "message"));
        rich_end_block(rich);
    }
}
