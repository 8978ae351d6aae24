/* Numbers as text, in the spellings of value.h. No state. */
#ifndef DB_NUMBER_H
#define DB_NUMBER_H

#include "base/buf.h"

enum { DB_FLOAT_TEXT_SIZE = 32 };

/* "NaN", "Infinity" or "-Infinity" if `text` is that word; otherwise NULL. */
const char *db_number_word(const char *text);

/* True for digits with an optional sign, point and exponent. */
bool db_number_is_valid(const char *text);

/* Appends `text` with no exponent, plus sign or leading zero, and with at least `scale` digits
 * after the point. False, with nothing appended, if it is not a number of a sane magnitude. */
MUST_CHECK bool db_number_spell_decimal(struct buf *out, const char *text, size_t scale);

/* The fewest digits that read back as the same number, in a float of 32 `bits` or in a double. */
void db_number_spell_float(double number, unsigned bits, char text[DB_FLOAT_TEXT_SIZE]);

/* The digits that a spelled integer or decimal needs, before and after its point. */
struct db_digits {
    size_t whole, fraction;
};
struct db_digits db_number_digits(const char *text);

/* Whether a spelled decimal keeps every digit in a 64-bit integer or in a double. */
bool db_number_is_native(const char *text);

/* Whether a spelled integer is within the range of an integer of 1 to 64 `bits`. */
bool db_number_fits(const char *text, unsigned bits, bool is_unsigned);

#endif
