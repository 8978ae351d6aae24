/* Decimal numbers as text, compared without rounding. No state. */
#ifndef SCHEMA_NUMBER_H
#define SCHEMA_NUMBER_H

#include "base/first.h"

/* True for digits with an optional minus sign and fraction, such as -12.50. */
bool number_is_plain(const char *text);

/* Orders two numbers as strcmp() does. Each is plain, has an exponent too, or is Infinity or
 * -Infinity. */
int number_compare(const char *a, const char *b);

#endif
