#include "db/letter_case.h"

#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { SMALL_SIGMA = 0x3C3, FINAL_SIGMA = 0x3C2 };

static locale_t utf8;

static void load_locale(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (utf8 == (locale_t)0)
        utf8 = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", (locale_t)0);
}

bool db_case_is_known(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    return utf8 != (locale_t)0;
}

locale_t db_enter_utf8(void)
{
    return uselocale(db_case_is_known() ? utf8 : (locale_t)0);
}

static wint_t take_char(const char **at)
{
    if ((unsigned char)**at < 0x80)
        return (unsigned char)*(*at)++;
    mbstate_t state = { 0 };
    wchar_t c;
    size_t available = strnlen(*at, MB_LEN_MAX);
    size_t size = mbrtowc(&c, *at, available, &state);
    *at += size <= available ? size : 1;
    return size <= available ? (wint_t)c : WEOF;
}

static wint_t fold(wint_t c)
{
    return towlower(towupper(c));
}

static bool starts_with(const char *text, const char *part)
{
    while (*part != '\0')
        if (*text == '\0' || fold(take_char(&text)) != fold(take_char(&part)))
            return false;
    return true;
}

bool db_case_contains(const char *text, const char *part)
{
    locale_t outer = db_enter_utf8();
    bool found;
    while (!(found = starts_with(text, part)) && *text != '\0')
        take_char(&text);
    uselocale(outer);
    return found;
}

static void add_char(struct buf *out, wint_t c)
{
    char bytes[MB_LEN_MAX];
    mbstate_t state = { 0 };
    size_t size = wcrtomb(bytes, (wchar_t)c, &state);
    if (size > sizeof bytes) {
        out->failed = true;
        return;
    }
    if (c < 0x80 && iswpunct(c))
        buf_add_char(out, '\\');
    buf_add_bytes(out, bytes, size);
}

/* Alternatives rather than a bracket, which a server that works in bytes would take apart. */
static void add_cases(struct buf *out, wint_t c)
{
    const wint_t cases[] = { fold(c), towupper(c), fold(c) == SMALL_SIGMA ? FINAL_SIGMA : c };
    buf_add(out, "(?:");
    add_char(out, c);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (cases[i] != c) {
            buf_add_char(out, '|');
            add_char(out, cases[i]);
        }
    }
    buf_add_char(out, ')');
}

void db_case_pattern(struct buf *out, const char *text)
{
    locale_t outer = db_enter_utf8();
    while (*text != '\0')
        add_cases(out, take_char(&text));
    uselocale(outer);
}
