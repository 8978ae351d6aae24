/* All in integers, so that every machine paints the same pixels. */
#include "cli/picture.h"

#include "base/text.h"
#include "cli/png.h"

#include <stdlib.h>
#include <string.h>

/* A drawing is in units. To smooth its edges, each pixel is a square of samples. */
enum {
    UNITS = 100,
    PIXELS_PER_UNIT = 5,
    SIDE = UNITS * PIXELS_PER_UNIT,
    SAMPLES_PER_PIXEL = 4,
    SAMPLES_PER_UNIT = PIXELS_PER_UNIT * SAMPLES_PER_PIXEL,
    FULL_COVER = SAMPLES_PER_PIXEL * SAMPLES_PER_PIXEL,
    MOST_MEASURES = 5,
};

/* Lengths are in samples. */
struct shape {
    bool (*holds)(const struct shape *shape, int64_t x, int64_t y);
    int64_t x, y, end_x, end_y; /* an oval has only the first point */
    int64_t radius, other_radius;
    unsigned char colour[PNG_PIXEL_SIZE];
};

static int64_t square(int64_t n)
{
    return n * n;
}

static bool oval_holds(const struct shape *oval, int64_t x, int64_t y)
{
    return square((x - oval->x) * oval->other_radius) + square((y - oval->y) * oval->radius) <=
           square(oval->radius * oval->other_radius);
}

static bool slab_holds(const struct shape *slab, int64_t x, int64_t y)
{
    return y >= slab->y && y < slab->end_y &&
           llabs(x - slab->x) * (slab->end_y - slab->y) <=
               slab->radius * (slab->end_y - y) + slab->other_radius * (y - slab->y);
}

static bool line_holds(const struct shape *line, int64_t x, int64_t y)
{
    int64_t run = line->end_x - line->x;
    int64_t rise = line->end_y - line->y;
    int64_t length_squared = square(run) + square(rise);
    int64_t along = (x - line->x) * run + (y - line->y) * rise;
    if (along <= 0)
        return square(x - line->x) + square(y - line->y) <= square(line->radius);
    if (along >= length_squared)
        return square(x - line->end_x) + square(y - line->end_y) <= square(line->radius);
    return square((x - line->x) * rise - (y - line->y) * run) <=
           square(line->radius) * length_squared;
}

/* Reads the numbers that come next, and gives their count. */
static size_t read_measures(const char **text, int64_t measures[MOST_MEASURES])
{
    size_t count = 0;
    for (char *end; count < MOST_MEASURES; *text = end) {
        long units = strtol(*text, &end, 10);
        if (end == *text || units < 0 || units > UNITS)
            break;
        measures[count++] = (int64_t)units * SAMPLES_PER_UNIT;
    }
    return count;
}

static bool read_colour(const char **text, unsigned char colour[PNG_PIXEL_SIZE])
{
    const char *digits = *text + strspn(*text, " ");
    if (*digits++ != '#')
        return false;
    char *end;
    unsigned long rgb = strtoul(digits, &end, 16);
    for (int i = PNG_PIXEL_SIZE; i-- > 0; rgb >>= 8)
        colour[i] = rgb & 0xFF;
    *text = end;
    return end == digits + strlen("RRGGBB");
}

static bool read_shape(const char **text, struct shape *shape)
{
    const char *name = *text;
    int64_t m[MOST_MEASURES];
    *text += strcspn(name, " ");
    size_t count = read_measures(text, m);
    if (text_starts_with(name, "oval ") && count == 4)
        *shape = (struct shape){ oval_holds, m[0], m[1], m[0], m[1], m[2], m[3], { 0 } };
    else if (text_starts_with(name, "slab ") && count == 5)
        *shape = (struct shape){ slab_holds, m[0], m[1], m[0], m[2], m[3], m[4], { 0 } };
    else if (text_starts_with(name, "line ") && count == 5)
        *shape = (struct shape){ line_holds, m[0], m[1], m[2], m[3], m[4] / 2, m[4] / 2, { 0 } };
    else
        return false;
    return read_colour(text, shape->colour);
}

/* How many samples of a pixel are in the shape. Away from an edge, its corners tell. */
static int cover(const struct shape *shape, int64_t column, int64_t row)
{
    int64_t x = column * SAMPLES_PER_PIXEL;
    int64_t y = row * SAMPLES_PER_PIXEL;
    int64_t far = SAMPLES_PER_PIXEL - 1;
    bool inside = shape->holds(shape, x, y);
    if (inside == shape->holds(shape, x + far, y + far) &&
        inside == shape->holds(shape, x + far, y) && inside == shape->holds(shape, x, y + far))
        return inside ? FULL_COVER : 0;
    int count = 0;
    for (int i = 0; i < FULL_COVER; i++)
        count += shape->holds(shape, x + i % SAMPLES_PER_PIXEL, y + i / SAMPLES_PER_PIXEL);
    return count;
}

struct span {
    int64_t first, last;
};

/* The pixels of one axis that lie within `reach` of the samples from `a` to `b`. */
static struct span span_of(int64_t a, int64_t b, int64_t reach)
{
    int64_t first = ((a < b ? a : b) - reach) / SAMPLES_PER_PIXEL;
    int64_t last = ((a < b ? b : a) + reach) / SAMPLES_PER_PIXEL;
    return (struct span){ first > 0 ? first : 0, last < SIDE ? last : SIDE - 1 };
}

static void paint(unsigned char *canvas, const struct shape *shape)
{
    int64_t widest = shape->radius > shape->other_radius ? shape->radius : shape->other_radius;
    int64_t overhang = shape->holds == slab_holds ? 0 : shape->other_radius;
    struct span columns = span_of(shape->x, shape->end_x, widest);
    struct span rows = span_of(shape->y, shape->end_y, overhang);
    for (int64_t row = rows.first; row <= rows.last; row++) {
        for (int64_t column = columns.first; column <= columns.last; column++) {
            unsigned char *pixel = canvas + (row * SIDE + column) * PNG_PIXEL_SIZE;
            int covered = cover(shape, column, row);
            for (int i = 0; covered > 0 && i < PNG_PIXEL_SIZE; i++)
                pixel[i] += (shape->colour[i] - pixel[i]) * covered / FULL_COVER;
        }
    }
}

bool picture_paint(const char *drawing, struct buf *png)
{
    static const char separators[] = " ;\n";
    unsigned char *canvas = arena_array(png->arena, (size_t)SIDE * SIDE, PNG_PIXEL_SIZE);
    if (canvas == NULL) {
        png->failed = true;
        return true;
    }
    if (!read_colour(&drawing, canvas))
        return false;
    for (size_t i = PNG_PIXEL_SIZE; i < (size_t)SIDE * SIDE * PNG_PIXEL_SIZE; i++)
        canvas[i] = canvas[i - PNG_PIXEL_SIZE];
    for (drawing += strspn(drawing, separators); *drawing != '\0';
         drawing += strspn(drawing, separators)) {
        struct shape shape;
        if (!read_shape(&drawing, &shape))
            return false;
        paint(canvas, &shape);
    }
    png_write(png, canvas, SIDE);
    return true;
}
