#include "base/zone.h"

#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS_A_DAY = 24 * 60 * 60 };

static bool is_plain(const char *name)
{
    size_t size = strspn(name, TEXT_ALPHANUMERIC "/_+-");
    return name[size] == '\0' && size < ZONE_NAME_SIZE && *name != '/';
}

static bool read_first_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return false;
    bool ok = fgets(line, size, file) != NULL;
    fclose(file);
    if (ok)
        line[strcspn(line, "\n")] = '\0';
    return ok;
}

/* The C library takes an unknown name for UTC without a word, so only the files can tell. */
static bool is_zone_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    char magic[sizeof "TZif"];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path &&
           read_first_line(path, magic, sizeof magic) && strcmp(magic, "TZif") == 0;
}

bool zone_exists(const char *name)
{
    const char *folder = getenv("TZDIR");
    if (!is_plain(name))
        return false;
    if (strcmp(name, "UTC") == 0)
        return true;
    if (folder != NULL && *folder != '\0')
        return is_zone_file(folder, name);
    return is_zone_file("/usr/share/zoneinfo", name) ||
           is_zone_file("/usr/share/lib/zoneinfo", name);
}

bool zone_adopt(const char *name)
{
    const char *current = getenv("TZ");
    if (current != NULL && name != NULL ? strcmp(current, name) == 0 : current == name)
        return true;
    if ((name != NULL ? setenv("TZ", name, 1) : unsetenv("TZ")) != 0)
        return false;
    tzset();
    return true;
}

/* `text` is a name, or the path of a zone's file. */
static bool take_name(const char *text, char name[ZONE_NAME_SIZE])
{
    const char *folder = strstr(text, "zoneinfo/");
    if (folder != NULL)
        text = folder + strlen("zoneinfo/");
    return zone_exists(text) && snprintf(name, ZONE_NAME_SIZE, "%s", text) > 0;
}

bool zone_name(char name[ZONE_NAME_SIZE])
{
    const char *given = getenv("TZ");
    if (given != NULL && *given == ':')
        given++;
    if (given != NULL && strcmp(given, "/etc/localtime") != 0)
        return take_name(given, name);
    char text[PATH_MAX] = "";
    return (readlink("/etc/localtime", text, sizeof text - 1) > 0 ||
            read_first_line("/etc/timezone", text, sizeof text)) &&
           take_name(text, name);
}

int zone_offset(time_t when)
{
    struct tm local;
    struct tm utc;
    if (localtime_r(&when, &local) == NULL || gmtime_r(&when, &utc) == NULL)
        return 0;
    int days =
        local.tm_year != utc.tm_year ? local.tm_year - utc.tm_year : local.tm_yday - utc.tm_yday;
    return (days * 24 + local.tm_hour - utc.tm_hour) * 60 + local.tm_min - utc.tm_min;
}

bool zone_has_seasons(void)
{
    time_t now = time(NULL);
    for (time_t days = 14; days < 365; days += 14)
        if (zone_offset(now - days * SECONDS_A_DAY) != zone_offset(now))
            return true;
    return false;
}
