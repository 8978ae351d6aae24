#include "db/number.h"

#include "base/text.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_EXPONENT = 1000 };

static const char DIGITS[] = "0123456789";

struct parts {
    bool negative;
    const char *whole, *fraction;
    long whole_size, fraction_size, exponent;
};

const char *db_number_word(const char *text)
{
    static const char *const words[] = { "NaN", "Infinity", "-Infinity" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(text, words[i]) == 0)
            return words[i];
    return NULL;
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

static bool split(const char *text, struct parts *parts)
{
    *parts = (struct parts){ .negative = *text == '-', .whole = skip_sign(text) };
    parts->whole_size = (long)strspn(parts->whole, DIGITS);
    const char *point = parts->whole + parts->whole_size;
    parts->fraction = point + (*point == '.');
    parts->fraction_size = (long)strspn(parts->fraction, DIGITS);
    if (parts->whole_size + parts->fraction_size == 0)
        return false;
    const char *rest = parts->fraction + parts->fraction_size;
    if (*rest != 'e' && *rest != 'E')
        return *rest == '\0';
    const char *digits = skip_sign(rest + 1);
    parts->exponent = strtol(rest + 1, NULL, 10);
    return *digits != '\0' && digits[strspn(digits, DIGITS)] == '\0' &&
           parts->exponent >= -LARGEST_EXPONENT && parts->exponent <= LARGEST_EXPONENT;
}

bool db_number_is_valid(const char *text)
{
    struct parts parts;
    return split(text, &parts);
}

/* The written digits, as a row that goes on with zeros at both ends. */
static char digit_at(const struct parts *parts, long index)
{
    if (index < 0 || index >= parts->whole_size + parts->fraction_size)
        return '0';
    if (index < parts->whole_size)
        return parts->whole[index];
    return parts->fraction[index - parts->whole_size];
}

bool db_number_spell_decimal(struct buf *out, const char *text, size_t scale)
{
    struct parts parts;
    if (!split(text, &parts))
        return false;
    long count = parts.whole_size + parts.fraction_size;
    long point = parts.whole_size + parts.exponent;
    long first = 0;
    while (first < count && digit_at(&parts, first) == '0')
        first++;
    if (parts.negative && first < count)
        buf_add_char(out, '-');
    if (first >= point || first == count)
        first = point - 1;
    long end = point + (long)scale > count ? point + (long)scale : count;
    for (long i = first; i < end; i++) {
        if (i == point)
            buf_add_char(out, '.');
        buf_add_char(out, digit_at(&parts, i));
    }
    return true;
}

void db_number_spell_float(double number, unsigned bits, char text[DB_FLOAT_TEXT_SIZE])
{
    if (!isfinite(number)) {
        const char *infinity = number < 0 ? "-Infinity" : "Infinity";
        snprintf(text, DB_FLOAT_TEXT_SIZE, "%s", isnan(number) ? "NaN" : infinity);
        return;
    }
    bool single = bits == 32 && number >= -FLT_MAX && number <= FLT_MAX;
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DIG + 2; digits++) {
        if (snprintf(text, DB_FLOAT_TEXT_SIZE, "%.*g", digits, number) >= DB_FLOAT_TEXT_SIZE)
            return;
        if (single ? strtof(text, NULL) == (float)number : strtod(text, NULL) == number)
            return;
    }
}

struct db_digits db_number_digits(const char *text)
{
    text += strspn(text, "-0");
    struct db_digits digits = { .whole = strspn(text, DIGITS) };
    if (text[digits.whole] != '.')
        return digits;
    const char *fraction = text + digits.whole + 1;
    digits.fraction = strlen(fraction);
    while (digits.fraction > 0 && fraction[digits.fraction - 1] == '0')
        digits.fraction--;
    return digits;
}

bool db_number_is_native(const char *text)
{
    int64_t integer;
    size_t seen = 0;
    size_t significant = 0;
    for (const char *at = text + strspn(text, "-0."); *at != '\0'; at++) {
        seen += *at != '.';
        if (*at != '.' && *at != '0')
            significant = seen;
    }
    return significant <= DBL_DIG || text_to_int64(text, &integer);
}

bool db_number_fits(const char *text, unsigned bits, bool is_unsigned)
{
    bool negative = *text == '-';
    errno = 0;
    uint64_t magnitude = strtoull(text + negative, NULL, 10);
    if (errno != 0)
        return false;
    uint64_t largest = UINT64_MAX >> (64 - bits);
    if (is_unsigned)
        return !negative && magnitude <= largest;
    return magnitude <= largest / 2 + negative;
}
