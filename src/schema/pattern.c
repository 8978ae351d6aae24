#include "schema/pattern.h"

#include "base/buf.h"
#include "base/text.h"
#include "db/letter_case.h"

#include <regex.h>
#include <string.h>

struct pattern {
    regex_t regex;
};

/* POSIX leaves \d and its kind undefined, and C libraries differ: glibc takes \d for a plain d. */
static char foreign_escape(const char *text)
{
    for (const char *at = strchr(text, '\\'); at != NULL && at[1] != '\0';
         at = strchr(at + 2, '\\')) {
        char c = at[1];
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'))
            return c;
    }
    return '\0';
}

/* `at` is a bracket expression's "[". Returns its "]". */
static const char *end_of_bracket(const char *at)
{
    at += at[1] == '^' ? 2 : 1;
    for (at += *at == ']'; *at != ']'; at++)
        if (at[0] == '[' && strchr(":.=", at[1]) != NULL)
            at = strstr(at + 2, (const char[]){ at[1], ']', '\0' }) + 1;
    return at;
}

/* Adds a sound expression as one group, with `anchor` for each ^. Returns whether it has a repeat
 * with no upper bound. */
static bool add_group(struct buf *out, const char *at, const char *anchor)
{
    bool is_unbounded = false;
    buf_add_char(out, '(');
    for (size_t depth = 0, size; *at != '\0'; at += size) {
        size = *at == '[' ? (size_t)(end_of_bracket(at) + 1 - at) : *at == '\\' ? 2 : 1;
        is_unbounded |= *at == '*' || *at == '+' || text_starts_with(at, ",}");
        if (*at == '^')
            buf_add(out, anchor);
        else if (*at == ')' && depth == 0)
            buf_add(out, "\\)");
        else
            buf_add_bytes(out, at, size);
        depth += *at == '(';
        depth -= *at == ')' && depth > 0;
    }
    buf_add_char(out, ')');
    return is_unbounded;
}

/* regexec() starts afresh at each character, so "[a-z]+@" reads a long word once for each letter.
 * What this gives starts only once, and matches there or further on. Further on, a ^ is made
 * impossible, since glibc would let it match after a newline. */
static const char *for_one_pass(struct arena *arena, const char *text)
{
    struct buf out = { .arena = arena };
    buf_add(&out, "^(");
    if (!add_group(&out, text, "^"))
        return text;
    buf_add(&out, "|.+");
    add_group(&out, text, "(x^)");
    buf_add_char(&out, ')');
    return buf_text(&out);
}

static int compile(regex_t *regex, const char *text)
{
    locale_t outer = db_enter_utf8();
    int status = regcomp(regex, text, REG_EXTENDED | REG_NOSUB);
    uselocale(outer);
    return status;
}

static void drop_regex(void *regex)
{
    regfree(regex);
}

bool pattern_compile(struct arena *arena, const char *text, const struct pattern **pattern_out,
                     struct error *err)
{
    char escape = foreign_escape(text);
    if (escape != '\0')
        return fail(err, ERROR_CONFIGURATION,
                    "a POSIX extended regular expression has no \\%c; write a class such as [0-9] "
                    "or [[:space:]]",
                    escape);
    struct pattern *pattern = arena_alloc(arena, sizeof *pattern);
    if (pattern == NULL)
        return fail_memory(err);
    int status = compile(&pattern->regex, text);
    if (status != 0 && status != REG_ESPACE) {
        char cause[ERROR_TEXT_SIZE / 4];
        regerror(status, &pattern->regex, cause, sizeof cause);
        return fail(err, ERROR_CONFIGURATION,
                    "%s; write a POSIX extended regular expression, as for grep -E", cause);
    }
    if (status != 0)
        return fail_memory(err);
    regfree(&pattern->regex);
    const char *faster = for_one_pass(arena, text);
    if (faster == NULL || compile(&pattern->regex, faster) != 0 ||
        arena_own(arena, &pattern->regex, drop_regex) == NULL)
        return fail_memory(err);
    *pattern_out = pattern;
    return true;
}

bool pattern_search(const struct pattern *pattern, const char *text, bool *found_out,
                    struct error *err)
{
    locale_t outer = db_enter_utf8();
    int status = regexec(&pattern->regex, text, 0, NULL, 0);
    uselocale(outer);
    *found_out = status == 0;
    return status == 0 || status == REG_NOMATCH || fail_memory(err);
}
