/* Sizes that a driver reports for a column are never believed. */
#include "db/result.h"

#include "db/catalog_query.h"
#include "db/spelling.h"
#include "db/sqlite_hook.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    struct db_connection *connection;
    struct db_cursor cursor;
    const struct db_item *items;
    size_t item_count;
    struct db_cell *cells; /* one for each item */
    struct arena *arena;
    struct error *err;
};

static const struct db_column plain_text = { .type = DB_TEXT };

static bool read_cell(const struct reader *reader, size_t number, bool binary, size_t wanted,
                      struct db_cell *cell)
{
    return reader->cursor.read(reader->connection, number, binary, wanted, cell, reader->err);
}

static bool is_binary(const struct db_item *item)
{
    return item->expected == NULL && item->column->type == DB_BINARY;
}

static size_t wanted_bytes(const struct db_item *item)
{
    if (item->max_size == DB_WHOLE || is_binary(item))
        return item->max_size;
    return (item->max_size + 2) * 4;
}

static bool read_sized(const struct reader *reader, size_t number, struct db_cell *cell)
{
    if (!read_cell(reader, number, false, DB_WHOLE, cell))
        return false;
    if (cell->is_null)
        return true;
    size_t size = (size_t)strtoull(cell->bytes, NULL, 10);
    if (!read_cell(reader, number + 1, true, DB_WHOLE, cell))
        return false;
    cell->is_null = false;
    cell->whole_size = size;
    return true;
}

/* By the type's name, since SQLite's driver gives the code for CHAR to other text too. */
static bool is_padded(const struct reader *reader, size_t number)
{
    static const char *const names[] = { "char", "character", "nchar", "bpchar" };
    char declared[64] = "";
    char base[sizeof declared];
    SQLColAttribute(reader->connection->running, (SQLUSMALLINT)number, SQL_DESC_TYPE_NAME, declared,
                    sizeof declared - 1, NULL, NULL);
    return strings_contain((struct strings){ names, COUNT_OF(names) },
                           db_declared_type(declared, base, sizeof base).base);
}

static bool is_expected(const struct reader *reader, size_t number, const struct db_cell *cell,
                        const struct db_value *expected)
{
    if (cell->is_null || expected->type == DB_NULL)
        return false;
    unsigned char stored[DB_UUID_BYTES];
    unsigned char wanted[DB_UUID_BYTES];
    if (expected->type == DB_UUID)
        return db_uuid_read(cell->bytes, stored) && db_uuid_read(expected->data, wanted) &&
               memcmp(stored, wanted, sizeof stored) == 0;
    size_t size = cell->size;
    if (size > 0 && cell->bytes[size - 1] == ' ' && is_padded(reader, number))
        while (size > 0 && cell->bytes[size - 1] == ' ')
            size--;
    return size == expected->size && memcmp(cell->bytes, expected->data, size) == 0;
}

/* Fills the cells. `counts_out` is false for a row that db_sql_expect() rules out. */
static bool read_row(const struct reader *reader, bool *counts_out)
{
    *counts_out = true;
    for (size_t i = 0, number = 1; *counts_out && i < reader->item_count; i++, number++) {
        const struct db_item *item = &reader->items[i];
        struct db_cell *cell = &reader->cells[i];
        if (item->sized ? !read_sized(reader, number++, cell)
                        : !read_cell(reader, number, is_binary(item), wanted_bytes(item), cell))
            return false;
        if (item->expected != NULL)
            *counts_out = is_expected(reader, number, cell, item->expected);
    }
    return true;
}

static bool convert(struct arena *arena, const struct db_item *item, const struct db_cell *cell,
                    struct db_value *value_out)
{
    *value_out = (struct db_value){ DB_NULL, NULL, 0 };
    if (cell->is_null)
        return true;
    if (is_binary(item)) {
        *value_out = (struct db_value){ DB_BINARY, NULL, cell->whole_size };
        return cell->whole_size > item->max_size ||
               (value_out->data = arena_copy(arena, cell->bytes, cell->size)) != NULL;
    }
    size_t max_chars = item->max_size == DB_WHOLE ? DB_WHOLE : item->max_size + 1;
    if ((item->column->traits & DB_UNTYPED) != 0)
        return db_sqlite_untag(arena, cell->bytes, cell->size, max_chars, value_out);
    return db_spell(arena, item->column, cell->bytes, cell->size, max_chars, value_out);
}

static bool keep_row(const struct reader *reader, struct db_rows *rows, size_t *bytes)
{
    size_t row_size = rows->column_count * sizeof *rows->values;
    rows->values = arena_extend(reader->arena, rows->values, rows->count, row_size);
    if (rows->values == NULL)
        return fail_memory(reader->err);
    struct db_value *value = &rows->values[rows->count++ * rows->column_count];
    for (size_t i = 0; i < reader->item_count; i++) {
        if (reader->items[i].expected != NULL)
            continue;
        if (!convert(reader->arena, &reader->items[i], &reader->cells[i], value))
            return fail_memory(reader->err);
        *bytes += value->data != NULL ? value->size : 0;
        value++;
    }
    return true;
}

static bool read_rows(const struct reader *reader, struct job *job, const struct db_sql *sql,
                      struct db_rows *rows)
{
    for (size_t skip = sql->skip, bytes = 0;;) {
        if (job != NULL && !job_check(job, reader->err))
            return false;
        bool has_row;
        if (!reader->cursor.advance(reader->connection, &has_row, reader->err))
            return false;
        if (!has_row)
            return true;
        bool full = rows->count == sql->limit || bytes > sql->byte_budget;
        bool counts = true;
        if ((sql->expected_count > 0 || (skip == 0 && !full)) && !read_row(reader, &counts))
            return false;
        if (!counts)
            continue;
        if (skip > 0) {
            skip--;
        } else if (full) {
            rows->more = true;
            return true;
        } else if (!keep_row(reader, rows, &bytes)) {
            return false;
        }
    }
}

static bool describe(struct reader *reader, size_t width)
{
    size_t declared = reader->item_count;
    for (size_t i = 0; i < reader->item_count; i++)
        declared += reader->items[i].sized;
    if (width == 0 || (declared > 0 && declared != width))
        return fail(reader->err, ERROR_INTERNAL,
                    "A statement gave %zu columns where %zu were declared.", width, declared);
    if (declared > 0)
        return true;
    struct db_item *items = arena_array(reader->arena, width, sizeof *items);
    if (items == NULL)
        return fail_memory(reader->err);
    for (size_t i = 0; i < width; i++)
        items[i] = (struct db_item){ .column = &plain_text, .max_size = DB_WHOLE };
    reader->items = items;
    reader->item_count = width;
    return true;
}

bool db_fetch(struct db_connection *connection, struct job *job, struct db_cursor cursor,
              const struct db_sql *sql, struct arena *arena, struct db_rows *rows_out,
              struct error *err)
{
    struct reader reader = { connection, cursor, sql->items, sql->item_count, NULL, arena, err };
    size_t width = cursor.width;
    if (!describe(&reader, width))
        return false;
    reader.cells = calloc(width, sizeof *reader.cells);
    if (reader.cells == NULL)
        return fail_memory(err);
    *rows_out = (struct db_rows){ .column_count = reader.item_count - sql->expected_count };
    bool ok = read_rows(&reader, job, sql, rows_out);
    for (size_t i = 0; i < width; i++)
        free(reader.cells[i].bytes);
    free(reader.cells);
    return ok;
}
