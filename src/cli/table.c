#include "cli/table.h"

#include "cli/command.h"
#include "data/report.h"
#include "db/letter_case.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>

#define TABLE_MEMORY_LIMIT (256 * MIB)

/* A longer value is printed whole, and pushes only its own row out of line. */
enum { WIDEST_COLUMN = 60 };

struct cell {
    const char *text;
    size_t width;
};

struct grid {
    struct cell *cells; /* the names, and then each row */
    size_t line_count;
    struct grid_column {
        size_t width;
        bool is_number;
    } * columns;
    size_t column_count;
};

static size_t display_width(const char *text)
{
    size_t width = 0;
    for (mbstate_t state = { 0 }; *text != '\0';) {
        wchar_t c;
        size_t size = mbrtowc(&c, text, strnlen(text, MB_LEN_MAX), &state);
        if (size > MB_LEN_MAX) /* the system has no UTF-8 locale */
            return width + text_chars(text, strlen(text));
        int columns = wcwidth(c);
        width += columns >= 0 ? (size_t)columns : 1;
        text += size;
    }
    return width;
}

static bool fill_column(struct grid *grid, size_t index, struct json_object *result,
                        struct arena *arena)
{
    struct json_object *rows = js_member(result, "rows", json_type_array);
    struct json_object *heading = js_item(js_member(result, "columns", json_type_array), index);
    struct grid_column *column = &grid->columns[index];
    column->is_number = report_type_is_number(js_member_text(heading, "type"));
    for (size_t line = 0; line < grid->line_count; line++) {
        struct cell *cell = &grid->cells[line * grid->column_count + index];
        struct json_object *value = line == 0 ? js_member(heading, "name", json_type_string)
                                              : js_item(js_item(rows, line - 1), index);
        cell->text = report_spell_value(arena, value, SIZE_MAX);
        if (cell->text == NULL)
            return false;
        cell->width = display_width(cell->text);
        if (cell->width > column->width)
            column->width = cell->width < WIDEST_COLUMN ? cell->width : WIDEST_COLUMN;
    }
    return true;
}

static bool fill_grid(struct grid *grid, struct json_object *result, struct arena *arena)
{
    grid->columns = arena_array(arena, grid->column_count, sizeof *grid->columns);
    grid->cells = arena_array(arena, grid->line_count, grid->column_count * sizeof *grid->cells);
    bool filled = grid->columns != NULL && grid->cells != NULL;
    locale_t previous = db_enter_utf8();
    for (size_t i = 0; filled && i < grid->column_count; i++)
        filled = fill_column(grid, i, result, arena);
    uselocale(previous);
    return filled;
}

static void print_line(FILE *file, const struct grid *grid, size_t line)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct grid_column *column = &grid->columns[i];
        const struct cell *cell = &grid->cells[line * grid->column_count + i];
        int padding = cell->width < column->width ? (int)(column->width - cell->width) : 0;
        fprintf(file, "%*s", column->is_number ? padding : 0, "");
        command_print(file, cell->text);
        if (i + 1 < grid->column_count)
            fprintf(file, "%*s  ", column->is_number ? 0 : padding, "");
    }
    fputc('\n', file);
}

static void print_rule(FILE *file, const struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        for (size_t dash = 0; dash < grid->columns[i].width; dash++)
            fputc('-', file);
        fputs(i + 1 < grid->column_count ? "  " : "\n", file);
    }
}

static bool print_footer(FILE *file, struct json_object *result, size_t shown, struct arena *arena)
{
    struct json_object *warnings = js_member(result, "warnings", json_type_array);
    size_t count = js_count(js_member(result, "rows", json_type_array));
    fputc('(', file);
    if (shown < count)
        fprintf(file, "the first %zu of ", shown);
    fprintf(file, "%zu row%s%s%s)\n", count, text_plural(count),
            js_is_true(result, "truncated") ? ", truncated: there are more" : "",
            js_is_true(result, "verified") ? ", from a verified query" : "");
    for (size_t i = 0; i < js_count(warnings); i++) {
        struct json_object *warning = js_item(warnings, i);
        const char *message =
            report_spell_value(arena, js_member(warning, "message", json_type_string), SIZE_MAX);
        if (message == NULL)
            return false;
        fprintf(file, "warning: %s", js_member_text(warning, "code"));
        command_print_line(file, ": ", message);
    }
    return true;
}

bool table_print(FILE *file, struct json_object *result, size_t most_rows)
{
    size_t count = js_count(js_member(result, "rows", json_type_array));
    size_t shown = count < most_rows ? count : most_rows;
    struct grid grid = { .line_count = shown + 1,
                         .column_count = js_count(js_member(result, "columns", json_type_array)) };
    struct arena *arena = arena_new(TABLE_MEMORY_LIMIT);
    bool printed = arena != NULL && fill_grid(&grid, result, arena);
    for (size_t line = 0; printed && line < grid.line_count; line++) {
        print_line(file, &grid, line);
        if (line == 0)
            print_rule(file, &grid);
    }
    printed = printed && print_footer(file, result, shown, arena);
    arena_free(arena);
    return printed;
}
