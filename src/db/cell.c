#include "db/cell.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY (2 * KIB)

static bool grow(struct db_cell *cell, size_t capacity)
{
    if (capacity <= cell->capacity)
        return true;
    char *bytes = realloc(cell->bytes, capacity);
    if (bytes == NULL)
        return false;
    cell->bytes = bytes;
    cell->capacity = capacity;
    return true;
}

bool db_cell_read(struct db_connection *connection, size_t number, bool binary, size_t wanted,
                  struct db_cell *cell, struct error *err)
{
    cell->size = cell->whole_size = 0;
    for (size_t room = FIRST_CAPACITY;;) {
        if (!grow(cell, cell->size + room + 1))
            return fail_memory(err);
        SQLLEN left = 0;
        SQLRETURN result = SQLGetData(connection->running, (SQLUSMALLINT)number,
                                      binary ? SQL_C_BINARY : SQL_C_CHAR, cell->bytes + cell->size,
                                      (SQLLEN)(room + !binary), &left);
        if (result != SQL_NO_DATA && !SQL_SUCCEEDED(result))
            return db_connection_fail(connection, SQL_HANDLE_STMT, connection->running, err);
        cell->is_null = left == SQL_NULL_DATA;
        if (cell->is_null || result == SQL_NO_DATA)
            break;
        bool known = left != SQL_NO_TOTAL;
        size_t got = known && (size_t)left < room ? (size_t)left : room;
        size_t rest = known ? (size_t)left - got : 0;
        cell->size += got;
        cell->whole_size += got;
        if (known && rest == 0)
            break;
        if (cell->size > wanted && (known || !binary)) {
            cell->whole_size += rest;
            break;
        }
        if (cell->whole_size > wanted)
            cell->size = 0; /* only counting */
        else
            room = known ? rest : cell->size;
        if (room > wanted)
            room = wanted < FIRST_CAPACITY ? FIRST_CAPACITY : wanted + 1;
    }
    cell->bytes[cell->size] = '\0';
    return true;
}

bool db_cell_set(struct db_cell *cell, const void *bytes, size_t size, size_t wanted)
{
    cell->whole_size = size;
    cell->size = size <= wanted ? size : wanted + 1;
    if (!grow(cell, cell->size + 1))
        return false;
    if (size > 0)
        memcpy(cell->bytes, bytes, cell->size);
    cell->bytes[cell->size] = '\0';
    return true;
}
