#include "db/odbc_string.h"

#include "base/buf.h"
#include "base/text.h"

#include <odbcinst.h>
#include <string.h>
#include <strings.h>

static const char SPACE[] = " \t\r\n";

static void add(struct db_odbc_string *string, struct db_setting setting)
{
    struct db_setting *settings =
        arena_extend(string->arena, string->settings, string->count, sizeof setting);
    if (settings == NULL || !setting.key || !setting.value || !setting.written) {
        string->failed = true;
        return;
    }
    string->settings = settings;
    settings[string->count++] = setting;
}

static char *copy_trimmed(struct arena *arena, const char *start, const char *end)
{
    while (end > start && strchr(SPACE, end[-1]) != NULL)
        end--;
    return arena_copy(arena, start, (size_t)(end - start));
}

/* Finds the end of the value at `at`, or NULL. Inside braces, }} stands for }. */
static const char *end_of_value(const char *at)
{
    if (*at != '{')
        return at + strcspn(at, ";");
    while ((at = strchr(at, '}')) != NULL && at[1] == '}')
        at += 2;
    if (at == NULL)
        return NULL;
    at += 1 + strspn(at + 1, SPACE);
    return *at == ';' || *at == '\0' ? at : NULL;
}

static char *without_braces(char *value)
{
    if (value == NULL || *value != '{')
        return value;
    char *to = value;
    for (const char *from = value + 1; from[0] != '}' || from[1] == '}'; from++) {
        from += *from == '}';
        *to++ = *from;
    }
    *to = '\0';
    return value;
}

bool db_odbc_parse(struct arena *arena, const char *name, const char *text,
                   struct db_odbc_string *string_out, struct error *err)
{
    *string_out = (struct db_odbc_string){ .arena = arena };
    while (*(text += strspn(text, "; \t\r\n")) != '\0') {
        const char *equals = text + strcspn(text, "=;");
        const char *value = *equals == '=' ? equals + 1 + strspn(equals + 1, SPACE) : NULL;
        const char *end = value != NULL ? end_of_value(value) : NULL;
        if (end == NULL)
            return fail(err, ERROR_CONFIGURATION,
                        "Part %zu of the connection string for the database \"%s\" is not "
                        "Key=value. Put {braces} around a value that holds a semicolon.",
                        string_out->count + 1, name);
        add(string_out, (struct db_setting){ copy_trimmed(arena, text, equals),
                                             without_braces(copy_trimmed(arena, value, end)),
                                             copy_trimmed(arena, value, end) });
        text = end;
    }
    return !string_out->failed || fail_memory(err);
}

static const char *own_setting(const struct db_odbc_string *string, const char *key)
{
    for (size_t i = 0; i < string->count; i++)
        if (string->settings[i].written != NULL && text_same_nocase(string->settings[i].key, key))
            return string->settings[i].value;
    return NULL;
}

static const char *profile_setting(struct db_odbc_string *string, const char *file,
                                   const char *section, const char *key)
{
    char value[KIB] = "";
    if (section == NULL || *section == '\0' ||
        SQLGetPrivateProfileString(section, key, "", value, sizeof value, file) <= 0)
        return NULL;
    const char *copy = arena_copy(string->arena, value, strlen(value));
    string->failed |= copy == NULL;
    return copy;
}

const char *db_odbc_get(struct db_odbc_string *string, const char *key)
{
    const char *value = own_setting(string, key);
    return value != NULL ? value
                         : profile_setting(string, "odbc.ini", own_setting(string, "DSN"), key);
}

const char *db_odbc_library(struct db_odbc_string *string)
{
    const char *driver = db_odbc_get(string, "Driver");
    const char *library = profile_setting(string, "odbcinst.ini", driver, "Driver64");
    if (library == NULL)
        library = profile_setting(string, "odbcinst.ini", driver, "Driver");
    return library != NULL ? library : driver;
}

void db_odbc_remove(struct db_odbc_string *string, const char *key)
{
    for (size_t i = 0; i < string->count; i++)
        if (text_same_nocase(string->settings[i].key, key))
            string->settings[i].written = NULL;
}

void db_odbc_set(struct db_odbc_string *string, const char *key, const char *value)
{
    db_odbc_remove(string, key);
    add(string, (struct db_setting){ key, value, value });
}

const char *db_odbc_print(const struct db_odbc_string *string)
{
    struct buf text = { .arena = string->arena };
    for (size_t i = 0; i < string->count; i++)
        if (string->settings[i].written != NULL)
            buf_printf(&text, "%s=%s;", string->settings[i].key, string->settings[i].written);
    return string->failed ? NULL : buf_text(&text);
}

static void hide(char *text, const char *secret)
{
    size_t size = secret != NULL ? strlen(secret) : 0;
    for (; size > 0 && (text = strstr(text, secret)) != NULL; text += size)
        memset(text, '*', size);
}

/* Where `text` goes on after the first `word` in it, in any case; or NULL. */
static const char *after(const char *text, const char *word)
{
    for (size_t size = strlen(word); *text != '\0'; text++)
        if (strncasecmp(text, word, size) == 0)
            return text + size;
    return NULL;
}

void db_odbc_hide_secrets(struct db_odbc_string *string, char *text)
{
    static const char *const words[] = { "pwd", "password", "secret", "token" };
    for (size_t w = 0; w < COUNT_OF(words); w++) {
        hide(text, db_odbc_get(string, words[w]));
        for (size_t i = 0; i < string->count; i++) {
            const struct db_setting *setting = &string->settings[i];
            if (after(setting->key, words[w]) != NULL)
                hide(text, setting->value);
            /* A forgotten semicolon leaves the password inside the value before it. */
            const char *rest = after(setting->value, words[w]);
            if (rest != NULL && *rest == '=')
                hide(text, rest + 1);
        }
    }
}
