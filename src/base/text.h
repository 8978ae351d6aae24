/* UTF-8 text, names and numbers. Nothing here depends on the locale or keeps state. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"

#define TEXT_BYTE_ORDER_MARK "\xEF\xBB\xBF"

#define TEXT_DIGITS "0123456789"
#define TEXT_LOWER "abcdefghijklmnopqrstuvwxyz"
#define TEXT_UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define TEXT_ALPHANUMERIC TEXT_LOWER TEXT_UPPER TEXT_DIGITS

/* A list of borrowed strings. */
struct strings {
    const char *const *items;
    size_t count;
};

#define STRINGS_OF(array) ((struct strings){ array, COUNT_OF(array) })

bool strings_contain(struct strings list, const char *text);
bool strings_overlap(struct strings a, struct strings b);

/* Splits at `separator`, trimming white space around each item; empty items are kept.
 * The arena owns the result. False when memory runs out. */
MUST_CHECK bool text_split(struct arena *arena, const char *text, char separator,
                           struct strings *list_out);

/* How many leading bytes are well-formed UTF-8. NUL counts as well-formed. */
size_t text_valid_prefix(const char *bytes, size_t size);

/* True for well-formed UTF-8 with no NUL. */
bool text_is_clean(const char *bytes, size_t size);

/* A copy with U+FFFD for each NUL and each byte that is not UTF-8, or NULL without memory. */
char *text_repair(struct arena *arena, const char *bytes, size_t size);

/* For well-formed UTF-8: its characters, and the bytes that the first `chars` of them take. */
size_t text_chars(const char *bytes, size_t size);
size_t text_prefix_size(const char *bytes, size_t size, size_t chars);

/* The first `chars` characters of well-formed UTF-8, with `mark` for any others. The arena owns the
 * result, unless it is `text`. NULL without memory, and for a NULL `text`. */
const char *text_shorten(struct arena *arena, const char *text, size_t chars, const char *mark);

/* Reads the character that `text` starts with, and gives its size. A byte that starts none reads
 * as a NUL. */
size_t text_decode(const char *text, uint32_t *char_out);

/* Whether a terminal might obey the character, rather than show it. */
static inline bool text_is_control(uint32_t c)
{
    return c < ' ' || (c >= 0x7F && c < 0xA0);
}

/* True when well-formed `text` holds nothing but Unicode white space. */
bool text_is_blank(const char *text);

/* The other case of an ASCII letter. Any other byte stays as it is. */
static inline char text_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline char text_upper(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

/* Equality that ignores the case of ASCII letters. */
bool text_same_nocase(const char *a, const char *b);

/* The same, with `*` in the pattern for any run of characters. */
bool text_matches(const char *pattern, const char *text);

bool text_starts_with(const char *text, const char *prefix);
bool text_starts_nocase(const char *text, const char *prefix);

/* Whether every byte is one of `characters`, as it is in empty text. */
bool text_is_made_of(const char *text, const char *characters);

/* `text`, past the byte-order mark that it may start with. */
const char *text_skip_mark(const char *text);

/* The ending of a regular noun after `count`. */
const char *text_plural(size_t count);

/* Reads a decimal integer in its one canonical form: no space, plus sign or leading zero. */
MUST_CHECK bool text_to_int64(const char *text, int64_t *number_out);

/* Reads the two hexadecimal digits that `text` starts with, in either case. */
MUST_CHECK bool text_hex_byte(const char *text, char *byte_out);

/* Finds the likeliest meaning of a mistyped name. Start with `{ .typed = name }`, and offer each
 * candidate; `best` then borrows the closest, or is NULL if none is close. */
struct text_nearest {
    const char *typed;
    const char *best;
    size_t distance;
};
void text_nearest_offer(struct text_nearest *nearest, const char *candidate);

#endif
