/* Reads one column of the current row of a result. Private to db/. */
#ifndef DB_CELL_H
#define DB_CELL_H

#include "db/connection.h"

/* Start it zeroed, and free() its bytes. Its memory serves every row, so skipped rows cost none. */
struct db_cell {
    char *bytes; /* NUL-terminated */
    size_t size, capacity;
    size_t whole_size; /* of the value, of which `size` bytes were kept */
    bool is_null;
};

/* Reads column `number` of the running statement in pieces, keeping at least its first `wanted`
 * bytes. The whole size of a longer text is known only to be more than that. */
MUST_CHECK bool db_cell_read(struct db_connection *connection, size_t number, bool binary,
                             size_t wanted, struct db_cell *cell, struct error *err);

/* Fills the cell likewise from a value that is in memory. False without memory. */
MUST_CHECK bool db_cell_set(struct db_cell *cell, const void *bytes, size_t size, size_t wanted);

#endif
