/* Reads the result of a statement into values. Private to db/. */
#ifndef DB_RESULT_H
#define DB_RESULT_H

#include "db/cell.h"

/* The way to the rows of a connection's running statement. */
struct db_cursor {
    size_t width;
    /* Moves to the next row, which at first is the first. */
    bool (*advance)(struct db_connection *connection, bool *has_row_out, struct error *err);
    /* As db_cell_read(). */
    bool (*read)(struct db_connection *connection, size_t number, bool binary, size_t wanted,
                 struct db_cell *cell, struct error *err);
};

/* Reads the rows as `sql` describes them. The arena owns them. */
MUST_CHECK bool db_fetch(struct db_connection *connection, struct job *job, struct db_cursor cursor,
                         const struct db_sql *sql, struct arena *arena, struct db_rows *rows_out,
                         struct error *err);

#endif
