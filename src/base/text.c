#include "base/text.h"

#include "base/buf.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED_NAME = 128 };

bool strings_contain(struct strings list, const char *text)
{
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], text) == 0)
            return true;
    return false;
}

bool strings_overlap(struct strings a, struct strings b)
{
    for (size_t i = 0; i < a.count; i++)
        if (strings_contain(b, a.items[i]))
            return true;
    return false;
}

static bool is_ascii_space(uint32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool text_split(struct arena *arena, const char *text, char separator, struct strings *list_out)
{
    const char **items = NULL;
    size_t count = 0;
    for (const char *next = text; next != NULL; count++) {
        const char *start = next;
        const char *end = strchr(start, separator);
        next = end != NULL ? end + 1 : NULL;
        if (end == NULL)
            end = start + strlen(start);
        while (start < end && is_ascii_space((unsigned char)*start))
            start++;
        while (start < end && is_ascii_space((unsigned char)end[-1]))
            end--;
        items = arena_extend(arena, items, count, sizeof *items);
        if (items == NULL)
            return false;
        items[count] = arena_copy(arena, start, (size_t)(end - start));
        if (items[count] == NULL)
            return false;
    }
    *list_out = (struct strings){ items, count };
    return true;
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Decodes one character and returns its size, or 0 if it is malformed. */
static size_t decode(const char *bytes, size_t size, uint32_t *char_out)
{
    static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
    uint32_t c = (unsigned char)bytes[0];
    *char_out = c;
    if (c < 0x80)
        return 1;
    size_t length = c >= 0xF0 ? 4 : c >= 0xE0 ? 3 : 2;
    if (c < 0xC2 || c > 0xF4 || length > size)
        return 0;
    c &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(bytes[i]))
            return 0;
        c = c << 6 | ((unsigned char)bytes[i] & 0x3FU);
    }
    *char_out = c;
    return c >= smallest[length] && c <= 0x10FFFF && (c < 0xD800 || c > 0xDFFF) ? length : 0;
}

size_t text_decode(const char *text, uint32_t *char_out)
{
    size_t size = decode(text, strnlen(text, 4), char_out);
    if (size > 0)
        return size;
    *char_out = 0;
    return 1;
}

size_t text_valid_prefix(const char *bytes, size_t size)
{
    size_t at = 0;
    while (at < size) {
        uint32_t c;
        size_t length = decode(bytes + at, size - at, &c);
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

bool text_is_clean(const char *bytes, size_t size)
{
    return memchr(bytes, '\0', size) == NULL && text_valid_prefix(bytes, size) == size;
}

char *text_repair(struct arena *arena, const char *bytes, size_t size)
{
    if (size == 0 || text_is_clean(bytes, size))
        return arena_copy(arena, bytes, size);
    struct buf repaired = { .arena = arena };
    for (size_t at = 0; at < size;) {
        uint32_t c;
        size_t length = bytes[at] != '\0' ? decode(bytes + at, size - at, &c) : 0;
        if (length == 0)
            buf_add(&repaired, "\xEF\xBF\xBD");
        else
            buf_add_bytes(&repaired, bytes + at, length);
        at += length == 0 ? 1 : length;
    }
    return repaired.failed ? NULL : repaired.bytes;
}

size_t text_chars(const char *bytes, size_t size)
{
    size_t chars = 0;
    for (size_t at = 0; at < size; at++)
        chars += !is_continuation(bytes[at]);
    return chars;
}

size_t text_prefix_size(const char *bytes, size_t size, size_t chars)
{
    for (size_t at = 0; at < size; at++)
        if (!is_continuation(bytes[at]) && chars-- == 0)
            return at;
    return size;
}

const char *text_shorten(struct arena *arena, const char *text, size_t chars, const char *mark)
{
    size_t size = text != NULL ? text_prefix_size(text, strlen(text), chars) : 0;
    if (text == NULL || text[size] == '\0')
        return text;
    return arena_printf(arena, "%.*s%s", (int)size, text, mark);
}

static bool is_space(uint32_t c)
{
    return is_ascii_space(c) || (c >= 0x1C && c <= 0x1F) || c == 0x85 || c == 0xA0 || c == 0x1680 ||
           (c >= 0x2000 && c <= 0x200B) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
           c == 0x205F || c == 0x3000 || c == 0xFEFF;
}

bool text_is_blank(const char *text)
{
    for (size_t at = 0, size = strlen(text); at < size;) {
        uint32_t c;
        size_t length = decode(text + at, size - at, &c);
        if (length == 0 || !is_space(c))
            return false;
        at += length;
    }
    return true;
}

bool text_same_nocase(const char *a, const char *b)
{
    for (; text_lower(*a) == text_lower(*b); a++, b++)
        if (*a == '\0')
            return true;
    return false;
}

bool text_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text != '\0') {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (text_lower(*pattern) == text_lower(*text)) {
            pattern++;
            text++;
        } else if (after_star != NULL) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_starts_nocase(const char *text, const char *prefix)
{
    while (*prefix != '\0' && text_lower(*text) == text_lower(*prefix)) {
        text++;
        prefix++;
    }
    return *prefix == '\0';
}

bool text_is_made_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

const char *text_skip_mark(const char *text)
{
    return text_starts_with(text, TEXT_BYTE_ORDER_MARK) ? text + strlen(TEXT_BYTE_ORDER_MARK)
                                                        : text;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static int hex_digit(char c)
{
    c = text_lower(c);
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool text_hex_byte(const char *text, char *byte_out)
{
    int high = hex_digit(text[0]);
    int low = high >= 0 ? hex_digit(text[1]) : -1;
    if (low >= 0)
        *byte_out = (char)(high * 16 + low);
    return low >= 0;
}

bool text_to_int64(const char *text, int64_t *number_out)
{
    const char *digits = text + (text[0] == '-');
    if (digits[0] == '\0' || digits[strspn(digits, "0123456789")] != '\0')
        return false;
    if (digits[0] == '0' && strcmp(text, "0") != 0)
        return false;
    errno = 0;
    *number_out = strtoll(text, NULL, 10);
    return errno == 0;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein distance, ignoring case. `b` is at most LONGEST_COMPARED_NAME bytes. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_COMPARED_NAME + 1];
    size_t width = strlen(b);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *a != '\0'; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (text_lower(*a) != text_lower(b[j - 1]));
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

void text_nearest_offer(struct text_nearest *nearest, const char *candidate)
{
    size_t typed_size = strnlen(nearest->typed, LONGEST_COMPARED_NAME + 1);
    if (typed_size > LONGEST_COMPARED_NAME || strlen(candidate) > LONGEST_COMPARED_NAME)
        return;
    size_t distance = edit_distance(nearest->typed, candidate);
    bool close = distance <= 1 + typed_size / 4 && distance < typed_size;
    if (close && (nearest->best == NULL || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
