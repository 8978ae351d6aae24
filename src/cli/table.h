/* A result in aligned columns, for a terminal. One thread. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "base/js.h"

#include <stdio.h>

/* Prints the borrowed data of a `result` event: its first `most_rows` rows, their count and the
 * warnings. Nothing in it can steer the terminal or start a line. False without memory. */
MUST_CHECK bool table_print(FILE *file, struct json_object *result, size_t most_rows);

#endif
