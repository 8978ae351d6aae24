#include "cli/compare_cell.h"

#include "data/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_PLACES = 2, MOST_PLACES = 20 };

/* Half a unit in the last of FEWEST_PLACES. */
#define WIDEST_ROUNDING 0.005
#define FLOAT_NOISE 1e-12
/* A number with two significant digits is at least 20 half units. One fewer allows for noise. */
#define FEWEST_HALF_UNITS 19
/* What floats leave of a difference that should be zero. */
#define ZERO_NOISE 1e-9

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
bool compare_read_cell(struct json_object *value, const char *type, struct arena *arena,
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

bool compare_same_cell(const struct cell *a, const struct cell *b, double tolerance)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind != CELL_NUMBER || (a->is_whole && b->is_whole))
        return strcmp(a->text, b->text) == 0 ||
               (a->kind == CELL_NUMBER && a->number == 0 && b->number == 0);
    return is_near(a->number, b->number, tolerance, larger(a->rounding, b->rounding));
}

bool compare_may_be_near(const struct cell *a, const struct cell *b, double tolerance)
{
    return is_near(a->number, b->number, tolerance, WIDEST_ROUNDING);
}
