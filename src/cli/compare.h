/* Whether two results say the same, whatever their columns' names and order. doc/eval.md has the
 * rules. No I/O and no state. */
#ifndef CLI_COMPARE_H
#define CLI_COMPARE_H

#include "base/js.h"

/* Everything is borrowed. */
struct comparison {
    struct json_object *expected, *actual; /* the data of two `result` events */
    const bool *orders; /* for each expected column, whether it orders the rows */
    double tolerance;   /* as a share of the larger number */
};

enum likeness { RESULTS_SAME, COLUMNS_DIFFER, ROWS_DIFFER, ORDER_DIFFERS };

/* The arena owns the two arrays of rows, which have the columns of their own result. */
struct difference {
    enum likeness likeness;
    struct json_object *missing; /* expected rows that have no partner */
    struct json_object *extra; /* actual ones; for ORDER_DIFFERS, both are the rows out of place */
};

/* ERROR_TOO_LARGE if it would take too long to tell. */
MUST_CHECK bool compare_results(const struct comparison *comparison, struct arena *arena,
                                struct difference *difference_out, struct error *err);

#endif
