#include "schema/pattern.h"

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
    locale_t outer = db_enter_utf8();
    int status = regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);
    uselocale(outer);
    if (status != 0 && status != REG_ESPACE) {
        char cause[ERROR_TEXT_SIZE / 4];
        regerror(status, &pattern->regex, cause, sizeof cause);
        return fail(err, ERROR_CONFIGURATION,
                    "%s; write a POSIX extended regular expression, as for grep -E", cause);
    }
    if (status != 0 || arena_own(arena, &pattern->regex, drop_regex) == NULL)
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
