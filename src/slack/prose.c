#include "slack/prose.h"

#include "base/text.h"

#include <string.h>

/* Gathers text of one style, so that it becomes one element. */
struct pen {
    struct rich *rich;
    struct buf run;
    enum rich_style style;
    bool in_fence;
    size_t breaks; /* line ends that are written only if more of the same block follows */
};

static void flush(struct pen *pen)
{
    if (pen->run.size > 0 || pen->run.failed)
        rich_add(pen->rich, pen->style, buf_text(&pen->run));
    buf_truncate(&pen->run, 0);
}

static void take_style(struct pen *pen, enum rich_style style)
{
    if (style != pen->style)
        flush(pen);
    pen->style = style;
}

static void put(struct pen *pen, enum rich_style style, const char *text, size_t size)
{
    if (pen->run.size == 0 || (style == RICH_PREFORMATTED) != (pen->style == RICH_PREFORMATTED))
        pen->breaks = 0;
    for (; pen->breaks > 0; pen->breaks--) {
        take_style(pen, style == RICH_PREFORMATTED ? style : RICH_PLAIN);
        buf_add_char(&pen->run, '\n');
    }
    take_style(pen, style);
    buf_add_bytes(&pen->run, text, size);
}

/* Whether another "**" follows on the line. The search ends at the next one, so a line is read
 * about twice. */
static bool opens_bold(const char *marks)
{
    return marks[2] != ' ' && strstr(marks + 2, "**") != NULL;
}

static void put_inline(struct pen *pen, enum rich_style usual, const char *line)
{
    for (bool bold = false; *line != '\0';) {
        const char *code_end = line[0] == '`' ? strchr(line + 1, '`') : NULL;
        if (code_end != NULL && code_end > line + 1) {
            put(pen, RICH_CODE, line + 1, (size_t)(code_end - line - 1));
            line = code_end + 1;
        } else if (text_starts_with(line, "**") && (bold || opens_bold(line))) {
            bold = !bold;
            line += 2;
        } else {
            line += line[0] == '\\' && line[1] != '\0' &&
                    strchr("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", line[1]) != NULL;
            put(pen, bold ? RICH_BOLD : usual, line++, 1);
        }
    }
}

static void put_line(struct pen *pen, const char *line)
{
    static const char bullet[] = "• ";
    size_t indent = strspn(line, " ");
    const char *start = line + indent;
    size_t hashes = strspn(start, "#");
    if (text_starts_with(start, "```") && strchr(start + strspn(start, "`"), '`') == NULL) {
        pen->in_fence = !pen->in_fence;
        return;
    }
    if (*start != '\0' && (pen->in_fence || *start == '|')) {
        put(pen, RICH_PREFORMATTED, line, strlen(line));
    } else if (hashes > 0 && start[hashes] == ' ') {
        put_inline(pen, RICH_BOLD, start + hashes + 1);
    } else if (text_starts_with(start, "- ") || text_starts_with(start, "* ")) {
        put(pen, RICH_PLAIN, line, indent);
        put(pen, RICH_PLAIN, bullet, strlen(bullet));
        put_inline(pen, RICH_PLAIN, start + 2);
    } else if (*start != '\0') {
        put_inline(pen, RICH_PLAIN, line);
    }
    pen->breaks++;
}

void prose_add(struct rich *rich, const char *markdown)
{
    struct pen pen = { .rich = rich, .run = { .arena = rich->arena } };
    char *line = markdown != NULL ? arena_strdup(rich->arena, markdown) : NULL;
    rich->failed |= line == NULL;
    rich_end_block(rich);
    for (char *end; line != NULL; line = end != NULL ? end + 1 : NULL) {
        end = strchr(line, '\n');
        if (end != NULL)
            *(end > line && end[-1] == '\r' ? end - 1 : end) = '\0';
        put_line(&pen, line);
    }
    flush(&pen);
    rich_end_block(rich);
}
