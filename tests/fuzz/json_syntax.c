/* Each function moves `*at` past what it names, and is false if that is not there. */
#include "fuzz.h"

#include "base/text.h"

#include <string.h>

static bool skip_value(const char **at);

static bool skip(const char **at, const char *word)
{
    bool found = text_starts_with(*at, word);
    *at += found ? strlen(word) : 0;
    return found;
}

static bool skip_mark(const char **at, const char *mark)
{
    *at += strspn(*at, " \t\r\n");
    return skip(at, mark);
}

static bool skip_digits(const char **at)
{
    size_t count = strspn(*at, "0123456789");
    *at += count;
    return count > 0;
}

static bool skip_number(const char **at)
{
    (void)skip(at, "-");
    if ((!skip(at, "0") && !skip_digits(at)) || (skip(at, ".") && !skip_digits(at)))
        return false;
    if (!skip(at, "e") && !skip(at, "E"))
        return true;
    (void)(skip(at, "+") || skip(at, "-"));
    return skip_digits(at);
}

static bool skip_rest_of_string(const char **at)
{
    for (; !skip(at, "\""); ++*at) {
        if ((unsigned char)**at < ' ')
            return false;
        if (!skip(at, "\\"))
            continue;
        if (**at == 'u' ? strspn(*at + 1, "0123456789abcdefABCDEF") < 4
                        : strspn(*at, "\"\\/bfnrt") == 0)
            return false;
    }
    return true;
}

static bool skip_member(const char **at)
{
    return skip_mark(at, "\"") && skip_rest_of_string(at) && skip_mark(at, ":") && skip_value(at);
}

static bool skip_items(const char **at, bool (*skip_item)(const char **), const char *closer)
{
    if (skip_mark(at, closer))
        return true;
    do {
        if (!skip_item(at))
            return false;
    } while (skip_mark(at, ","));
    return skip_mark(at, closer);
}

static bool skip_value(const char **at)
{
    if (skip_mark(at, "{"))
        return skip_items(at, skip_member, "}");
    if (skip(at, "["))
        return skip_items(at, skip_value, "]");
    if (skip(at, "\""))
        return skip_rest_of_string(at);
    return skip(at, "true") || skip(at, "false") || skip(at, "null") || skip_number(at);
}

bool is_json(const char *text)
{
    return is_clean(text) && skip_value(&text) && skip_mark(&text, "") && *text == '\0';
}
