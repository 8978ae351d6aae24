#include "cli/compare.h"

#include "base/text.h"
#include "data/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Pairing columns can take exponential time, and pairing near numbers quadratic. */
#define MOST_STEPS INT64_C(200000000)

enum { FEWEST_PLACES = 2, MOST_PLACES = 20 };

/* Half a unit in the last of FEWEST_PLACES. */
#define WIDEST_ROUNDING 0.005
#define FLOAT_NOISE 1e-12
/* A number with two significant digits is at least 20 half units. One fewer allows for noise. */
#define FEWEST_HALF_UNITS 19
/* What floats leave of a difference that should be zero. */
#define ZERO_NOISE 1e-9

enum cell_kind { CELL_NULL, CELL_NUMBER, CELL_TEXT, CELL_BYTES };

struct cell {
    enum cell_kind kind;
    const char *text;
    double number;
    bool is_whole;   /* written with no point, so `text` is exact however long it is */
    double rounding; /* how far away a number could be, and still round to this one */
};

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

/* A rate of 0.02 is not taken for 0.024 rounded, nor 0.0 for 0.004: too little would be left to
 * tell a right answer from a wrong one. */
static double rounding_of(const char *text, double number)
{
    const char *point = strchr(text, '.');
    const char *exponent = strpbrk(text, "eE");
    long places = point != NULL ? (long)strspn(point + 1, "0123456789") : 0;
    if (exponent != NULL)
        places -= strtol(exponent + 1, NULL, 10);
    double rounding = places <= MOST_PLACES ? WIDEST_ROUNDING : 0;
    for (; places > FEWEST_PLACES && rounding > 0; places--)
        rounding /= 10;
    while (rounding > ZERO_NOISE && FEWEST_HALF_UNITS * rounding > (number < 0 ? -number : number))
        rounding /= 10;
    return rounding;
}

static void read_number(struct cell *cell, const char *type)
{
    char *end;
    cell->number = strtod(cell->text, &end);
    if (*end != '\0' || end == cell->text || !isfinite(cell->number))
        return;
    cell->kind = CELL_NUMBER;
    cell->is_whole = strpbrk(cell->text, ".eE") == NULL;
    /* An integer is no rounded fraction: 0 for 0.004 is the slip of an integer division. */
    if (strcmp(type, "decimal") == 0 || strcmp(type, "float") == 0)
        cell->rounding = rounding_of(cell->text, cell->number);
}

/* Equal queries can give one value in two types: a year as text, a month as a timestamp. */
static bool read_cell(struct json_object *value, const char *type, struct arena *arena,
                      struct cell *cell)
{
    static const char midnight[] = "T00:00:00";
    int64_t integer;
    *cell = (struct cell){ .kind = CELL_NULL, .text = "" };
    if (value == NULL)
        return true;
    bool is_string = json_object_is_type(value, json_type_string);
    cell->kind = json_object_is_type(value, json_type_object) ? CELL_BYTES : CELL_TEXT;
    cell->text = json_object_is_type(value, json_type_boolean)
                     ? (json_object_get_boolean(value) ? "1" : "0")
                     : json_object_get_string(value);
    if (cell->text != NULL && !is_string) /* json-c's text lasts only until the value is printed */
        cell->text = arena_strdup(arena, cell->text);
    if (cell->text == NULL)
        return false;
    const char *time = strchr(cell->text, 'T');
    if (!is_string || report_type_is_number(type) || text_to_int64(cell->text, &integer))
        read_number(cell, type);
    else if (strcmp(type, "timestamp") == 0 && time != NULL && strcmp(time, midnight) == 0)
        cell->text = arena_copy(arena, cell->text, (size_t)(time - cell->text));
    return cell->text != NULL;
}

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
            if (!read_cell(js_item(js_item(side->rows, r), c), type, arena,
                           &side->cells[r * width + c]))
                return false;
    }
    return true;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static double distance(double a, double b)
{
    return larger(a - b, b - a);
}

static bool is_near(double a, double b, double share, double rounding)
{
    double scale = larger(distance(a, 0), distance(b, 0));
    return distance(a, b) <=
           larger(share * scale, rounding > 0 ? rounding + FLOAT_NOISE * scale : 0);
}

static bool same_cell(const struct judge *judge, const struct cell *a, const struct cell *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind != CELL_NUMBER || (a->is_whole && b->is_whole))
        return strcmp(a->text, b->text) == 0 ||
               (a->kind == CELL_NUMBER && a->number == 0 && b->number == 0);
    return is_near(a->number, b->number, judge->comparison->tolerance,
                   larger(a->rounding, b->rounding));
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
        double x = cell_at(a, i)->number, y = cell_at(b, i)->number;
        if (cell_at(a, i)->kind == CELL_NUMBER)
            return is_near(x, y, judge->comparison->tolerance, WIDEST_ROUNDING) ? 0
                                                                                : (x > y) - (x < y);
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
