#include "base/markdown.h"

#include <ctype.h>
#include <string.h>

static bool is_alphanumeric(char c)
{
    return isdigit((unsigned char)c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Only what could act is escaped, because a terminal shows the backslashes. */
static bool could_act(char before, char c, char after)
{
    switch (c) {
    case '_':
        return !is_alphanumeric(before) || !is_alphanumeric(after);
    case '.': /* in a host's name */
        return (is_alphanumeric(after) && !isdigit((unsigned char)after)) ||
               (unsigned char)after >= 0x80;
    case '/':
        return after == '/';
    default:
        return strchr("\\`*[]<>&~|@", c) != NULL;
    }
}

void markdown_add_text(struct buf *out, const char *text)
{
    for (char before = '\0'; *text != '\0'; before = *text++) {
        if ((unsigned char)*text < ' ') {
            buf_add_char(out, ' ');
            continue;
        }
        if (could_act(before, text[0], text[1]))
            buf_add_char(out, '\\');
        buf_add_char(out, *text);
    }
}
