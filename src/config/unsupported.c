#include "config/unsupported.h"

#include "base/text.h"
#include "config/settings.h"

#include <string.h>
#include <strings.h>

static const struct {
    enum place place;
    const char *words;
} names[] = {
    { IN_CHAT, "daily-turn-cap" },
};

static bool is_among(const char *word, const char *words)
{
    while (*words != '\0') {
        size_t size = strcspn(words, " ");
        if (strncasecmp(word, words, size) == 0 && word[size] == '\0')
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

bool unsupported_name(unsigned places, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if ((names[i].place & places) != 0 && is_among(name, names[i].words))
            return true;
    return false;
}
