#include "cli/compare.h"

#include "cli/compare_cell.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Pairing columns can take exponential time, and pairing near numbers quadratic. */
#define MOST_STEPS INT64_C(200000000)

/* Some of a row's cells, in the order in which they are paired. */
struct line {
    const struct cell *cells;
    const size_t *columns;
    size_t width;
    size_t row;
};

struct side {
    struct json_object *rows, *columns;
    size_t row_count;
    struct cell *cells;
    struct line *lines;
    bool *paired; /* for each row, as of the latest pair_rows() */
};

struct judge {
    const struct comparison *comparison;
    struct side expected, actual;
    size_t width;
    size_t *in_order; /* 0, 1, 2 and so on */
    size_t *partners; /* for each expected column, an actual one */
    size_t *scores;   /* for each two columns, how many of their values pair */
    bool *taken;      /* for each actual column */
    bool wants_order;
    int64_t steps;
};

static bool read_side(struct side *side, size_t width, struct arena *arena)
{
    side->cells = arena_array(arena, side->row_count, width * sizeof *side->cells);
    side->lines = arena_array(arena, side->row_count, sizeof *side->lines);
    side->paired = arena_array(arena, side->row_count, sizeof *side->paired);
    if (side->cells == NULL || side->lines == NULL || side->paired == NULL)
        return false;
    for (size_t c = 0; c < width; c++) {
        const char *type = js_member_text(js_item(side->columns, c), "type");
        for (size_t r = 0; r < side->row_count; r++)
            if (!compare_read_cell(js_item(js_item(side->rows, r), c), type, arena,
                                   &side->cells[r * width + c]))
                return false;
    }
    return true;
}

static bool same_cell(const struct judge *judge, const struct cell *a, const struct cell *b)
{
    return compare_same_cell(a, b, judge->comparison->tolerance);
}

static const struct cell *cell_at(const struct line *line, size_t index)
{
    return &line->cells[line->columns[index]];
}

static bool same_line(struct judge *judge, const struct line *a, const struct line *b)
{
    judge->steps += (int64_t)a->width;
    for (size_t i = 0; i < a->width; i++)
        if (!same_cell(judge, cell_at(a, i), cell_at(b, i)))
            return false;
    return true;
}

/* By all but the values of numbers, which alone can be equal without being the same. */
static int order_by_texts(const struct line *a, const struct line *b)
{
    for (size_t i = 0; i < a->width; i++) {
        const struct cell *left = cell_at(a, i), *right = cell_at(b, i);
        int order = left->kind != right->kind   ? (left->kind < right->kind ? -1 : 1)
                    : left->kind == CELL_NUMBER ? 0
                                                : strcmp(left->text, right->text);
        if (order != 0)
            return order;
    }
    return 0;
}

static int order_lines(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    int order = order_by_texts(a, b);
    for (size_t i = 0; order == 0 && i < a->width; i++) {
        double x = cell_at(a, i)->number, y = cell_at(b, i)->number;
        if (cell_at(a, i)->kind == CELL_NUMBER)
            order = (x > y) - (x < y);
    }
    return order;
}

/* As order_lines(), but 0 for any two that might be equal. */
static int order_roughly(const struct judge *judge, const struct line *a, const struct line *b)
{
    int order = order_by_texts(a, b);
    for (size_t i = 0; order == 0 && i < a->width; i++) {
        const struct cell *left = cell_at(a, i), *right = cell_at(b, i);
        if (left->kind != CELL_NUMBER)
            continue;
        if (compare_may_be_near(left, right, judge->comparison->tolerance))
            return 0;
        return left->number < right->number ? -1 : 1;
    }
    return order;
}

static void sort_side(struct judge *judge, struct side *side, const size_t *columns, size_t width)
{
    for (size_t r = 0; r < side->row_count; r++) {
        side->lines[r] = (struct line){ &side->cells[r * judge->width], columns, width, r };
        side->paired[r] = false;
    }
    qsort(side->lines, side->row_count, sizeof *side->lines, order_lines);
    judge->steps += (int64_t)((side->row_count + 1) * width);
}

/* Gives each expected row an equal actual one of its own, going by `width` columns of each, and
 * returns how many found one. */
static size_t pair_rows(struct judge *judge, const size_t *expected_columns,
                        const size_t *actual_columns, size_t width)
{
    struct side *expected = &judge->expected, *actual = &judge->actual;
    size_t count = 0;
    if (judge->steps > MOST_STEPS)
        return 0;
    sort_side(judge, expected, expected_columns, width);
    sort_side(judge, actual, actual_columns, width);
    const struct line *first = actual->lines, *end = first + actual->row_count;
    for (size_t r = 0; r < expected->row_count && judge->steps <= MOST_STEPS; r++) {
        const struct line *wanted = &expected->lines[r];
        while (first < end &&
               (actual->paired[first->row] || order_roughly(judge, first, wanted) < 0))
            first++;
        for (const struct line *each = first; each < end && order_roughly(judge, each, wanted) == 0;
             each++) {
            if (same_line(judge, wanted, each) && !actual->paired[each->row]) {
                expected->paired[wanted->row] = actual->paired[each->row] = true;
                count++;
                break;
            }
        }
    }
    return count;
}

static bool is_all(const struct judge *judge, size_t paired)
{
    return paired == judge->expected.row_count && paired == judge->actual.row_count;
}

/* Marks as paired the rows that are in their place. Rows that tie may stand in any order. */
static bool is_in_order(struct judge *judge)
{
    bool all = true;
    for (size_t r = 0; r < judge->expected.row_count; r++) {
        const struct cell *expected = &judge->expected.cells[r * judge->width];
        const struct cell *actual = &judge->actual.cells[r * judge->width];
        bool placed = true;
        for (size_t c = 0; c < judge->width; c++)
            placed = placed && (!judge->comparison->orders[c] ||
                                same_cell(judge, &expected[c], &actual[judge->partners[c]]));
        judge->expected.paired[r] = judge->actual.paired[r] = placed;
        all = all && placed;
    }
    return all;
}

/* Whether an earlier free column holds the very same values, and so has been tried. */
static bool has_twin(struct judge *judge, size_t column)
{
    for (size_t other = 0; other < column; other++) {
        const struct cell *row = judge->actual.cells;
        size_t r = 0;
        for (;
             !judge->taken[other] && r < judge->actual.row_count &&
             row[other].kind == row[column].kind && strcmp(row[other].text, row[column].text) == 0;
             r++)
            row += judge->width;
        judge->steps += (int64_t)r;
        if (!judge->taken[other] && r == judge->actual.row_count)
            return true;
    }
    return false;
}

/* Finds partners for the expected columns from `column` on, under which every row pairs. */
static bool pair_columns(struct judge *judge, size_t column)
{
    if (column == judge->width)
        return !judge->wants_order || is_in_order(judge);
    for (size_t other = 0; other < judge->width && judge->steps <= MOST_STEPS; other++) {
        if (judge->taken[other] || !is_all(judge, judge->scores[column * judge->width + other]) ||
            has_twin(judge, other))
            continue;
        judge->partners[column] = other;
        judge->taken[other] = true;
        bool found =
            is_all(judge, pair_rows(judge, judge->in_order, judge->partners, column + 1)) &&
            pair_columns(judge, column + 1);
        judge->taken[other] = false;
        if (found)
            return true;
    }
    return false;
}

/* Between columns that pair equally well, a name decides, and then a position. */
static size_t merit(const struct judge *judge, size_t column, size_t other)
{
    bool same_name =
        text_same_nocase(js_member_text(js_item(judge->expected.columns, column), "name"),
                         js_member_text(js_item(judge->actual.columns, other), "name"));
    return 1 + (column == other ? 1 : 0) + (same_name ? 2 : 0) +
           4 * judge->scores[column * judge->width + other];
}

/* The likeliest partners, so that the rows shown as differing are few. */
static void guess_columns(struct judge *judge)
{
    for (size_t c = 0; c < judge->width; c++)
        judge->partners[c] = SIZE_MAX;
    for (size_t round = 0; round < judge->width; round++) {
        size_t best = 0, best_column = 0, best_other = 0;
        for (size_t c = 0; c < judge->width; c++) {
            for (size_t other = 0; judge->partners[c] == SIZE_MAX && other < judge->width;
                 other++) {
                size_t each = judge->taken[other] ? 0 : merit(judge, c, other);
                if (each > best) {
                    best = each;
                    best_column = c;
                    best_other = other;
                }
            }
        }
        judge->partners[best_column] = best_other;
        judge->taken[best_other] = true;
    }
}

/* Leaves unpaired the rows that show a difference. */
static enum likeness decide(struct judge *judge)
{
    for (size_t c = 0; c < judge->width; c++) {
        judge->in_order[c] = c;
        for (size_t other = 0; other < judge->width; other++)
            judge->scores[c * judge->width + other] = pair_rows(judge, &c, &other, 1);
    }
    judge->wants_order = true;
    if (pair_columns(judge, 0))
        return RESULTS_SAME;
    judge->wants_order = false;
    if (pair_columns(judge, 0))
        return is_in_order(judge) ? RESULTS_SAME : ORDER_DIFFERS;
    guess_columns(judge);
    pair_rows(judge, judge->in_order, judge->partners, judge->width);
    return ROWS_DIFFER;
}

static struct side side_of(struct json_object *result)
{
    struct json_object *rows = js_member(result, "rows", json_type_array);
    return (struct side){ .rows = rows,
                          .columns = js_member(result, "columns", json_type_array),
                          .row_count = js_count(rows) };
}

static struct json_object *unpaired_rows(const struct side *side, struct arena *arena)
{
    struct json_object *rows = json_object_new_array();
    for (size_t r = 0; r < side->row_count; r++)
        if (!side->paired[r])
            rows = js_append(rows, json_object_get(js_item(side->rows, r)));
    return js_own(arena, rows);
}

bool compare_results(const struct comparison *comparison, struct arena *arena,
                     struct difference *difference_out, struct error *err)
{
    struct judge judge = { .comparison = comparison,
                           .expected = side_of(comparison->expected),
                           .actual = side_of(comparison->actual) };
    judge.width = js_count(judge.expected.columns);
    *difference_out = (struct difference){ COLUMNS_DIFFER, judge.expected.rows, judge.actual.rows };
    if (js_count(judge.actual.columns) != judge.width)
        return true;
    judge.in_order = arena_array(arena, judge.width, sizeof *judge.in_order);
    judge.partners = arena_array(arena, judge.width, sizeof *judge.partners);
    judge.scores = arena_array(arena, judge.width, judge.width * sizeof *judge.scores);
    judge.taken = arena_array(arena, judge.width, sizeof *judge.taken);
    if (judge.in_order == NULL || judge.partners == NULL || judge.scores == NULL ||
        judge.taken == NULL || !read_side(&judge.expected, judge.width, arena) ||
        !read_side(&judge.actual, judge.width, arena))
        return fail_memory(err);
    difference_out->likeness = decide(&judge);
    if (judge.steps > MOST_STEPS)
        return fail(
            err, ERROR_TOO_LARGE,
            "The results are too large to compare. Narrow the question to fewer rows or columns.");
    difference_out->missing = unpaired_rows(&judge.expected, arena);
    difference_out->extra = unpaired_rows(&judge.actual, arena);
    return (difference_out->missing != NULL && difference_out->extra != NULL) || fail_memory(err);
}
