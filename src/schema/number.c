#include "schema/number.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Far past any double's, and small enough to add a count of digits to. */
enum { LARGEST_EXPONENT = INT_MAX / 2 };

/* The value is sign * 0.DIGITS * 10^magnitude. */
struct number {
    int sign;
    const char *digits; /* from the first that is not 0; a point may be among them */
    long long magnitude;
};

bool number_is_plain(const char *text)
{
    text += *text == '-';
    const char *end = text + strspn(text, DIGITS);
    if (end > text && end[0] == '.' && end[1] != '\0')
        end += 1 + strspn(end + 1, DIGITS);
    return end > text && *end == '\0';
}

static long long exponent_of(const char *text)
{
    const char *mark = strpbrk(text, "eE");
    long long exponent = mark != NULL ? strtoll(mark + 1, NULL, 10) : 0;
    if (exponent > LARGEST_EXPONENT)
        return LARGEST_EXPONENT;
    return exponent < -LARGEST_EXPONENT ? -LARGEST_EXPONENT : exponent;
}

static struct number take_apart(const char *text)
{
    int sign = *text == '-' ? -1 : 1;
    text += *text == '-';
    if (strcmp(text, "Infinity") == 0)
        return (struct number){ sign, "1", LLONG_MAX };
    const char *point = text + strspn(text, DIGITS);
    const char *first = text + strspn(text, "0.");
    if (strspn(first, DIGITS) == 0)
        return (struct number){ 0, "", 0 };
    return (struct number){ sign, first, (point - first) + (first > point) + exponent_of(first) };
}

/* The next digit, or -1 after the last. */
static int take_digit(const char **at)
{
    *at += **at == '.';
    return **at >= '0' && **at <= '9' ? *(*at)++ - '0' : -1;
}

static int compare_digits(const char *a, const char *b)
{
    for (;;) {
        int left = take_digit(&a), right = take_digit(&b);
        if (left < 0 && right < 0)
            return 0;
        if (left != right && (left > 0 || right > 0))
            return left < right ? -1 : 1;
    }
}

int number_compare(const char *a, const char *b)
{
    struct number left = take_apart(a), right = take_apart(b);
    if (left.sign != right.sign)
        return left.sign < right.sign ? -1 : 1;
    if (left.magnitude != right.magnitude)
        return left.magnitude < right.magnitude ? -left.sign : left.sign;
    return left.sign * compare_digits(left.digits, right.digits);
}
