/* When two values of a result say the same. For compare.c alone. No state. */
#ifndef CLI_COMPARE_CELL_H
#define CLI_COMPARE_CELL_H

#include "base/js.h"

enum cell_kind { CELL_NULL, CELL_NUMBER, CELL_TEXT, CELL_BYTES };

struct cell {
    enum cell_kind kind;
    const char *text;
    double number;
    bool is_whole;   /* written with no point, so `text` is exact however long it is */
    double rounding; /* how far away a number could be, and still round to this one */
};

/* `type` is its column's. The cell borrows from `value` and the arena. False without memory. */
MUST_CHECK bool compare_read_cell(struct json_object *value, const char *type, struct arena *arena,
                                  struct cell *cell);

/* `tolerance` is a share of the larger number. */
bool compare_same_cell(const struct cell *a, const struct cell *b, double tolerance);

/* Whether two numbers are close enough to be the same, if either was rounded as far as any may be.
 */
bool compare_may_be_near(const struct cell *a, const struct cell *b, double tolerance);

#endif
