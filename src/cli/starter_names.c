/* Names as words to judge, and outside text as something safe to write down. */
#include "cli/starter.h"

#include <string.h>

enum letter_kind { SEPARATOR, DIGIT, UPPER, LOWER };

static enum letter_kind kind_of(char c)
{
    if (c >= '0' && c <= '9')
        return DIGIT;
    if (c >= 'A' && c <= 'Z')
        return UPPER;
    return (c >= 'a' && c <= 'z') || (unsigned char)c >= 0x80 ? LOWER : SEPARATOR;
}

/* `at` is not the name's first byte. */
static bool starts_word(const char *at)
{
    enum letter_kind before = kind_of(at[-1]), own = kind_of(at[0]);
    if (before == UPPER && own == UPPER) /* APIKey, but not IDs */
        return kind_of(at[1]) == LOWER && (at[1] != 's' || kind_of(at[2]) == LOWER);
    return before != own && (before != UPPER || own != LOWER);
}

const char *starter_words(struct arena *arena, const char *name)
{
    struct buf words = { .arena = arena };
    for (const char *at = name; *at != '\0'; at++) {
        if (kind_of(*at) == SEPARATOR)
            continue;
        if (at == name || starts_word(at))
            buf_add_char(&words, ' ');
        buf_add_char(&words, text_lower(*at));
    }
    buf_add_char(&words, ' ');
    return buf_text(&words);
}

static bool find_phrase(const char *words, const char *phrases, bool at_end)
{
    for (size_t size; *phrases != '\0'; phrases += size + (phrases[size] == '|')) {
        size = strcspn(phrases, "|");
        for (const char *gap = words; gap != NULL; gap = strchr(gap + 1, ' ')) {
            if (strncmp(gap + 1, phrases, size) != 0)
                continue;
            const char *end = gap + 1 + size;
            end += *end == 's';
            if (*end == ' ' && (!at_end || end[1] == '\0'))
                return true;
        }
    }
    return false;
}

bool starter_has_phrase(const char *words, const char *phrases)
{
    return find_phrase(words, phrases, false);
}

bool starter_ends_in_phrase(const char *words, const char *phrases)
{
    return find_phrase(words, phrases, true);
}

/* The size of the character at `text`, or 0 if it is no UTF-8, a control character, a line
 * separator or one that reorders what an editor shows. */
static size_t plain_size(const char *text)
{
    uint32_t c;
    size_t size = text_decode(text, &c);
    bool is_layout = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return text_is_control(c) || is_layout ? 0 : size;
}

bool starter_is_plain(const char *text)
{
    const char *at = text;
    for (size_t size; (size = plain_size(at)) > 0;)
        at += size;
    return *at == '\0' && !text_is_blank(text);
}

void starter_add_line(struct buf *out, const char *text)
{
    for (bool in_gap = false; *text != '\0';) {
        size_t size = plain_size(text);
        if (size > 0)
            buf_add_bytes(out, text, size);
        else if (!in_gap)
            buf_add_char(out, ' ');
        in_gap = size == 0;
        text += size > 0 ? size : 1;
    }
}
