#include "base/phrase.h"

#include <ctype.h>
#include <string.h>

/* Below this, an added "s" makes another word more often than a plural: "a", "as". */
enum { SHORTEST_NOUN = 2 };

/* The capitals that take two bytes, as do their small letters. */
static const struct capitals {
    unsigned first, last, step, to_small;
} capitals[] = {
    { 0xC0, 0xD6, 1, 32 },   { 0xD8, 0xDE, 1, 32 },   { 0x100, 0x12E, 2, 1 },
    { 0x132, 0x136, 2, 1 },  { 0x139, 0x147, 2, 1 },  { 0x14A, 0x176, 2, 1 },
    { 0x179, 0x17D, 2, 1 },  { 0x218, 0x21A, 2, 1 },  { 0x386, 0x386, 1, 38 },
    { 0x388, 0x38A, 1, 37 }, { 0x38C, 0x38C, 1, 64 }, { 0x38E, 0x38F, 1, 63 },
    { 0x391, 0x3AB, 1, 32 }, { 0x3C2, 0x3C2, 1, 1 },  { 0x400, 0x40F, 1, 80 },
    { 0x410, 0x42F, 1, 32 }, { 0x490, 0x4BE, 2, 1 },
};

static void lower_two_bytes(unsigned char *bytes)
{
    unsigned c = (bytes[0] & 0x1FU) << 6 | (bytes[1] & 0x3FU);
    for (size_t i = 0; i < COUNT_OF(capitals); i++) {
        const struct capitals *range = &capitals[i];
        if (c >= range->first && c <= range->last && (c - range->first) % range->step == 0) {
            bytes[0] = (unsigned char)(0xC0 | (c + range->to_small) >> 6);
            bytes[1] = (unsigned char)(0x80 | ((c + range->to_small) & 0x3F));
        }
    }
}

/* The size of the space or punctuation at `c`, or 0 if it is part of a word. */
static size_t gap_size(const unsigned char *c)
{
    if (*c < 0x80)
        return !((*c >= '0' && *c <= '9') || ((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z'));
    if (c[0] == 0xC2 && c[1] != '\0')
        return 2;
    bool general = c[0] == 0xE2 && (c[1] == 0x80 || c[1] == 0x81);
    bool east_asian = (c[0] == 0xE3 && c[1] == 0x80) ||
                      (c[0] == 0xEF && c[1] == 0xBC && c[2] < 0xA0 && (c[2] < 0x90 || c[2] > 0x99));
    return (general || east_asian) && c[2] != '\0' ? 3 : 0;
}

/* Returns the word's end. */
static unsigned char *lower_word(unsigned char *c)
{
    for (; gap_size(c) == 0; c++) {
        if (*c >= 'A' && *c <= 'Z')
            *c |= 0x20;
        else if ((c[0] & 0xE0) == 0xC0 && (c[1] & 0xC0) == 0x80)
            lower_two_bytes(c);
    }
    return c;
}

bool phrase_split(struct arena *arena, const char *text, struct phrase *phrase_out)
{
    unsigned char *copy = (unsigned char *)arena_strdup(arena, text);
    if (copy == NULL)
        return false;
    struct phrase_word *words = NULL;
    size_t count = 0;
    for (unsigned char *at = copy; *at != '\0';) {
        unsigned char *end = lower_word(at);
        if (end > at) {
            words = arena_extend(arena, words, count, sizeof *words);
            if (words == NULL)
                return false;
            words[count++] =
                (struct phrase_word){ (const char *)at, (size_t)(end - at), (size_t)(at - copy) };
        }
        at = *end == '\0' ? end : end + gap_size(end);
        *end = '\0';
    }
    *phrase_out = (struct phrase){ words, count };
    return true;
}

static bool is_plural_of(const struct phrase_word *many, const struct phrase_word *one)
{
    if (one->size < SHORTEST_NOUN || memcmp(many->text, one->text, one->size - 1) != 0)
        return false;
    char last = one->text[one->size - 1];
    const char *ending = many->text + one->size - 1;
    if (*ending != last)
        return last == 'y' && strcmp(ending, "ies") == 0;
    if (strcmp(ending + 1, "es") == 0)
        return strchr("sxzho", last) != NULL;
    return last != 's' && strcmp(ending + 1, "s") == 0;
}

bool phrase_same_word(const struct phrase_word *a, const struct phrase_word *b)
{
    if (a->text[0] != b->text[0])
        return false;
    if (a->size == b->size)
        return memcmp(a->text, b->text, a->size) == 0;
    return a->size > b->size ? is_plural_of(a, b) : is_plural_of(b, a);
}

bool phrase_is_at(struct phrase text, size_t index, struct phrase wanted)
{
    if (wanted.count == 0 || index > text.count || wanted.count > text.count - index)
        return false;
    for (size_t i = 0; i < wanted.count; i++)
        if (!phrase_same_word(&text.words[index + i], &wanted.words[i]))
            return false;
    return true;
}

bool phrase_same(struct phrase a, struct phrase b)
{
    return a.count == b.count && (a.count == 0 || phrase_is_at(a, 0, b));
}

size_t phrase_find(struct phrase text, size_t from, struct phrase wanted)
{
    for (size_t index = from; index < text.count; index++)
        if (phrase_is_at(text, index, wanted))
            return index;
    return text.count;
}

static const char *next_sign(const char *text, const char *at)
{
    for (; *at != '\0'; at++) {
        bool starts_word = at == text || at[-1] == ' ';
        bool follows_digit = at > text && isdigit((unsigned char)at[-1]);
        if (strchr("<>=%$+#", *at) != NULL || (*at == '!' && at[1] == '=') ||
            (*at == '-' && starts_word && isdigit((unsigned char)at[1])) ||
            (*at == '.' && (starts_word || follows_digit) && isdigit((unsigned char)at[1])))
            break;
    }
    return at;
}

bool phrase_same_signs(const char *a, const char *b)
{
    const char *in_a = next_sign(a, a);
    const char *in_b = next_sign(b, b);
    while (*in_a != '\0' && *in_a == *in_b) {
        in_a = next_sign(a, in_a + 1);
        in_b = next_sign(b, in_b + 1);
    }
    return *in_a == *in_b;
}
